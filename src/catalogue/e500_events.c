/* The e500v1 and e500v2 cores. */
#include "catalogue/freescale.h"

#define ANY PMK_ANY_COUNTER

static const pmk_portable_code portable[PMK_PORTABLE_COUNT] = {
    {1, ANY}, {2, ANY}, {12, ANY}, {15, ANY}, {60, ANY}, {0, 0}, {41, ANY}};

/* clang-format off */
static const pmk_event_name common_events[] = {
    {"cycles", 1, 0, PMK_HELP("Core clock cycles")},
    {"instructions", 2, 0, PMK_HELP("Instructions executed (completed), up to two per cycle")},
    {"uops_completed", 3, 0, PMK_HELP("Micro-ops completed; a load or store with update is two")},
    {"inst_fetched", 4, 0, PMK_HELP("Instructions fetched")},
    {"uops_decoded", 5, 0, PMK_HELP("Micro-ops decoded")},
    {"pm_event_edges", 6, 0, PMK_HELP("Changes of the core's pm_event input")},
    {"pm_event_cycles", 7, 0, PMK_HELP("Cycles with the pm_event input active")},
    {"branches_completed", 8, 0, PMK_HELP("Branches completed")},
    {"loads_completed", 9, 0, PMK_HELP("Loads completed, in micro-ops")},
    {"stores_completed_uops", 10, 0, PMK_HELP("Stores completed, in micro-ops")},
    {"cq_redirects", 11, 0, PMK_HELP("Times the completion queue redirected fetch")},
    {"branches_finished", 12, 0, PMK_HELP("Branches finished, speculative ones included")},
    {"branches_taken", 13, 0, PMK_HELP("Taken branches finished")},
    {"branches_btb_miss", 14, 0, PMK_HELP("Unconditional branches that missed the branch target buffer")},
    {"branch_mispredicts", 15, 0, PMK_HELP("Branches mispredicted for any reason")},
    {"branch_mispredicts_dir", 16, 0, PMK_HELP("Branches whose direction was mispredicted")},
    {"btb_hits", 17, 0, PMK_HELP("Branch target buffer hits, and misses that fell through")},
    {"decode_stall", 18, 0, PMK_HELP("Cycles that decode stalled with work waiting")},
    {"issue_stall", 19, 0, PMK_HELP("Cycles that issue stalled with work waiting")},
    {"branch_issue_stall", 20, 0, PMK_HELP("Cycles that the branch issue queue stalled with work waiting")},
    {"su1_stall", 21, 0, PMK_HELP("Cycles that simple unit 1 stalled with work waiting")},
    {"su2_stall", 22, 0, PMK_HELP("Cycles that simple unit 2 stalled with work waiting")},
    {"mu_stall", 23, 0, PMK_HELP("Cycles that the multi-cycle unit stalled with work waiting")},
    {"lsu_stall", 24, 0, PMK_HELP("Cycles that the load/store unit stalled with work waiting")},
    {"bu_stall", 25, 0, PMK_HELP("Cycles that the branch unit stalled with work waiting")},
    {"ldst_translated", 26, 0, PMK_HELP("Load and store micro-ops whose address was translated")},
    {"loads_translated", 27, 0, PMK_HELP("Cacheable loads whose address was translated")},
    {"stores_translated", 28, 0, PMK_HELP("Cacheable stores whose address was translated")},
    {"touches_translated", 29, 0, PMK_HELP("Prefetches (dcbt, dcbtst) translated rather than dropped")},
    {"cacheops_translated", 30, 0, PMK_HELP("Cache operations (dcba, dcbf, dcbst, dcbz) translated")},
    {"uncached_translated", 31, 0, PMK_HELP("Cache-inhibited accesses translated")},
    {"guarded_loads_translated", 32, 0, PMK_HELP("Loads from guarded memory translated")},
    {"wt_stores_translated", 33, 0, PMK_HELP("Write-through stores translated")},
    {"misaligned_translated", 34, 0, PMK_HELP("Misaligned loads and stores translated")},
    {"dlfb_allocs", 35, 0, PMK_HELP("Entries taken in the data line fill buffer")},
    {"dlfb_load_allocs", 36, 0, PMK_HELP("Data line fill buffer entries taken by loads")},
    {"dlfb_store_allocs", 37, 0, PMK_HELP("Data line fill buffer entries taken by stores")},
    {"dlfb_touch_allocs", 38, 0, PMK_HELP("Data line fill buffer entries taken by prefetches")},
    {"stores_completed", 39, 0, PMK_HELP("Cacheable stores completed")},
    {"l1d_locks", 40, 0, PMK_HELP("Lines locked into the L1 data cache")},
    {"l1d_reloads", 41, 0, PMK_HELP("L1 data cache reloads (misses that fill a line), from any cause")},
    {"l1d_castouts", 42, 0, PMK_HELP("Lines evicted from the L1 data cache, other than by dcbf")},
    {"replay_dlfb_full", 43, 0, PMK_HELP("Replays because a load missed with the line fill buffer full")},
    {"replay_ldq_full", 44, 0, PMK_HELP("Replays because a load missed with the load queue full")},
    {"replay_guarded", 45, 0, PMK_HELP("Replays because a guarded load missed before it was the oldest")},
    {"replay_stq_full", 46, 0, PMK_HELP("Replays because the store queue was full")},
    {"replay_collision", 47, 0, PMK_HELP("Replays because addresses collided")},
    {"replay_dmmu_miss", 48, 0, PMK_HELP("Replays because the data MMU missed")},
    {"replay_dmmu_busy", 49, 0, PMK_HELP("Replays because the data MMU was busy")},
    {"replay_misaligned", 50, 0, PMK_HELP("Replays because the first half of a misaligned access missed")},
    {"replay_dlfb_full_cycles", 51, 0, PMK_HELP("Cycles lost because a load missed with the line fill buffer full")},
    {"replay_ldq_full_cycles", 52, 0, PMK_HELP("Cycles lost because a load missed with the load queue full")},
    {"replay_guarded_cycles", 53, 0, PMK_HELP("Cycles lost because a guarded load missed before it was the oldest")},
    {"replay_stq_full_cycles", 54, 0, PMK_HELP("Cycles lost because the store queue was full")},
    {"replay_collision_cycles", 55, 0, PMK_HELP("Cycles lost because addresses collided")},
    {"replay_dmmu_miss_cycles", 56, 0, PMK_HELP("Cycles lost because the data MMU missed")},
    {"replay_dmmu_busy_cycles", 57, 0, PMK_HELP("Cycles lost because the data MMU was busy")},
    {"replay_misaligned_cycles", 58, 0, PMK_HELP("Cycles lost because the first half of a misaligned access missed")},
    {"l1i_locks", 59, 0, PMK_HELP("Lines locked into the L1 instruction cache")},
    {"l1i_reloads", 60, 0, PMK_HELP("L1 instruction cache reloads (misses that fill a line), from fetch")},
    {"fetches", 61, 0, PMK_HELP("Fetches that brought at least one instruction")},
    {"immu_4k_reloads", 62, 0, PMK_HELP("First-level instruction TLB refills for 4 KiB pages")},
    {"immu_vsp_reloads", 63, 0, PMK_HELP("First-level instruction TLB refills for variable-size pages")},
    {"dmmu_4k_reloads", 64, 0, PMK_HELP("First-level data TLB refills for 4 KiB pages")},
    {"dmmu_vsp_reloads", 65, 0, PMK_HELP("First-level data TLB refills for variable-size pages")},
    {"l2mmu_misses", 66, 0, PMK_HELP("Second-level TLB misses, for instructions and data")},
    {"biu_requests", 67, 0, PMK_HELP("Bus transactions that the core began")},
    {"biu_inst_requests", 68, 0, PMK_HELP("Bus transactions begun for instructions")},
    {"biu_data_requests", 69, 0, PMK_HELP("Bus transactions begun for data")},
    {"biu_castouts", 70, 0, PMK_HELP("Bus writes for replaced or snooped data lines, other than by dcbf")},
    {"biu_retries", 71, 0, PMK_HELP("Bus transactions of the core that were retried")},
    {"snoop_requests", 72, 0, PMK_HELP("Snoops that reached the core")},
    {"snoop_hits", 73, 0, PMK_HELP("Snoops that hit data")},
    {"snoop_pushes", 74, 0, PMK_HELP("Snoops that made the core push a line")},
    {"snoop_retries", 75, 0, PMK_HELP("Snoops that were retried")},
    {"dlfb_miss_over", 76, E500_THRESHOLD_COUNTERS, PMK_HELP("Load misses in the data line fill buffer for longer than threshold=")},
    {"ilfb_miss_over", 77, E500_THRESHOLD_COUNTERS, PMK_HELP("Fetch misses in the instruction line fill buffer for longer than threshold=")},
    {"ext_irq_latency_over", 78, E500_THRESHOLD_COUNTERS, PMK_HELP("External interrupts with a latency over threshold=")},
    {"crit_irq_latency_over", 79, E500_THRESHOLD_COUNTERS, PMK_HELP("Critical interrupts with a latency over threshold=")},
    {"ext_irq_pending_over", 80, E500_THRESHOLD_COUNTERS, PMK_HELP("External interrupts pending for longer than threshold=")},
    {"crit_irq_pending_over", 81, E500_THRESHOLD_COUNTERS, PMK_HELP("Critical interrupts pending for longer than threshold=")},
    {"pmc0_carry", 82, 0, PMK_HELP("Wraps of PMC0; chain=1 sets this up by itself")},
    {"pmc1_carry", 83, 0, PMK_HELP("Wraps of PMC1; chain=1 sets this up by itself")},
    {"pmc2_carry", 84, 0, PMK_HELP("Wraps of PMC2; chain=1 sets this up by itself")},
    {"pmc3_carry", 85, 0, PMK_HELP("Wraps of PMC3; chain=1 sets this up by itself")},
    {"interrupts", 86, 0, PMK_HELP("Interrupts and exceptions taken")},
    {"ext_interrupts", 87, 0, PMK_HELP("External interrupts taken")},
    {"crit_interrupts", 88, 0, PMK_HELP("Critical interrupts taken")},
    {"sc_trap_interrupts", 89, 0, PMK_HELP("System calls and traps taken")},
    {0},
};

