/* The meter of the Linux target: the kernel's events, and beside them the units of --pmu. */
#ifndef PMK_TARGETS_LINUX_METER_H
#define PMK_TARGETS_LINUX_METER_H

#include "targets/meter.h"

meter *linux_meter_open(target *on, const meter_request *request, pmk_problem *problem);

#endif
