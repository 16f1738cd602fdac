#include "cli/stat/perf_rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/record.h"
#include "results/rates.h"

/* What perf shows beside an event if another was counted too. */
static const struct {
    const char *event, *other;
    double factor;
    const char *unit;
    bool of_cache;
} ratios[] = {
    {"instructions", "cycles", 1, "insn per cycle", false},
    {"branch-misses", "branches", 100, "of all branches", false},
    {"cache-misses", "cache-references", 100, "of all cache refs", true},
    {"l1d-misses", "l1d-accesses", 100, "of all L1-dcache accesses", true},
    {"l1i-misses", "L1-icache-loads", 100, "of all L1-icache accesses", true},
    {"LLC-load-misses", "LLC-loads", 100, "of all LL-cache accesses", true},
    {"dtlb-misses", "dTLB-loads", 100, "of all dTLB cache accesses", true},
    {"itlb-misses", "iTLB-loads", 100, "of all iTLB cache accesses", true},
};

static const char *modes_of(const count *of)
{
    return count_id(of) + strcspn(count_id(of), ":");
}

static bool derive_ratio(perf_row *row, bool of_caches)
{
    for (size_t index = 0; index < PMK_LENGTH(ratios); index++) {
        if (!count_is_event(row->of, ratios[index].event) || (ratios[index].of_cache && !of_caches))
            continue;
        for (size_t at = 0; at < row->in->count_count; at++) {
            const count *other = &row->in->counts[at];
            if (!count_is_event(other, ratios[index].other) || other->numbers.value == 0 ||
                other->numbers.status >= PMK_SUSPECT ||
                strcmp(modes_of(row->of), modes_of(other)) != 0)
                continue;
            row->metric = ratios[index].factor * count_mean(row->of) / count_mean(other);
            row->metric_unit = ratios[index].unit;
            return true;
        }
    }
    return false;
}

static void derive_rate(perf_row *row)
{
    static const char *const per_second[] = {"/sec", "K/sec", "M/sec", "G/sec"};
    enum rate_kind kind = count_rate(row->in, row->of, &row->metric);
    size_t thousands = 0;
    for (; kind == RATE_PER_SECOND && row->metric >= 1000 && thousands < 3; thousands++)
        row->metric /= 1000;
    if (kind != RATE_NONE)
        row->metric_unit = kind == RATE_CPUS        ? "CPUs utilized"
                           : kind == RATE_GIGAHERTZ ? "GHz"
                                                    : per_second[thousands];
}

/* As typed; and, as in perf, with :u if that is all that could be counted. */
static char *name_of(const stat_job *job, const count *of)
{
    size_t id_length = of->id != NULL ? strlen(of->id) : 0;
    bool imposed =
        id_length > 2 && strcmp(of->id + id_length - 2, ":u") == 0 && !job->settings->perf.all_user;
    for (size_t index = 0; imposed && index < job->plan.events.count; index++) {
        const pmk_spec *typed = &job->plan.events.items[index];
        pmk_text label = pmk_spec_label(typed);
        imposed = (typed->written & PMK_MODE_USER) == 0 || label.length != strlen(of->event) ||
                  memcmp(label.at, of->event, label.length) != 0;
    }
    return format_string("%s%s", of->event, imposed ? ":u" : "");
}

double standard_error(const count *of)
{
    double deviation = count_stddev(of);
    return isnan(deviation) ? 0 : deviation / sqrt((double)of->numbers.samples);
}

static void fill_value(perf_row *row)
{
    const count *of = row->of;
    const pmk_count *numbers = &of->numbers;
    uint64_t rest = numbers->value % numbers->samples;
    row->value = count_mean(of);
    row->is_whole = of->scale == 1 && !count_is_clock(of);
    row->whole = numbers->value / numbers->samples + (rest >= numbers->samples - rest);
    row->spread = numbers->value > 0 ? 100 * standard_error(of) / row->value : 0;
    row->running_ns = of->running_ns / numbers->samples;
    row->running_percent = 100 * of->coverage;
    if (count_is_clock(of))
        row->value /= 1e6;
}

