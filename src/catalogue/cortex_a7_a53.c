#include "catalogue/arm_recommended.h"

/* clang-format off */
#define BOTH_CORES \
    ARM_EVENT(EXT_MEM_REQ, 0xC0, "Requests to external memory"), \
    ARM_EVENT(EXT_MEM_REQ_NC, 0xC1, "Uncached requests to external memory"), \
    ARM_EVENT(PREFETCH_LINEFILL, 0xC2, "Cache lines loaded by the prefetcher"), \
    ARM_EVENT(READ_ALLOC_ENTER, 0xC4, "Times that streaming writes stopped filling the cache"), \
    ARM_EVENT(READ_ALLOC, 0xC5, "Time in the mode where writes do not fill the cache")

static const pmk_event_name a7_events[] = {
    ARM_BUS_BY_DIRECTION,
    ARM_INTERRUPTS,
    BOTH_CORES,
    ARM_EVENT(PREFETCH_LINEFILL_DROP, 0xC3, "Prefetches of a line that were dropped"),
    ARM_EVENT(ETM_OUT0, 0xC7, "Pulses on the trace unit's external output 0"),
    ARM_EVENT(ETM_OUT1, 0xC8, "Pulses on the trace unit's external output 1"),
    ARM_EVENT(STALL_SB_FULL, 0xC9, "Stores that stalled on a full store buffer"),
    ARM_EVENT(EXT_SNOOP, 0xCA, "Reads served by another core of the cluster"),
    {0},
};

static const pmk_event_name a53_events[] = {
    ARM_BUS_BY_DIRECTION,
    ARM_BR_INDIRECT_SPEC,
    ARM_INTERRUPTS,
    BOTH_CORES,
    ARM_EVENT(L1I_THROTTLE, 0xC3, "Times that the instruction cache throttled its fetches"),
    ARM_EVENT(PRE_DECODE_ERR, 0xC6, "Errors in pre-decoding instructions"),
    ARM_EVENT(STALL_SB_FULL, 0xC7, "Stores that stalled on a full store buffer"),
    ARM_EVENT(EXT_SNOOP, 0xC8, "Reads served by another core of the cluster"),
    ARM_EVENT(BR_COND, 0xC9, "Executed branches that had a condition"),
    ARM_EVENT(BR_INDIRECT_MISPRED, 0xCA, "Indirect branches that were mispredicted"),
    ARM_EVENT(BR_INDIRECT_MISPRED_ADDR, 0xCB, "Indirect branches predicted to the wrong address"),
    ARM_EVENT(BR_COND_MISPRED, 0xCC, "Mispredicted branches that had a condition"),
    ARM_EVENT(L1I_CACHE_ERR, 0xD0, "Memory errors in the L1 instruction cache"),
    ARM_EVENT(L1D_CACHE_ERR, 0xD1, "Memory errors in the L1 data cache, corrected or not"),
    ARM_EVENT(TLB_ERR, 0xD2, "Memory errors in a TLB"),
    ARM_EVENT(OTHER_IQ_DEP_STALL, 0xE0, "Cycles stalled on an empty instruction queue, with no miss or error to blame"),
    ARM_EVENT(IC_DEP_STALL, 0xE1, "Cycles stalled on an instruction cache miss"),
    ARM_EVENT(IUTLB_DEP_STALL, 0xE2, "Cycles stalled on an instruction micro-TLB miss"),
    ARM_EVENT(DECODE_DEP_STALL, 0xE3, "Cycles stalled on a pre-decode error"),
    ARM_EVENT(OTHER_INTERLOCK_STALL, 0xE4, "Cycles stalled on an interlock other than for an address or the FPU"),
    ARM_EVENT(AGU_DEP_STALL, 0xE5, "Cycles stalled until a load's or store's address was ready"),
    ARM_EVENT(SIMD_DEP_STALL, 0xE6, "Cycles stalled on a floating-point or SIMD interlock"),
    ARM_EVENT(LD_DEP_STALL, 0xE7, "Cycles stalled on a load that missed"),
    ARM_EVENT(ST_DEP_STALL, 0xE8, "Cycles stalled on a store"),
    {0},
};
/* clang-format on */

PMK_ARM_CORE(cortex_a7, "cortex-a7", "Cortex-A7", 0x41C07, 4, ARM_PMUV2, pmk_arm_portable,
             0x23FFFFFF, a7_events);
PMK_ARM_CORE(cortex_a53, "cortex-a53", "Cortex-A53", 0x41D03, 6, ARM_PMUV3, pmk_arm_portable,
             0x67FFFFFF, a53_events);
