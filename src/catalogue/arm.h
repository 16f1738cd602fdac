/* What the tables of Arm cores share. */
#ifndef PMK_CATALOGUE_ARM_H
#define PMK_CATALOGUE_ARM_H

#include "catalogue/chip.h"
#include "drivers/arm_pmu.h"

extern const pmk_event_name pmk_arm_common_events[];
extern const pmk_qualifier pmk_arm_qualifiers[];

/* Defines a chip whose only unit is an Arm core with `count` event counters. `common` has a bit for
 * each common event below 64 that it implements; `own_events` lists the rest. */
#define PMK_ARM_CORE(id, chip_name, core_title, part, count, core_features, portable_codes,        \
                     common, own_events)                                                           \
    static const pmk_unit_type id##_type = {.driver = &pmk_arm_driver,                             \
                                            .portable = (portable_codes),                          \
                                            .features = (core_features),                           \
                                            .identity = (part),                                    \
                                            .counters = ARM_CYCLE_BIT | (PMK_BIT(count) - 1)};     \
    static const pmk_kind id##_kind = {.type = &id##_type,                                         \
                                       .name = (chip_name),                                        \
                                       .title = (core_title),                                      \
                                       .events = (own_events),                                     \
                                       .family_events = pmk_arm_common_events,                     \
                                       .family_mask = (common),                                    \
                                       .qualifiers = pmk_arm_qualifiers};                          \
    const pmk_chip pmk_chip_##id = {{{&id##_type, 0}}};                                            \
    const pmk_chip_names pmk_names_##id = {                                                        \
        &pmk_chip_##id, (chip_name), {{"core", &id##_kind}}, PMK_HELP(core_title)}

#endif
