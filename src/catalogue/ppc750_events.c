/* The PowerPC 750 family and the RAD750. */
#include "catalogue/one_unit.h"
#include "drivers/ppc750.h"

#define ANY PMK_ANY_COUNTER
#define PMC1 PMK_BIT(1)
#define PMC2 PMK_BIT(2)
#define PMC3 PMK_BIT(3)
#define PMC4 PMK_BIT(4)

static const pmk_portable_code portable[PMK_PORTABLE_COUNT] = {
    {1, ANY}, {2, ANY},  {0, 0}, {8, PMC4}, {5, PMC2},
    {0, 0},   {5, PMC3}, {0, 0}, {6, PMC2}, {6, PMC3}};

/* Where one name stands for two different events, the counter is part of it. */
/* clang-format off */
static const pmk_event_name events[] = {
    {"HOLD", 0, 0, PMK_HELP("Nothing: the counter stands still")},
    {"CYCLE", 1, 0, PMK_HELP("Core clock cycles")},
    {"INST_CMPLT", 2, 0, PMK_HELP("Instructions executed (completed), without folded branches")},
    {"BIT_TRANS", 3, 0, PMK_HELP("Rises of the time base bit that tbsel= picks")},
    {"INST_DISPATCH", 4, 0, PMK_HELP("Instructions dispatched, up to two per cycle")},
    {"EIEIO_CMPLT", 5, PMC1, PMK_HELP("Completed eieio barriers")},
    {"ITLB_SEARCH", 6, PMC1, PMK_HELP("Cycles spent walking page tables for the instruction TLB")},
    {"PMC1_L2_HIT", 7, PMC1, PMK_HELP("L2 cache hits")},
    {"INST_EA_DELIVER", 8, PMC1, PMK_HELP("Fetch addresses passed to the memory system")},
    {"IABR_MATCH", 9, PMC1, PMK_HELP("Matches of the instruction breakpoint address")},
    {"L1_MISS_LATENT", 10, PMC1, PMK_HELP("Loads that missed the L1 cache and took longer than threshold=")},
    {"BR_UNRESOLVE", 11, PMC1, PMK_HELP("Branches processed while their outcome was still open")},
    {"DISPATCH_STALL", 12, PMC1, PMK_HELP("Cycles that dispatch stalled behind a second open branch")},
    {"L1_INST_MISS", 5, PMC2, PMK_HELP("L1 instruction cache misses, which lead to reloads")},
    {"ITLB_MISS", 6, PMC2, PMK_HELP("Instruction TLB misses")},
    {"L2_INST_MISS", 7, PMC2, PMK_HELP("Instruction fetches that missed the L2 cache")},
    {"BR_NOT_TAKEN", 8, PMC2, PMK_HELP("Branches that fell through, predicted or known")},
    {"MSR_PR_TOG", 9, PMC2, PMK_HELP("Changes between user and supervisor mode (reserved on the 750GX)")},
    {"RSV_LOAD_CMPLT", 10, PMC2, PMK_HELP("Completed loads with a reservation")},
    {"LD_ST_CMPLT", 11, PMC2, PMK_HELP("Completed loads and stores")},
    {"L1_L2_SNOOP", 12, PMC2, PMK_HELP("Snoops of the L1 or L2 cache")},
    {"L1_CAST_OUT", 13, PMC2, PMK_HELP("Lines evicted from the L1 cache into L2")},
    {"SYS_INST_CMPLT", 14, PMC2, PMK_HELP("Instructions that the system unit completed")},
    {"INST_FETCH_MISS", 15, PMC2, PMK_HELP("Fetches that missed the L1 cache")},
    {"BR_RSLV_CORRECT", 16, PMC2, PMK_HELP("Speculated branches that turned out right")},
    {"L1_DATA_MISS", 5, PMC3, PMK_HELP("L1 data cache misses, which lead to reloads; no cache operations")},
    {"DTLB_MISS", 6, PMC3, PMK_HELP("Data TLB misses")},
    {"L2_DATA_MISS", 7, PMC3, PMK_HELP("Data accesses that missed the L2 cache")},
    {"BR_TAKEN", 8, PMC3, PMK_HELP("Taken branches (on the 750GX perhaps only predicted ones)")},
    {"USR_MSR_PM_TOG", 9, PMC3, PMK_HELP("Changes of the process mark in user mode (reserved on the 750GX)")},
    {"PMC3_ST_COND_CMPLT", 10, PMC3, PMK_HELP("Completed conditional stores")},
    {"FPU_INST_CMPLT", 11, PMC3, PMK_HELP("Instructions that the floating-point unit completed")},
    {"PMC3_L2_CAST_OUT", 12, PMC3, PMK_HELP("Modified L2 cache lines that a snoop pushed out")},
    {"PMC3_L2_HIT", 13, PMC3, PMK_HELP("Cache operations that hit the L2 cache")},
    {"L1_MISS_CYCLE", 15, PMC3, PMK_HELP("Cycles owed to loads that missed the L1 cache")},
    {"SPEC_BR_RSLV", 16, PMC3, PMK_HELP("Branches speculated at the second level that turned out right")},
    {"BPU_STALL_CYCLE", 17, PMC3, PMK_HELP("Cycles that the branch unit stalled for LR or CR")},
    {"PMC4_L2_CAST_OUT", 5, PMC4, PMK_HELP("All lines evicted from the L2 cache")},
    {"DTLB_SEARCH", 6, PMC4, PMK_HELP("Cycles spent walking page tables for the data TLB")},
    {"BR_MISPREDICT", 8, PMC4, PMK_HELP("Mispredicted branches")},
    {"SPVR_MSR_PM_TOG", 9, PMC4, PMK_HELP("Changes of the process mark in supervisor mode (reserved on the 750GX)")},
    {"PMC4_ST_COND_CMPLT", 10, PMC4, PMK_HELP("Conditional stores that succeeded")},
    {"SYNC_CMPLT", 11, PMC4, PMK_HELP("Completed sync barriers")},
    {"SNOOP_RETRY", 12, PMC4, PMK_HELP("Snoops that were retried")},
    {"INT_OP_CMPLT", 13, PMC4, PMK_HELP("Completed integer operations")},
    {"BPU_FAIL", 14, PMC4, PMK_HELP("Cycles that two open branches blocked the branch unit")},
    {0},
};

