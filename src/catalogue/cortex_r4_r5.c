#include "catalogue/arm.h"

/* clang-format off */
static const pmk_event_name events[] = {
    /* The Cortex-R5 alone. */
    ARM_EVENT(ANY_CORRECTABLE, 0x6E, "Correctable errors of every kind"),
    ARM_EVENT(ANY_FATAL, 0x6F, "Fatal errors of every kind"),
    ARM_EVENT(BUS_CORRECTABLE, 0x70, "Correctable faults on any bus"),
    ARM_EVENT(BUS_FATAL, 0x71, "Fatal faults on any bus"),
    ARM_EVENT(ACP_ACCESS, 0x72, "Data cache look-ups and invalidations from the coherency port"),
    ARM_EVENT(ACP_INVAL, 0x73, "Data cache invalidations from the coherency port"),
    /* Both cores. */
    ARM_EVENT(STALL_FETCH, 0x40, "Cycles stalled with no instruction fetched, as after a cache miss"),
    ARM_EVENT(STALL_DEPEND, 0x41, "Cycles stalled until an earlier instruction's result was ready"),
    ARM_EVENT(L1D_CACHE_WB, 0x42, "Lines written back from the L1 data cache"),
    ARM_EVENT(EXT_MEM_REQ, 0x43, "Requests to external memory: line reloads, write-backs and uncached accesses"),
    ARM_EVENT(STALL_LSU, 0x44, "Cycles stalled with the load/store unit busy"),
    ARM_EVENT(STB_DRAIN, 0x45, "Times that the store buffer had to empty, as for a barrier"),
    ARM_EVENT(FIQ_OFF_CYCLES, 0x46, "Cycles with FIQ interrupts masked"),
    ARM_EVENT(IRQ_OFF_CYCLES, 0x47, "Cycles with IRQ interrupts masked"),
    ARM_EVENT(ETM_OUT0, 0x48, "Pulses on the trace unit's external output 0"),
    ARM_EVENT(ETM_OUT1, 0x49, "Pulses on the trace unit's external output 1"),
    ARM_EVENT(L1I_TAG_ERR, 0x4A, "Parity or corrected ECC errors in the instruction cache's tags"),
    ARM_EVENT(L1I_DATA_ERR, 0x4B, "Parity or corrected ECC errors in the instruction cache's contents"),
    ARM_EVENT(L1D_TAG_ERR, 0x4C, "Parity or corrected ECC errors in the data cache's tags and dirty bits"),
    ARM_EVENT(L1D_DATA_ERR, 0x4D, "Parity or corrected ECC errors in the data cache's contents"),
    ARM_EVENT(TCM_FETCH_FATAL, 0x4E, "Fatal TCM ECC errors met while fetching instructions"),
    ARM_EVENT(TCM_LSU_FATAL, 0x4F, "Fatal TCM ECC errors met by loads and stores"),
    ARM_EVENT(STB_MERGE, 0x50, "Stores merged in the store buffer"),
    ARM_EVENT(STALL_STB_FULL, 0x51, "Load/store unit stalls on a full store buffer"),
    ARM_EVENT(STALL_STQ_FULL, 0x52, "Load/store unit stalls on a full store queue"),
    ARM_EVENT(DIV_RETIRED, 0x53, "Integer divisions executed (SDIV, UDIV)"),
    ARM_EVENT(STALL_DIV, 0x54, "Cycles stalled on an integer division"),
    ARM_EVENT(PLD_REFILL, 0x55, "Preloads (PLD) that started to fill a line"),
    ARM_EVENT(PLD_DROPPED, 0x56, "Preloads (PLD) dropped for lack of resources"),
    ARM_EVENT(BUS_UNCACHED, 0x57, "Uncached accesses on the AXI master bus"),
    ARM_EVENT(L1I_CACHE, 0x58, "L1 instruction cache accesses"),
    ARM_EVENT(STB_ATTR_CLASH, 0x59, "Buffered stores to one line that differed in their attributes"),
    ARM_EVENT(DUAL_BRANCH, 0x5A, "Dual issues with a branch (case A)"),
    ARM_EVENT(DUAL_LDST, 0x5B, "Dual issues with a load or store (cases B1, B2, F2, F2D)"),
    ARM_EVENT(DUAL_OTHER, 0x5C, "Dual issues of any other case"),
    ARM_EVENT(FP_DP_RETIRED, 0x5D, "Double-precision arithmetic and conversions executed"),
    ARM_EVENT(DUAL_RETIRED, 0x5E, "Pairs of instructions executed by dual issue"),
    ARM_EVENT(L1D_DATA_FATAL, 0x60, "Fatal ECC errors in the data cache's contents"),
    ARM_EVENT(L1D_TAG_FATAL, 0x61, "Fatal ECC errors in the data cache's tags and dirty bits"),
    ARM_EVENT(LIVELOCK, 0x62, "Livelocks, from hard errors or a fault in an exception vector"),
    ARM_EVENT(ATCM_MULTI, 0x64, "ECC errors of several bits in the ATCM"),
    ARM_EVENT(B0TCM_MULTI, 0x65, "ECC errors of several bits in the B0TCM"),
    ARM_EVENT(B1TCM_MULTI, 0x66, "ECC errors of several bits in the B1TCM"),
    ARM_EVENT(ATCM_SINGLE, 0x67, "ECC errors of one bit in the ATCM"),
    ARM_EVENT(B0TCM_SINGLE, 0x68, "ECC errors of one bit in the B0TCM"),
    ARM_EVENT(B1TCM_SINGLE, 0x69, "ECC errors of one bit in the B1TCM"),
    ARM_EVENT(TCM_LSU_ERR, 0x6A, "Correctable TCM ECC errors met by loads and stores"),
    ARM_EVENT(TCM_FETCH_ERR, 0x6B, "Correctable TCM ECC errors met while fetching instructions"),
    ARM_EVENT(TCM_SLAVE_FATAL, 0x6C, "Fatal TCM ECC errors met on the AXI slave port"),
    ARM_EVENT(TCM_SLAVE_ERR, 0x6D, "Correctable TCM ECC errors met on the AXI slave port"),
    {0},
};
/* clang-format on */

enum {
    R5_ONLY = 6
};

PMK_ARM_CORE(cortex_r4, "cortex-r4", "Cortex-R4", 0x41C14, 3, ARM_PMUV1, pmk_armv7r_portable,
             0x7FFDB, events + R5_ONLY);
PMK_ARM_CORE(cortex_r5, "cortex-r5", "Cortex-R5", 0x41C15, 3, ARM_PMUV1, pmk_armv7r_portable,
             0x7FFDB, events);
