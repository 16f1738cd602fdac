/* Running a QEMU with the plugin, and taking its counts. */
#ifndef PMK_TARGETS_QEMU_LAUNCH_H
#define PMK_TARGETS_QEMU_LAUNCH_H

#include "targets/sampler.h"

sampler *qemu_prepare(target *on, sample_request *request, pmk_problem *problem);

#endif
