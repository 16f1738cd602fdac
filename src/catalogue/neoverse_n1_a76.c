#include "catalogue/arm_recommended.h"

/* clang-format off */
static const pmk_event_name events[] = {
    /* The Neoverse N1 alone. */
    ARM_EVENT(SAMPLE_POP, 0x4000, "Operations that statistical profiling could have sampled"),
    ARM_EVENT(SAMPLE_FEED, 0x4001, "Operations that statistical profiling sampled"),
    ARM_EVENT(SAMPLE_FILTRATE, 0x4002, "Profiling samples that passed the filter"),
    ARM_EVENT(SAMPLE_COLLISION, 0x4003, "Profiling samples lost because another was under way"),
    /* Both cores. */
    ARM_BIG_V8_CORE_EVENTS,
    ARM_L1D_BY_SOURCE,
    ARM_L3D_CACHE_RD,
    ARM_EVENT(L1D_TLB_RD, 0x4E, "L1 data TLB accesses for reads"),
    ARM_EVENT(L1D_TLB_WR, 0x4F, "L1 data TLB accesses for writes"),
    ARM_EVENT(L2D_TLB_REFILL_RD, 0x5C, "L2 TLB misses on reads"),
    ARM_EVENT(L2D_TLB_REFILL_WR, 0x5D, "L2 TLB misses on writes"),
    ARM_EVENT(L2D_TLB_RD, 0x5E, "L2 TLB accesses for reads"),
    ARM_EVENT(L2D_TLB_WR, 0x5F, "L2 TLB accesses for writes"),
    ARM_EVENT(STREX_SPEC, 0x6F, "Exclusive stores started"),
    {0},
};
/* clang-format on */

enum {
    N1_ONLY = 4
};

PMK_ARM_CORE(neoverse_n1, "neoverse-n1", "Neoverse N1", 0x41D0C, 6, ARM_PMUV3, pmk_armv8_2_portable,
             0xF2AE7F7FFF0F3F, events);
PMK_ARM_CORE(cortex_a76, "cortex-a76", "Cortex-A76", 0x41D0B, 6, ARM_PMUV3, pmk_armv8_2_portable,
             0xF2AE7F7FFF0F3F, events + N1_ONLY);
