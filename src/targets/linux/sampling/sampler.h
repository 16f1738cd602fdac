/* The sampler of the Linux target. */
#ifndef PMK_TARGETS_LINUX_SAMPLING_SAMPLER_H
#define PMK_TARGETS_LINUX_SAMPLING_SAMPLER_H

#include "targets/sampler.h"

sampler *linux_sampler_open(target *on, const sample_request *request, pmk_problem *problem);

#endif
