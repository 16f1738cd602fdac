#include "catalogue/arm_recommended.h"

/* clang-format off */
static const pmk_event_name events[] = {
    ARM_BIG_V8_CORE_EVENTS,
    ARM_LDST_SPEC,
    ARM_BUS_BY_TARGET,
    {0},
};
/* clang-format on */

PMK_ARM_CORE(cortex_a72, "cortex-a72", "Cortex-A72", 0x41D08, 6, ARM_PMUV3, pmk_arm_portable,
             0x7FFF0F3F, events);
PMK_ARM_CORE(cortex_a57, "cortex-a57", "Cortex-A57", 0x41D07, 6, ARM_PMUV3, pmk_arm_portable,
             0x7FFF0F3F, events);
