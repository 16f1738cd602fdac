#include "catalogue/arm_recommended.h"

/* clang-format off */
static const pmk_event_name events[] = {
    ARM_BIG_CORE_EVENTS,
    ARM_LDST_SPEC,
    ARM_EVENT(BUS_ACCESS_SHARED, 0x62, "Bus transfers to cacheable, shareable memory"),
    ARM_EVENT(BUS_ACCESS_NOT_SHARED, 0x63, "Bus transfers to anything but cacheable, shareable memory"),
    ARM_EVENT(BUS_ACCESS_NORMAL, 0x64, "Bus transfers to Normal memory"),
    ARM_EVENT(BUS_ACCESS_PERIPH, 0x65, "Bus transfers to peripherals"),
    {0},
};
/* clang-format on */

PMK_ARM_CORE(cortex_a72, "cortex-a72", "Cortex-A72", 0x41D08, 6, ARM_PMUV3, pmk_arm_portable,
             0x7FFF0F3F, events);
