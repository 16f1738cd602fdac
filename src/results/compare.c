#include "results/compare.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "results/figures.h"
#include "results/rows.h"
#include "results/shares.h"
#include "results/verdict.h"

enum {
    MOST_VARIED_COUNTS = 64
};

/* In integers first, so that a small change in a large count is not rounded away. */
static double difference(uint64_t older, uint64_t newer)
{
    return newer >= older ? (double)(newer - older) : -(double)(older - newer);
}

static double rise_of(const side *older, const side *newer)
{
    if (older->counted == NULL || newer->counted == NULL)
        return newer->mean - older->mean;
    const pmk_count *before = &older->counted->numbers;
    const pmk_count *after = &newer->counted->numbers;
    return newer->counted->scale *
           (difference(before->value / before->samples, after->value / after->samples) +
            ((double)(after->value % after->samples) / (double)after->samples -
             (double)(before->value % before->samples) / (double)before->samples));
}

double side_worst(const side *of)
{
    if (!of->has_value || of->counted == NULL || !of->counted->has_extremes)
        return NAN;
    return (double)count_worst(of->counted) * of->counted->scale;
}

double change_worst_rise(const change *of)
{
    if (isnan(side_worst(&of->older)) || isnan(side_worst(&of->newer)))
        return NAN;
    return of->newer.counted->scale *
           difference(count_worst(of->older.counted), count_worst(of->newer.counted));
}

static side side_of_count(const count *of)
{
    if (of == NULL)
        return (side){0};
    side made = {.present = true,
                 .has_value = count_has_value(of),
                 .status = of->numbers.status,
                 .reason = count_reason(of),
                 .counted = of,
                 .error = NAN};
    if (made.has_value) {
        made.samples = of->numbers.samples;
        made.mean = count_mean(of);
        made.error = count_stddev(of) / sqrt((double)made.samples);
    }
    return made;
}

/* Computes the record's metrics and returns a side for each. A metric's error comes from moving
 * each count by its own in turn, as if they varied independently. */
static side *sides_of_metrics(record *of, saved_metrics *metrics)
{
    saved_metrics_compute(metrics, of);
    size_t length = of->metric_count;
    side *sides = allocate(length, sizeof *sides);
    for (size_t index = 0; index < length; index++) {
        const metric *each = &of->metrics[index];
        sides[index] = (side){.present = true,
                              .has_value = each->status != PMK_UNAVAILABLE,
                              .status = each->status,
                              .mean = each->value};
    }
    for (size_t at = 0; length > 0 && of->count_count <= MOST_VARIED_COUNTS && at < of->count_count;
         at++) {
        count *varied = &of->counts[at];
        side input = side_of_count(varied);
        double scale = varied->scale;
        const double nudge = 1e-4;
        if (!input.has_value || input.mean == 0)
            continue;
        varied->scale *= 1 + nudge;
        saved_metrics_compute(metrics, of);
        varied->scale = scale;
        for (size_t index = 0; index < length; index++) {
            side *into = &sides[index];
            double moved = (of->metrics[index].value - into->mean) / nudge;
            if (moved == 0)
                continue;
            into->error = hypot(into->error, moved * input.error / input.mean);
            if (into->samples == 0 || input.samples < into->samples)
                into->samples = input.samples;
        }
    }
    while (of->metric_count > length)
        metric_free(&of->metrics[--of->metric_count]);
    saved_metrics_compute(metrics, of);
    for (size_t index = 0; index < length; index++) {
        sides[index].reason = of->metrics[index].reason;
        if (sides[index].samples == 0)
            sides[index].error = NAN;
    }
    return sides;
}

void comparison_add(comparison *to, change added)
{
    assert(added.of != NULL);
    added.rise = added.margin = NAN;
    if (added.older.has_value && added.newer.has_value) {
        added.rise = rise_of(&added.older, &added.newer);
        added.margin = margin_of_means(&added.older, &added.newer);
        /* Calls and passes differ by the work that they are given. Only runs differ by chance. */
        added.is_noisy = added.margin > 0 && !record_is_code(added.of) && !added.of->cumulative;
        double sampling = hypot(added.older.sampling_margin, added.newer.sampling_margin);
        added.margin = sampling > 0 ? fmax(added.margin, sampling) : added.margin;
        added.is_noisy |= sampling > 0;
    }
    to->changes = room_for_next(to->changes, to->count, sizeof *to->changes);
    to->changes[to->count++] = added;
}

