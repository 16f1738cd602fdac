#include "catalogue/arm_recommended.h"

static const pmk_event_name events[] = {ARM_BIG_CORE_EVENTS, ARM_LDST_SPEC, ARM_BUS_BY_TARGET, {0}};

PMK_ARM_CORE(cortex_a15, "cortex-a15", "Cortex-A15", 0x41C0F, 6, ARM_PMUV2, pmk_arm_portable,
             0x3FFF0F3F, events);
