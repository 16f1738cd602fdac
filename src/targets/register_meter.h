/* Counting with pmukit's own drivers, on the units of a target's context. */
#ifndef PMK_TARGETS_REGISTER_METER_H
#define PMK_TARGETS_REGISTER_METER_H

#include "targets/meter.h"

extern const counter_operations register_counters;

#endif