static const pmk_event_name v2_events[] = {
    {"tb_edges", E500_TB_EDGES, 0, PMK_HELP("Edges of the time base bit that tbsel= picks (e500v2)")},
    {0},
};

static const pmk_qualifier qualifiers[] = {
    {"mark", FSL_WORD_ASKS, PMK_LIKE(POWERPC_ASK_MARK), PMK_HELP("Count only while MSR[PMM] has this value")},
    {"threshold", FSL_WORD_B, PMK_LIKE(FSL_PMLCB_THRESHOLD), PMK_HELP("Events 76 to 81: the duration to exceed")},
    {"threshmul", FSL_WORD_B, PMK_LIKE(FSL_PMLCB_MULTIPLIER), PMK_HELP("Multiply the threshold by 2 to this power")},
    {"tbsel", FSL_WORD_ASKS, PMK_LIKE(E500_PMGC0_TBSEL), PMK_HELP("tb_edges: 0 to 3 pick time base bit 0, 8, 12 or 16")},
    {"chain", FSL_WORD_ASKS, PMK_LIKE(POWERPC_ASK_CHAIN), PMK_HELP("Join two counters into one of 64 bits")},
    {0},
};

#if PMK_HOSTED
/* The two miss rates need five counters between them, so no group has both. */
static const pmk_metric_name metrics[] = {
    {"l1i-miss-rate", "l1i-misses / instructions", "cache", "L1 instruction cache reloads per instruction"},
    {"l1d-miss-rate", "l1d-misses / (loads_completed + stores_completed_uops)", "l1d", "L1 data cache reloads per load or store"},
    {"branch-miss-rate", "(branches - btb_hits) / branches", "branch", "Share of branches that the branch target buffer got wrong"},
    {0},
};
#endif
/* clang-format on */