static void add_count_change(comparison *to, const record *of, const count *older,
                             const count *newer, const count *named)
{
    comparison_add(to, (change){.of = of,
                                .name = named->event,
                                .id = count_id(named),
                                .older = side_of_count(older),
                                .newer = side_of_count(newer)});
}

static void compare_counts(comparison *to, const record *of, const record *older,
                           const record *newer)
{
    bool *taken = allocate(older->count_count, sizeof *taken);
    for (size_t index = 0; index < newer->count_count; index++) {
        const count *each = &newer->counts[index];
        add_count_change(to, of, record_match_count(older, each, index, taken), each, each);
    }
    for (size_t index = 0; index < older->count_count; index++) {
        if (!taken[index])
            add_count_change(to, of, &older->counts[index], NULL, &older->counts[index]);
    }
    free(taken);
}

static void compare_metrics(comparison *to, const record *of, record *older, record *newer,
                            saved_metrics *metrics)
{
    side *before = sides_of_metrics(older, metrics);
    side *after = sides_of_metrics(newer, metrics);
    for (size_t index = 0; index < newer->metric_count; index++) {
        const char *name = newer->metrics[index].name;
        const metric *match = record_find_metric(older, pmk_text_of(name));
        change added = {
            .of = of, .name = name, .id = name, .is_metric = true, .newer = after[index]};
        if (match != NULL)
            added.older = before[match - older->metrics];
        comparison_add(to, added);
    }
    for (size_t index = 0; index < older->metric_count; index++) {
        const char *name = older->metrics[index].name;
        if (record_find_metric(newer, pmk_text_of(name)) == NULL)
            comparison_add(to, (change){of, name, name, true, .older = before[index]});
    }
    free(before);
    free(after);
}

static side side_of_load(const record *of)
{
    return (side){.present = of->has_load,
                  .has_value = of->has_load,
                  .mean = of->load.mean,
                  .error = NAN,
                  .samples = 1};
}

int comparison_check_origins(comparison *to, const record *older, const record *newer,
                             pmk_problem *problem)
{
    double before = (double)older->elapsed_ns / (double)record_runs(older);
    double after = (double)newer->elapsed_ns / (double)record_runs(newer);
    /* In a trace, a task's count is its sum over as long as that was taken for. */
    bool is_traced_task = newer->trace != NULL && strcmp(newer->scope, "task") == 0;
    bool is_stretch = (!record_is_code(newer) || is_traced_task) &&
                      strcmp(newer->scope, "command") != 0 && !newer->cumulative &&
                      newer->count_count > 0;
    if (older->emulated != newer->emulated)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the %s results are from an emulator and the %s from silicon, so their "
                        "counts do not compare; measure both in the same place",
                        older->emulated ? "old" : "new", older->emulated ? "new" : "old");
    if (older->chip != NULL && newer->chip != NULL &&
        !pmk_same_name(pmk_text_of(older->chip), newer->chip))
        comparison_warn(to, format_string("the results are from different chips: %s, then %s",
                                          older->chip, newer->chip));
    if (is_stretch && before > 0 && after > 0 && fabs(after - before) > before / 10)
        comparison_warn(to, format_string("the %s records cover different times: %s, then %s",
                                          newer->scope, figure_time(before).text,
                                          figure_time(after).text));
    return 0;
}

/* A crash saves work. Some commands fail by design, and then the old one did so too. */
const char *comparison_check_exits(comparison *to, exit_status older, exit_status newer)
{
    if (newer.value == 0 || newer.value == older.value)
        return NULL;
    comparison_warn(
        to, format_string("the new command ended with status %" PRIu64 ", and the old results %s",
                          newer.value, older.is_known ? "have another" : "do not tell theirs"));
    return older.is_known ? "the command has begun to fail" : NULL;
}

static void check_exits(comparison *to, const record *older, record *newer)
{
    const char *doubt = comparison_check_exits(to, older->exit, newer->exit);
    if (record_is_series(newer) && older->exit.is_known && !newer->exit.is_known)
        doubt = "the series lacks the interval in which its command ended, so it may be cut off";
    for (size_t index = 0; doubt != NULL && index < newer->count_count; index++)
        count_degrade(&newer->counts[index], PMK_SUSPECT, reason_text(doubt));
}

