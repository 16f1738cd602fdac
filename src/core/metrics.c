/* The built-in metrics over portable events, and the public call that computes one. */
#include "core/formula.h"

#if !PMK_LEAN

/* clang-format off */
const pmk_metric_name pmk_portable_metrics[] = {
    {"ipc", "instructions / cycles", "pipeline", PMK_HELP("Instructions per cycle")},
    {"branch-miss-percent", "100 * branch-misses / branches", "branch", PMK_HELP("Share of branches that were mispredicted")},
    {"l1d-miss-percent", "100 * l1d-misses / l1d-accesses", "cache", PMK_HELP("Share of L1 data cache accesses that missed")},
    {"l1d-mpki", "1000 * l1d-misses / instructions", "cache", PMK_HELP("L1 data cache misses per thousand instructions")},
    {"l1i-mpki", "1000 * l1i-misses / instructions", "cache", PMK_HELP("L1 instruction cache misses per thousand instructions")},
    {"l2-mpki", "1000 * l2-misses / instructions", "cache", PMK_HELP("L2 cache misses per thousand instructions")},
    {"dtlb-mpki", "1000 * dtlb-misses / instructions", "tlb", PMK_HELP("Data TLB misses per thousand instructions")},
    {"itlb-mpki", "1000 * itlb-misses / instructions", "tlb", PMK_HELP("Instruction TLB misses per thousand instructions")},
    {0},
};
/* clang-format on */

typedef struct inputs {
    const pmk_set *set;
    const pmk_count *counts;
} inputs;

static int mean_of(void *user, pmk_text name, pmk_number *value)
{
    const inputs *from = user;
    PMK_EACH_SLOT (slot, from->set) {
        const pmk_count *count = &from->counts[slot - from->set->slots];
        pmk_text label = {slot->label, slot->label_length};
        char id[96];
        pmk_buffer buffer;
        pmk_write_event_id(pmk_buffer_start(&buffer, id, sizeof id), slot);
        if (!pmk_same_text(name, label) && !pmk_same_name(name, id) &&
            !(PMK_HOSTED && pmk_same_text(name, pmk_slot_label(slot))))
            continue;
        if (count->samples == 0)
            return PMK_UNAVAILABLE;
        pmk_number samples;
        pmk_number_set(&samples, count->samples, 0);
        pmk_number_set(value, count->value, 0);
        pmk_number_divide(value, &samples);
        return count->status;
    }
    return PMK_WHY(NO_INPUT);
}

int pmk_metric(pmk_set *set, const pmk_count *counts, size_t count, const char *metric,
               int64_t *millionths)
{
    inputs from = {set, counts};
    pmk_number value;
    int status = pmk_set_check(set);
    if (status != 0)
        return status;
    if (counts == NULL || count != set->count || metric == NULL || millionths == NULL)
        return PMK_E_ARGUMENT;
    for (const pmk_metric_name *row = pmk_portable_metrics; row->name != NULL; row++) {
        if (pmk_same_name(pmk_text_of(metric), row->name))
            metric = row->formula;
    }
    *millionths = 0;
    status = pmk_formula_evaluate(metric, mean_of, &from, &value);
    if (status < 0 || status == PMK_UNAVAILABLE)
        return status;
    pmk_number_scale(&value, 6);
    return pmk_number_round(&value, millionths) ? status : PMK_WHY(DIVISION);
}

#endif