static const pmk_qualifier qualifiers[] = {
    {"mark", 2, PMK_LIKE(POWERPC_ASK_MARK), PMK_HELP("Count only while MSR[PM] has this value; one for the whole set")},
    {"threshold", 0, PMK_LIKE(PPC750_MMCR0_THRESHOLD), PMK_HELP("L1_MISS_LATENT: the latency to exceed")},
    {"tbsel", 0, PMK_LIKE(PPC750_MMCR0_RTCSELECT), PMK_HELP("BIT_TRANS: 0 to 3 count once per 2, 512, 8192 or 131072 time base ticks")},
    {"rtcselect", 0, PMK_LIKE(PPC750_MMCR0_RTCSELECT), PMK_HELP("The same as tbsel")},
    {0},
};
/* clang-format on */

#define PPC750_CHIP(id, chip_name, core_title, pvr, about)                                         \
    static const pmk_unit_type id##_type = {.driver = &pmk_ppc750_driver,                          \
                                            .portable = portable,                                  \
                                            .identity = (pvr),                                     \
                                            .counters = PPC750_COUNTERS};                          \
    static const pmk_kind id##_kind = {.type = &id##_type,                                         \
                                       .name = (chip_name),                                        \
                                       .title = (core_title),                                      \
                                       .events = events,                                           \
                                       .qualifiers = qualifiers};                                  \
    PMK_ONE_UNIT_CHIP(id, chip_name, about, 0)

PPC750_CHIP(ppc750, "ppc750", "PowerPC 750", 0x00080000, "PowerPC 740, 750, 750FX and 750GX");
PPC750_CHIP(rad750, "rad750", "RAD750", 0, "RAD750, taken to have the PowerPC 750's monitor");
