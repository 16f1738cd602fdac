/* Cortex-M cores with the Armv8.1-M PMU. One built without it counts cycles as chip cortex-m. */
#include "catalogue/arm.h"
#include "drivers/cortex_m.h"

/* clang-format off */
static const pmk_event_name events[] = {
    ARM_EVENT(L1D_CACHE_MISS_RD, 0x39, "L1 data cache reads that missed"),
    ARM_EVENT(L1D_CACHE_RD, 0x40, "L1 data cache reads"),
    ARM_EVENT(LE_RETIRED, 0x100, "Loop ends (LE) executed"),
    ARM_EVENT(LE_CANCEL, 0x108, "Loop ends (LE) that did not branch back"),
    ARM_EVENT(SE_CALL_S, 0x114, "Calls into the Secure state"),
    ARM_EVENT(SE_CALL_NS, 0x115, "Calls into the Non-secure state"),
    ARM_EVENT(DWT_CMPMATCH0, 0x118, "Matches of DWT comparator 0"),
    ARM_EVENT(DWT_CMPMATCH1, 0x119, "Matches of DWT comparator 1"),
    ARM_EVENT(DWT_CMPMATCH2, 0x11A, "Matches of DWT comparator 2"),
    ARM_EVENT(DWT_CMPMATCH3, 0x11B, "Matches of DWT comparator 3"),
    ARM_EVENT(MVE_INST_RETIRED, 0x200, "Vector (MVE) instructions executed"),
    ARM_EVENT(MVE_FP_RETIRED, 0x204, "Vector floating-point instructions executed"),
    ARM_EVENT(MVE_FP_HP_RETIRED, 0x208, "Vector half-precision instructions executed"),
    ARM_EVENT(MVE_FP_SP_RETIRED, 0x20C, "Vector single-precision instructions executed"),
    ARM_EVENT(MVE_FP_MAC_RETIRED, 0x214, "Vector floating-point multiplies executed, with or without adding"),
    ARM_EVENT(MVE_INT_RETIRED, 0x224, "Vector integer instructions executed"),
    ARM_EVENT(MVE_INT_MAC_RETIRED, 0x228, "Vector integer multiplies executed, with or without adding"),
    ARM_EVENT(MVE_LDST_RETIRED, 0x238, "Vector loads and stores executed"),
    ARM_EVENT(MVE_LD_RETIRED, 0x23C, "Vector loads executed"),
    ARM_EVENT(MVE_ST_RETIRED, 0x240, "Vector stores executed"),
    ARM_EVENT(MVE_LDST_CONTIG_RETIRED, 0x244, "Vector loads and stores of adjacent elements"),
    ARM_EVENT(MVE_LDST_NONCONTIG_RETIRED, 0x250, "Vector gathers and scatters"),
    ARM_EVENT(MVE_LDST_MULTI_RETIRED, 0x25C, "Vector loads and stores of several registers"),
    ARM_EVENT(MVE_LDST_UNALIGNED_RETIRED, 0x28C, "Vector loads and stores that were unaligned"),
    ARM_EVENT(MVE_VREDUCE_RETIRED, 0x2A0, "Vector reductions executed"),
    ARM_EVENT(MVE_PRED, 0x2B8, "Cycles with a predicated vector beat"),
    ARM_EVENT(MVE_STALL, 0x2CC, "Cycles stalled by a vector instruction"),
    ARM_EVENT(MVE_STALL_RESOURCE, 0x2CD, "Cycles that a vector instruction stalled for any unit"),
    ARM_EVENT(MVE_STALL_RESOURCE_MEM, 0x2CE, "Cycles that a vector instruction stalled for the memory unit"),
    ARM_EVENT(MVE_STALL_RESOURCE_FP, 0x2CF, "Cycles that a vector instruction stalled for the floating-point unit"),
    ARM_EVENT(MVE_STALL_RESOURCE_INT, 0x2D0, "Cycles that a vector instruction stalled for the integer unit"),
    ARM_EVENT(MVE_STALL_BREAK, 0x2D3, "Cycles stalled because vector instructions could not overlap"),
    ARM_EVENT(MVE_STALL_DEPENDENCY, 0x2D4, "Cycles that a vector instruction stalled for a register"),
    ARM_EVENT(ITCM_ACCESS, 0x4007, "Accesses to the instruction TCM"),
    ARM_EVENT(DTCM_ACCESS, 0x4008, "Accesses to the data TCM"),
    {0},
};

static const pmk_qualifier qualifiers[] = {
    {"chain", 0, ARM_ASK_CHAIN, 1, PMK_HELP("0 takes one 16-bit counter instead of a 32-bit pair")},
    {0},
};
/* clang-format on */

#define COMMON_EVENTS 0x10C0001E263AF7DB

/* The eight counters serve for planning only until the PMU is powered and can say. */
#define CORE(id, chip_name, core_title, part)                                                      \
    static const pmk_unit_type id##_type = {.driver = &pmk_arm_driver,                             \
                                            .portable = pmk_armv8r_m_portable,                     \
                                            .features = ARM_M_PROFILE | ARM_MAPPED,                \
                                            .identity = (part),                                    \
                                            .counters = ARM_CYCLE_BIT | 0xFF,                      \
                                            .span = CORTEX_M_SPAN(CORTEX_M_PMU_BASE)};             \
    static const pmk_kind id##_kind = {.type = &id##_type,                                         \
                                       .name = (chip_name),                                        \
                                       .title = (core_title),                                      \
                                       .events = events,                                           \
                                       .family_events = pmk_arm_common_events,                     \
                                       .family_mask = COMMON_EVENTS,                               \
                                       .qualifiers = qualifiers};                                  \
    PMK_ONE_UNIT_CHIP(id, chip_name, core_title, CORTEX_M_PMU_BASE)

CORE(cortex_m55, "cortex-m55", "Cortex-M55", 0x41D22);
CORE(cortex_m85, "cortex-m85", "Cortex-M85", 0x41D23);
