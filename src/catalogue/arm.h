/* What the tables of Arm cores share. */
#ifndef PMK_CATALOGUE_ARM_H
#define PMK_CATALOGUE_ARM_H

#include "catalogue/one_unit.h"
#include "drivers/arm_pmu.h"

extern const pmk_event_name pmk_arm_common_events[];
extern const pmk_qualifier pmk_arm_qualifiers[];
extern const pmk_portable_code pmk_arm_portable[], pmk_armv7r_portable[], pmk_armv8r_m_portable[],
    pmk_r82_portable[], pmk_a9_portable[], pmk_a5_a8_portable[], pmk_armv8_2_portable[];

/* The features of each version of the PMU. */
#define ARM_PMUV1 ARM_CYCLE_EVENT
#define ARM_PMUV2 (ARM_PMUV1 | ARM_FILTERS)
#define ARM_PMUV3 (ARM_PMUV2 | ARM_V3)

/* For `common`: every common event has its name, and the core's ID registers decide. */
#define ARM_AS_ADMITTED 0

/* clang-format off */
#define ARM_EVENT(name, code, help) {#name, code, 0, PMK_HELP(help)}
/* clang-format on */

/* Defines a chip whose only unit is an Arm core with `count` event counters. `common` has a bit for
 * each common event below 64 that it implements; `own_events` lists the rest. */
#define PMK_ARM_CORE(id, chip_name, core_title, part, count, core_features, portable_codes,        \
                     common, own_events)                                                           \
    static const pmk_unit_type id##_type = {.driver = PMK_LEAN ? NULL : &pmk_arm_driver,           \
                                            .portable = (portable_codes),                          \
                                            .features = (core_features),                           \
                                            .identity = (part),                                    \
                                            .events = (uint32_t)(common),                          \
                                            .counters = ARM_CYCLE_BIT | (PMK_BIT(count) - 1)};     \
    static const pmk_kind id##_kind = {.type = &id##_type,                                         \
                                       .name = (chip_name),                                        \
                                       .title = (core_title),                                      \
                                       .events = (own_events),                                     \
                                       .family_events = pmk_arm_common_events,                     \
                                       .family_mask = (common),                                    \
                                       .qualifiers = pmk_arm_qualifiers};                          \
    PMK_ONE_UNIT_CHIP(id, chip_name, core_title, 0)

#endif
