/* What both debug servers' targets need in order to set up an Arm core. */
#ifndef PMK_TARGETS_ARM_CORE_H
#define PMK_TARGETS_ARM_CORE_H

#include "targets/target.h"

#define CORTEX_M_CPUID_ADDRESS 0xE000ED00U

/* The chip with this CPUID, or else the one for any Cortex-M. */
const pmk_chip_names *identify_cortex_m(uint32_t cpuid);

/* Whether --pmu gives the address of an Arm PMU. */
bool target_is_given_arm_pmu(const target *self);

/* As target_add_chip(), with the core's PMU in its memory-mapped view and no address yet. It keeps
 * the core's own event names. `type` is filled in, and must last as long as the target. */
int target_add_mapped_core(target *self, pmk_unit_type *type, pmk_problem *problem);

#endif
