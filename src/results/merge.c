#include "results/merge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "events/list.h"

/* Release 1.0 left out the id of some Linux events, such as the library's `faults`. They match an
 * event that was typed alike, unless that one's id shows modes that were imposed on it. */
static bool lacks_id_of(const count *bare, const count *other)
{
    pmk_spec typed;
    pmk_spec canonical;
    return bare->id == NULL && other->id != NULL && strcmp(bare->event, other->event) == 0 &&
           event_parse(other->event, &typed) && event_parse(other->id, &canonical) &&
           typed.modes == canonical.modes && typed.modifiers == canonical.modifiers;
}

/* Letter case does not matter, except that :H is the host and :h the hypervisor's mode. */
static bool are_spelt_alike(const char *one, const char *other)
{
    pmk_spec first;
    pmk_spec second;
    return pmk_same_name(pmk_text_of(one), other) &&
           (!event_parse(one, &first) || !event_parse(other, &second) ||
            first.written == second.written);
}

static bool measure_the_same(const count *one, const count *other)
{
    const char *id = count_id(one);
    bool same = strcmp(id, count_id(other)) == 0 || are_spelt_alike(id, count_id(other)) ||
                lacks_id_of(one, other) || lacks_id_of(other, one);
    return same && (one->scale == other->scale || !count_has_value(one) || !count_has_value(other));
}

count *record_match_count(const record *in, const count *like, size_t hint, bool *taken)
{
    for (size_t step = 0; step < in->count_count; step++) {
        size_t index = (hint + step) % in->count_count;
        if ((taken == NULL || !taken[index]) && measure_the_same(&in->counts[index], like)) {
            if (taken != NULL)
                taken[index] = true;
            return &in->counts[index];
        }
    }
    return NULL;
}

static void merge_histograms(count_watch *into, const count_watch *from)
{
    histogram_bucket *merged = allocate(into->bucket_count + from->bucket_count, sizeof *merged);
    size_t length = 0;
    for (size_t one = 0, other = 0; one < into->bucket_count || other < from->bucket_count;) {
        bool first =
            other == from->bucket_count ||
            (one < into->bucket_count && into->buckets[one].highest < from->buckets[other].highest);
        histogram_bucket next = first ? into->buckets[one++] : from->buckets[other++];
        if (length > 0 && merged[length - 1].highest == next.highest)
            merged[length - 1].passes = saturating_sum(merged[length - 1].passes, next.passes);
        else
            merged[length++] = next;
    }
    bool complete = into->bucket_count > 0 && from->bucket_count > 0 && length <= LONGEST_LIST;
    free(into->buckets);
    into->buckets = merged;
    into->bucket_count = complete ? length : 0;
}

/* Percentiles cannot be added up, but the histogram gives them anew. */
static void find_percentiles(count *of)
{
    count_watch *watch = &of->watch;
    double all = 0;
    watch->has_percentiles = watch->bucket_count > 0;
    for (size_t index = 0; index < watch->bucket_count; index++)
        all += (double)watch->buckets[index].passes;
    for (size_t which = 0; watch->has_percentiles && which < PERCENTILE_COUNT; which++) {
        size_t index = 0;
        double passes = (double)watch->buckets[0].passes;
        while (passes * 100 < all * percentiles[which].percent && index + 1 < watch->bucket_count)
            passes += (double)watch->buckets[++index].passes;
        uint64_t bound = watch->buckets[index].highest;
        if (of->has_extremes && bound < of->numbers.min)
            bound = of->numbers.min;
        watch->percentiles[which] =
            of->has_extremes && of->numbers.max < bound ? of->numbers.max : bound;
    }
}

static void merge_watch(count *into, const count *from, bool has_worse_pass)
{
    count_watch *watch = &into->watch;
    watch->has_worst &= from->watch.has_worst;
    if (has_worse_pass)
        watch->worst = from->watch.worst;
    watch->overruns = saturating_sum(watch->overruns, from->watch.overruns);
    if (watch->budget != from->watch.budget)
        watch->budget = 0;
    if (watch->bucket_count > 0)
        merge_histograms(watch, &from->watch);
    find_percentiles(into);
}

static const count *watched_count(const record *of)
{
    for (size_t index = 0; index < of->count_count; index++) {
        const count_watch *watch = &of->counts[index].watch;
        if (watch->has_percentiles || watch->bucket_count > 0 || watch->budget > 0)
            return &of->counts[index];
    }
    return NULL;
}

static void swap_counts(count *one, count *other)
{
    count kept = *one;
    *one = *other;
    *other = kept;
}

static void add_whole(count *into, const count *from)
{
    bool known = into->whole != 0 && from->whole != 0 && from->whole <= UINT64_MAX - into->whole;
    into->whole = known ? into->whole + from->whole : 0;
    if (from->whole_status > into->whole_status)
        into->whole_status = from->whole_status;
}

/* A region that has had no pass yet lacks nothing that the others' passes would need. */
static bool awaits_a_pass(const count *of)
{
    return of->numbers.reason == PMK_WHY(NO_PASS) && of->numbers.samples == 0;
}