/* The manual has one run of numbers, some marked Ref and the rest Com. Either mark is taken. */
static int read_notation(const pmk_kind *kind, pmk_text name, pmk_request *request)
{
    uint64_t code;
    (void)kind;
    if (!(pmk_skip_prefix(&name, "Ref:") || pmk_skip_prefix(&name, "Com:")) ||
        !pmk_parse_unsigned(name, 10, &code))
        return PMK_E_EVENT;
    request->code = (uint32_t)code;
    return code <= E500_TB_EDGES ? 0 : PMK_WHY(RANGE);
}

#if PMK_HOSTED
static void write_notation(const pmk_request *request, pmk_writer *writer)
{
    pmk_write_string(writer, request->code <= E500_INSTRUCTIONS ? "Ref:" : "Com:");
    pmk_write_digits(writer, request->code, 10);
}

#define HOSTED_FIELDS .write_notation = write_notation, .metrics = metrics, .linux_pmu = "cpu"
#else
#define HOSTED_FIELDS
#endif

#define E500_CORE(id, pvr, core_features, own_events, about)                                       \
    const pmk_unit_type pmk_##id##_type = {.driver = &pmk_e500_driver,                             \
                                           .portable = portable,                                   \
                                           .features = (core_features),                            \
                                           .identity = (pvr),                                      \
                                           .counters = E500_COUNTERS};                             \
    const pmk_kind pmk_##id##_kind = {.type = &pmk_##id##_type,                                    \
                                      .name = #id,                                                 \
                                      .title = #id " core",                                        \
                                      .events = (own_events),                                      \
                                      .family_events = common_events,                              \
                                      .qualifiers = qualifiers,                                    \
                                      .read_notation = read_notation,                              \
                                      HOSTED_FIELDS};                                              \
    const pmk_chip pmk_chip_##id = {{{&pmk_##id##_type, 0}}};                                      \
    const pmk_chip_names pmk_names_##id = {                                                        \
        &pmk_chip_##id, #id, {{"core", &pmk_##id##_kind}}, PMK_HELP(about)}

E500_CORE(e500, E500_PVR_V2, E500_EITHER, v2_events, "PowerPC e500 core, v1 or v2");
E500_CORE(e500v1, E500_PVR_V1, 0, NULL, "PowerPC e500v1 core");
E500_CORE(e500v2, E500_PVR_V2, 0, v2_events, "PowerPC e500v2 core");