/* A clock is in milliseconds, whether or not it has a value. */
static const char *unit_of(const count *of)
{
    pmk_text name = {count_id(of), strcspn(count_id(of), ":")};
    if (pmk_same_name(name, "task-clock") || pmk_same_name(name, "cpu-clock"))
        return "msec";
    return of->unit != NULL ? of->unit : "";
}

static perf_row row_of_count(const stat_job *job, const record *in, size_t position)
{
    const stat_settings *settings = job->settings;
    const count *of = &in->counts[position];
    perf_row row = {.in = in,
                    .of = of,
                    .position = position,
                    .event = name_of(job, of),
                    .unit = unit_of(of),
                    .status = of->numbers.status,
                    .reason = count_reason(of)};
    if (!count_has_value(of)) {
        /* Only an event that the kernel accepted has no coverage. */
        row.absent = of->coverage == 0 ? "<not counted>" : "<not supported>";
        return row;
    }
    fill_value(&row);
    /* The columns of -x have always had a rate beside a cache's misses. */
    bool of_caches = settings->perf.layout != LAYOUT_COLUMNS || settings->perf.detail > 0;
    if (row.status < PMK_SUSPECT && !derive_ratio(&row, of_caches))
        derive_rate(&row);
    return row;
}

static perf_row row_of_metric(const record *in, size_t position)
{
    const metric *of = &in->metrics[position];
    return (perf_row){.in = in,
                      .position = in->count_count + position,
                      .metric_unit = of->name,
                      .metric = of->status != PMK_UNAVAILABLE ? of->value : NAN,
                      .status = of->status,
                      .reason = of->reason};
}

static int by_event(const void *one, const void *other)
{
    const perf_row *first = one;
    const perf_row *second = other;
    if (first->position != second->position)
        return first->position < second->position ? -1 : 1;
    return (first->in > second->in) - (first->in < second->in);
}

static int by_event_and_value(const void *one, const void *other)
{
    const perf_row *first = one;
    const perf_row *second = other;
    if (first->position == second->position && first->value != second->value)
        return first->value > second->value ? -1 : 1;
    return by_event(one, other);
}

static bool is_left_out(const stat_settings *settings, const count *of)
{
    const target_scope *scope = &settings->target.scope;
    bool all_threads = scope->split == SPLIT_BY_THREAD && scope->all_cpus;
    bool only_timed = settings->perf.no_events && settings->events.count == 0 &&
                      count_is_event(of, "duration_time");
    return only_timed || (all_threads && of->numbers.status == PMK_OK && of->numbers.value == 0);
}

perf_rows perf_rows_of(const stat_job *job, const record *results, size_t result_count)
{
    const stat_settings *settings = job->settings;
    enum scope_split split = settings->target.scope.split;
    size_t most = 1;
    for (size_t index = 0; index < result_count; index++)
        most += results[index].count_count + results[index].metric_count;
    perf_rows rows = {allocate(most, sizeof *rows.items), 0};
    for (const record *in = results; in != results + result_count; in++) {
        for (size_t index = 0; index < in->count_count; index++) {
            if (!is_left_out(settings, &in->counts[index]))
                rows.items[rows.count++] = row_of_count(job, in, index);
        }
        for (size_t index = 0; settings->metrics.count > 0 && index < in->metric_count; index++)
            rows.items[rows.count++] = row_of_metric(in, index);
    }
    if (split == SPLIT_BY_CPU || split == SPLIT_BY_THREAD)
        qsort(rows.items, rows.count, sizeof *rows.items,
              split == SPLIT_BY_CPU ? by_event : by_event_and_value);
    return rows;
}

void perf_rows_free(perf_rows *gone)
{
    for (size_t index = 0; index < gone->count; index++)
        free(gone->items[index].event);
    free(gone->items);
}

bool shows_cpu_count(enum scope_split split)
{
    return split != SPLIT_NONE && split != SPLIT_BY_CPU && split != SPLIT_BY_THREAD;
}

char *perf_row_doubt(const perf_row *row)
{
    const char *reason = reason_sentence(row->reason);
    if (row->status < PMK_SUSPECT || reason == NULL)
        return NULL;
    return format_string("%s: %s", pmk_status_name(row->status), reason);
}