static void add_samples(count *into, count *from, bool has_worse_pass)
{
    if (into->numbers.samples == 0 && count_has_value(from))
        swap_counts(into, from);
    bool adds = count_has_value(from);
    add_whole(into, from);
    if (awaits_a_pass(from) && count_has_value(into))
        return;
    if (from->peak > into->peak)
        into->peak = from->peak;
    count_merge(into, from);
    if (adds) {
        into->elapsed_ns = saturating_sum(into->elapsed_ns, from->elapsed_ns);
        merge_watch(into, from, has_worse_pass);
    }
    if (into->part_count > LONGEST_LIST)
        count_drop_parts(into);
}

/* Returns whether any event had been counted before. */
static bool merge_counts(record *into, record *from, bool replace)
{
    const count *old_watched = watched_count(into);
    const count *new_watched = watched_count(from);
    bool has_worse_pass = old_watched != NULL && new_watched != NULL &&
                          new_watched->watch.worst > old_watched->watch.worst;
    bool *taken = allocate(into->count_count + from->count_count, sizeof *taken);
    bool overlaps = false;
    for (size_t index = 0; index < from->count_count; index++) {
        count *source = &from->counts[index];
        count *known = record_match_count(into, source, index, taken);
        overlaps |= known != NULL;
        if (known == NULL) {
            taken[into->count_count] = true;
            swap_counts(record_add_count(into, "", 0), source);
        } else if (replace) {
            swap_counts(known, source);
        } else {
            add_samples(known, source, has_worse_pass);
        }
    }
    free(taken);
    return overlaps;
}

static void merge_metrics(record *into, record *from, bool samples_were_pooled)
{
    for (size_t index = 0; index < from->metric_count; index++) {
        metric *source = &from->metrics[index];
        metric *known = record_find_metric(into, pmk_text_of(source->name));
        if (known == NULL)
            known = record_add_metric(into, "");
        metric kept = *known;
        *known = *source;
        *source = kept;
    }
    for (size_t index = 0; samples_were_pooled && index < into->metric_count; index++) {
        metric *each = &into->metrics[index];
        if (each->formula == NULL && each->status != PMK_UNAVAILABLE) {
            each->status = PMK_UNAVAILABLE;
            reason_keep(&each->reason, reason_code(WHY(NO_FORMULA)));
        }
    }
}

void record_replace_counts(record *into, record *from)
{
    merge_counts(into, from, true);
    merge_metrics(into, from, false);
    into->elapsed_ns = from->elapsed_ns;
    into->halted_ns = from->halted_ns;
    into->exit = from->exit;
    into->clock_hz = from->clock_hz;
    into->clock_hz_assumed = from->clock_hz_assumed;
    into->runs = from->runs;
    into->time_ns = from->time_ns;
    into->restarts = from->restarts;
    if (from->has_load) {
        into->has_load = true;
        into->load = from->load;
    }
}

/* The figures of a cumulative record are of its own time only. Any other's include the earlier. */
static void add_load(record *into, const record *from)
{
    record before = *into;
    into->has_load = true;
    into->load = from->load;
    if (!before.has_load || !before.cumulative || !from->cumulative)
        return;
    double earlier = fmax((double)before.elapsed_ns, 1);
    double later = fmax((double)from->elapsed_ns, 1);
    into->load.mean = (before.load.mean * earlier + from->load.mean * later) / (earlier + later);
    into->load.min = fmin(before.load.min, from->load.min);
    into->load.max = fmax(before.load.max, from->load.max);
}

void record_add_samples(record *into, record *from)
{
    uint64_t runs = saturating_sum(record_runs(into), record_runs(from));
    bool both_timed = into->elapsed_ns > 0 && from->elapsed_ns > 0;
    merge_metrics(into, from, merge_counts(into, from, false) || from->count_count == 0);
    if (from->has_load)
        add_load(into, from);
    into->elapsed_ns = both_timed ? saturating_sum(into->elapsed_ns, from->elapsed_ns) : 0;
    into->halted_ns = saturating_sum(into->halted_ns, from->halted_ns);
    exit_status_merge(&into->exit, from->exit);
    into->clock_hz = into->clock_hz == from->clock_hz ? into->clock_hz : 0;
    into->clock_hz_assumed |= from->clock_hz_assumed;
    into->restarts = saturating_sum(into->restarts, from->restarts);
    into->time_ns = from->time_ns;
    into->runs = 0;
    if (!record_is_code(into) && runs != record_runs(into))
        into->runs = runs;
}

void record_time_counts(record *of)
{
    double each_run = (double)of->elapsed_ns / (double)record_runs(of);
    for (size_t index = 0; !record_is_code(of) && index < of->count_count; index++) {
        count *each = &of->counts[index];
        double covered = each_run * (double)each->numbers.samples;
        if (each->elapsed_ns == 0)
            each->elapsed_ns = each->numbers.samples == record_runs(of) || covered >= 0x1p64
                                   ? of->elapsed_ns
                                   : (uint64_t)covered;
    }
}
