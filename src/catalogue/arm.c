/* Any Arm core without a table of its own, and the memory-mapped view of any. The driver narrows
 * these to what the core's ID registers admit. */
#include "catalogue/arm.h"

PMK_ARM_CORE(arm, "arm", "Arm core", 0, 6, ARM_UNLISTED, pmk_arm_portable, ARM_AS_ADMITTED, NULL);

const pmk_kind *pmk_arm_pmu(void)
{
    static const pmk_unit_type type = {.driver = &pmk_arm_driver,
                                       .portable = pmk_arm_portable,
                                       .features = ARM_UNLISTED | ARM_MAPPED,
                                       .counters = ARM_CYCLE_BIT | 0x3F,
                                       .span = 0x1000};
    static const pmk_kind kind = {.type = &type,
                                  .name = "arm-pmu",
                                  .title = "Arm PMU",
                                  .family_events = pmk_arm_common_events,
                                  .qualifiers = pmk_arm_qualifiers};
    return &kind;
}