/* A log that is cut off between two reports shows no damage, so this is all that can be said. */
static void check_reports(comparison *to, const record *older, const record *newer)
{
    if (!record_is_total(newer) || older->restarts + newer->restarts > 0 ||
        older->count_count == 0 || newer->count_count == 0)
        return;
    unsigned long before = older->counts->sequence;
    unsigned long after = newer->counts->sequence;
    if (before != after && before != 0 && after != 0 && strcmp(newer->name, "total") == 0)
        comparison_warn(to,
                        format_string("the old log ends with report %lu and the new with report "
                                      "%lu, so one may be cut off, and totals and tasks may "
                                      "cover different work",
                                      before, after));
}

/* Either record may be null. */
static void compare_records(comparison *to, record *older, record *newer, saved_metrics *metrics)
{
    record absent = {0};
    const record *of = newer != NULL ? newer : older;
    older = older != NULL ? older : &absent;
    newer = newer != NULL ? newer : &absent;
    compare_counts(to, of, older, newer);
    compare_metrics(to, of, older, newer, metrics);
    if (older->has_load || newer->has_load)
        comparison_add(to, (change){of, "load", "load", true, .older = side_of_load(older),
                                    .newer = side_of_load(newer)});
}

/* Numbers the pool's names in `names`, and puts each record at its number in `by_name`. */
static void index_by_name(comparison *to, pool *all, const char *which, names_index *names,
                          record **by_name)
{
    for (size_t index = 0; index < all->count; index++) {
        record *each = &all->records[index];
        record **place = &by_name[names_index_add(names, record_key(each, false, &all->key))];
        if (*place != NULL) {
            char *origin = record_origin(each);
            warnings_add(
                &to->warnings,
                format_string("the %s file holds several builds or chips; using the later (%s)",
                              which, *origin != '\0' ? origin : "not labelled"));
            free(origin);
        }
        *place = each;
    }
}

static const char *hidden_by(const pool *in, const record *own, const record *named)
{
    return pool_hidden_by(in, own != NULL ? own : named, own == NULL);
}

int compare_pools(comparison *made, pool *older, pool *newer, saved_metrics *metrics,
                  pmk_problem *problem)
{
    pool_finish(older, newer);
    pool_finish(newer, older);
    record **before = allocate(older->count + newer->count, sizeof(void *));
    record **after = allocate(older->count + newer->count, sizeof(void *));
    names_index names = {0};
    size_t pairs = 0;
    int result = 0;
    *made = (comparison){.older_unknown = damage_hiding_name(&older->damage, NULL),
                         .newer_unknown = damage_hiding_name(&newer->damage, NULL)};
    index_by_name(made, newer, "new", &names, after);
    index_by_name(made, older, "old", &names, before);
    for (size_t index = 0; result == 0 && index < names.count; index++) {
        if (before[index] != NULL && after[index] != NULL) {
            result = comparison_check_origins(made, before[index], after[index], problem);
            check_reports(made, before[index], after[index]);
            check_exits(made, before[index], after[index]);
            pairs++;
        }
        size_t first = made->count;
        compare_records(made, before[index], after[index], metrics);
        for (; first < made->count; first++) {
            change *each = &made->changes[first];
            each->older.hidden_by = hidden_by(older, before[index], each->of);
            each->newer.hidden_by = hidden_by(newer, after[index], each->of);
        }
    }
    if (pairs == 0 && names.count > 0)
        warnings_add(&made->warnings,
                     copy_string("no record has the same scope and name in both files"));
    made->own_warnings = made->warnings.count;
    warnings_append(&made->warnings, &older->warnings);
    warnings_append(&made->warnings, &newer->warnings);
    names_index_free(&names);
    free(before);
    free(after);
    return result;
}

void comparison_warn(comparison *to, char *text)
{
    size_t known = to->warnings.count;
    warnings_add(&to->warnings, text);
    char **own = to->warnings.texts + to->own_warnings;
    if (to->warnings.count == known)
        return;
    char *added = to->warnings.texts[known];
    memmove(own + 1, own, (known - to->own_warnings++) * sizeof *own);
    *own = added;
}

void comparison_free(comparison *gone)
{
    for (size_t index = 0; index < gone->count; index++)
        free(gone->changes[index].finding);
    free(gone->changes);
    warnings_free(&gone->warnings);
}
