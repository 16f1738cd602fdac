#include "results/compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "results/figures.h"
#include "results/rows.h"

enum {
    MOST_WARNINGS = 20,
    MOST_VARIED_COUNTS = 64
};

/* Student's t for 95% on both sides. Rounding the degrees of freedom down errs on the wide side. */
static double t_value(double freedom)
{
    static const double few[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262};
    const double normal = 1.959964;
    double whole = floor(freedom + 1e-9);
    if (whole <= 9)
        return few[whole < 1 ? 0 : (size_t)whole - 1];
    /* The Cornish-Fisher series in 1 / freedom. */
    return normal + (2.37227 + (2.8225 + 2.5558 / whole) / whole) / whole;
}

/* Welch's interval. A lone sample is taken to vary as the other side's samples do. */
static double margin_of(const side *one, const side *other)
{
    if (one->samples == 1 && other->samples > 1)
        return margin_of(other, one);
    if (one->samples < 2 || isnan(one->error))
        return NAN;
    double samples = (double)one->samples;
    if (other->samples == 1)
        return t_value(samples - 1) * one->error * sqrt(samples + 1);
    double error = hypot(one->error, other->error);
    if (isnan(error) || error == 0)
        return error;
    return error * t_value(1 / (pow(one->error / error, 4) / (samples - 1) +
                                pow(other->error / error, 4) / (double)(other->samples - 1)));
}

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
    return (double)of->counted->numbers.max * of->counted->scale;
}

double change_worst_rise(const change *of)
{
    if (isnan(side_worst(&of->older)) || isnan(side_worst(&of->newer)))
        return NAN;
    return of->newer.counted->scale *
           difference(of->older.counted->numbers.max, of->newer.counted->numbers.max);
}

static side side_of_count(const count *of)
{
    if (of == NULL)
        return (side){0};
    side made = {true, count_has_value(of), of->numbers.status, count_reason(of), of, 0, NAN, 0};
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
        sides[index] = (side){
            true, each->status != PMK_UNAVAILABLE, each->status, NO_REASON, NULL, each->value, 0,
            0};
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

static void add_change(comparison *to, change added)
{
    added.rise = added.margin = NAN;
    if (added.older.has_value && added.newer.has_value) {
        added.rise = rise_of(&added.older, &added.newer);
        added.margin = margin_of(&added.older, &added.newer);
    }
    if ((to->count & (to->count - 1)) == 0)
        to->changes = reallocate(to->changes, to->count * 2 + 1, sizeof *to->changes);
    to->changes[to->count++] = added;
}

static void add_count_change(comparison *to, const record *of, const count *older,
                             const count *newer, const count *named)
{
    add_change(to, (change){.of = of,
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
        add_change(to, added);
    }
    for (size_t index = 0; index < older->metric_count; index++) {
        const char *name = older->metrics[index].name;
        if (record_find_metric(newer, pmk_text_of(name)) == NULL)
            add_change(to, (change){of, name, name, true, .older = before[index]});
    }
    free(before);
    free(after);
}

static side side_of_load(const record *of)
{
    return (side){of->has_load, of->has_load, PMK_OK, NO_REASON, NULL, of->load.mean, NAN, 1};
}

static void warn(comparison *to, char *text)
{
    bool skip = to->warning_count == MOST_WARNINGS;
    for (size_t index = 0; index < to->warning_count; index++)
        skip |= strcmp(to->warnings[index], text) == 0;
    if (skip) {
        free(text);
        return;
    }
    to->warnings = reallocate(to->warnings, to->warning_count + 1, sizeof *to->warnings);
    to->warnings[to->warning_count++] = text;
}

static int check_origins(comparison *to, const record *older, const record *newer,
                         pmk_problem *problem)
{
    double before = (double)older->elapsed_ns / (double)record_runs(older);
    double after = (double)newer->elapsed_ns / (double)record_runs(newer);
    bool is_stretch = !record_is_code(newer) && strcmp(newer->scope, "command") != 0 &&
                      !newer->cumulative && newer->count_count > 0;
    if (older->emulated != newer->emulated)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the %s results are from an emulator and the %s from silicon, so their "
                        "counts do not compare; measure both in the same place",
                        older->emulated ? "old" : "new", older->emulated ? "new" : "old");
    if (older->chip != NULL && newer->chip != NULL &&
        !pmk_same_name(pmk_text_of(older->chip), newer->chip))
        warn(to, format_string("the results are from different chips: %s, then %s", older->chip,
                               newer->chip));
    if (is_stretch && before > 0 && after > 0 && fabs(after - before) > before / 10)
        warn(to, format_string("the %s records cover different times: %s, then %s", newer->scope,
                               figure_time(before).text, figure_time(after).text));
    return 0;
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
        add_change(to, (change){of, "load", "load", true, .older = side_of_load(older),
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
            warn(to,
                 format_string("the %s file holds several builds or chips; using the later (%s)",
                               which, *origin != '\0' ? origin : "not labelled"));
            free(origin);
        }
        *place = each;
    }
}

int compare_pools(comparison *made, pool *older, pool *newer, saved_metrics *metrics,
                  pmk_problem *problem)
{
    record **before = allocate(older->count + newer->count, sizeof(void *));
    record **after = allocate(older->count + newer->count, sizeof(void *));
    names_index names = {0};
    size_t pairs = 0;
    int result = 0;
    *made = (comparison){0};
    index_by_name(made, newer, "new", &names, after);
    index_by_name(made, older, "old", &names, before);
    for (size_t index = 0; result == 0 && index < names.count; index++) {
        if (before[index] != NULL && after[index] != NULL) {
            result = check_origins(made, before[index], after[index], problem);
            pairs++;
        }
        compare_records(made, before[index], after[index], metrics);
    }
    if (pairs == 0)
        warn(made, copy_string("no record has the same scope and name in both files"));
    names_index_free(&names);
    free(before);
    free(after);
    return result;
}

void comparison_free(comparison *gone)
{
    for (size_t index = 0; index < gone->count; index++)
        free(gone->changes[index].failure);
    for (size_t index = 0; index < gone->warning_count; index++)
        free(gone->warnings[index]);
    free(gone->changes);
    free(gone->warnings);
}
