#include "results/record.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/names.h"
#include "core/ring_area.h"

const struct percentile percentiles[PERCENTILE_COUNT] = {{"p50", 50}, {"p90", 90}, {"p99", 99}};

void record_start(record *made, const char *scope, const char *name)
{
    *made = (record){.scope = copy_string(scope), .name = copy_string(name), .cpu = -1};
}

record record_copy_heading(const record *of)
{
    record made = *of;
    made.scope = copy_string(of->scope);
    made.name = copy_string(of->name);
    made.chip = copy_string(of->chip);
    made.build = copy_string(of->build);
    made.place = (record_place){0};
    made.ring_part = NULL;
    made.profile = made.trace = NULL;
    made.counts = NULL;
    made.metrics = NULL;
    made.count_count = made.metric_count = 0;
    return made;
}

void count_drop_parts(count *of)
{
    for (size_t index = 0; index < of->part_count; index++)
        free(of->parts[index].pmu);
    free(of->parts);
    of->parts = NULL;
    of->part_count = 0;
}

static void count_free(count *gone)
{
    count_drop_parts(gone);
    free(gone->watch.buckets);
    free(gone->event);
    free(gone->id);
    free(gone->pmu);
    free(gone->unit);
    count_set_reason(gone, NO_REASON);
}

void metric_free(metric *gone)
{
    for (size_t index = 0; index < gone->parameter_count; index++)
        free(gone->parameters[index].name);
    free(gone->parameters);
    free(gone->name);
    reason_keep(&gone->reason, NO_REASON);
    free(gone->formula);
}

void record_free(record *gone)
{
    for (size_t index = 0; index < gone->count_count; index++)
        count_free(&gone->counts[index]);
    for (size_t index = 0; index < gone->metric_count; index++)
        metric_free(&gone->metrics[index]);
    free(gone->counts);
    free(gone->metrics);
    free(gone->scope);
    free(gone->place.label);
    free(gone->place.cgroup);
    free(gone->name);
    free(gone->chip);
    free(gone->build);
    free(gone->profile);
    if (gone->ring_part != NULL)
        free(gone->ring_part->hex);
    free(gone->ring_part);
    free(gone->trace);
    *gone = (record){.cpu = -1};
}

count *record_add_count(record *into, const char *event, size_t length)
{
    into->counts = reallocate(into->counts, into->count_count + 1, sizeof *into->counts);
    count *added = &into->counts[into->count_count++];
    *added = (count){.has_extremes = true, .coverage = 1, .scale = 1};
    added->event = copy_text(event, length);
    return added;
}

metric *record_add_metric(record *into, const char *name)
{
    into->metrics = reallocate(into->metrics, into->metric_count + 1, sizeof *into->metrics);
    metric *added = &into->metrics[into->metric_count++];
    *added = (metric){.name = copy_string(name)};
    return added;
}

metric *record_find_metric(const record *in, pmk_text name)
{
    for (size_t index = 0; index < in->metric_count; index++) {
        if (pmk_same_name(name, in->metrics[index].name))
            return &in->metrics[index];
    }
    return NULL;
}

void metric_add_parameter(metric *into, const char *name, double value)
{
    into->parameters =
        reallocate(into->parameters, into->parameter_count + 1, sizeof *into->parameters);
    into->parameters[into->parameter_count] = (metric_parameter){copy_string(name), value};
    into->parameter_count++;
}

status_reason count_reason(const count *of)
{
    return (status_reason){of->numbers.reason, of->reason_kind, of->reason_text};
}

void count_set_reason(count *of, status_reason reason)
{
    status_reason kept = count_reason(of);
    reason_keep(&kept, reason);
    of->numbers.reason = kept.code;
    of->reason_kind = kept.kind;
    of->reason_text = kept.text;
}

void count_degrade(count *into, int status, status_reason reason)
{
    assert(status >= PMK_OK && status <= PMK_UNAVAILABLE);
    if (status <= into->numbers.status)
        return;
    count_set_reason(into, reason);
    into->numbers.status = status;
}

void count_add_part(count *into, const char *pmu, uint64_t value)
{
    for (size_t index = 0; index < into->part_count; index++) {
        if (strcmp(into->parts[index].pmu, pmu) == 0) {
            into->parts[index].value += value;
            return;
        }
    }
    into->parts = reallocate(into->parts, into->part_count + 1, sizeof *into->parts);
    into->parts[into->part_count] = (count_part){copy_string(pmu), value};
    into->part_count++;
}

static void pool_samples(count *into, const count *from)
{
    assert(count_has_value(from));
    pmk_count *sum = &into->numbers;
    const pmk_count *more = &from->numbers;
    double before = (double)sum->samples;
    double added = (double)more->samples;
    double apart = before > 0 ? (double)more->value / added - (double)sum->value / before : 0;
    into->squares += from->squares + apart * apart * before * added / (before + added);
    into->coverage = (into->coverage * before + from->coverage * added) / (before + added);
    into->has_extremes &= from->has_extremes;
    if (sum->samples == 0 || more->min < sum->min)
        sum->min = more->min;
    if (sum->samples == 0 || more->max > sum->max)
        sum->max = more->max;
    if (more->value > UINT64_MAX - sum->value || more->samples > UINT64_MAX - sum->samples) {
        count_degrade(into, PMK_UNAVAILABLE, reason_code(WHY(SUM_TOO_LARGE)));
        return;
    }
    sum->value += more->value;
    sum->samples += more->samples;
    sum->overhead = more->overhead;
}

void count_merge(count *into, const count *from)
{
    bool had_samples = into->numbers.samples > 0;
    bool has_samples = from->numbers.status != PMK_UNAVAILABLE && from->numbers.samples > 0;
    into->numbers.dropped += from->numbers.dropped;
    into->running_ns += from->running_ns;
    if (!has_samples) {
        /* The earlier samples are kept, but are suspect because these are missing. */
        if (from->numbers.status == PMK_UNAVAILABLE)
            count_degrade(into, had_samples ? PMK_SUSPECT : PMK_UNAVAILABLE, count_reason(from));
        return;
    }
    if (!had_samples && into->numbers.status == PMK_UNAVAILABLE)
        into->numbers.status = PMK_SUSPECT;
    count_degrade(into, from->numbers.status, count_reason(from));
    pool_samples(into, from);
    for (size_t index = 0; index < from->part_count; index++)
        count_add_part(into, from->parts[index].pmu, from->parts[index].value);
}

void count_add_sample(count *into, uint64_t value, int status, status_reason reason)
{
    count sample = {
        .numbers = {.value = value, .samples = 1, .min = value, .max = value, .status = status},
        .has_extremes = true,
        .coverage = 1};
    count_set_reason(&sample, reason);
    count_merge(into, &sample);
    count_set_reason(&sample, NO_REASON);
}

void record_merge(record *into, const record *from)
{
    for (size_t index = 0; index < from->count_count; index++) {
        const count *source = &from->counts[index];
        if (index == into->count_count) {
            count *added = record_add_count(into, source->event, strlen(source->event));
            added->id = copy_string(source->id);
            added->pmu = copy_string(source->pmu);
            added->unit = copy_string(source->unit);
            added->scale = source->scale;
        }
        count_merge(&into->counts[index], source);
    }
    into->elapsed_ns += from->elapsed_ns;
    into->halted_ns += from->halted_ns;
    into->has_usage |= from->has_usage;
    into->user_ns += from->user_ns;
    into->system_ns += from->system_ns;
}

static void add_field(buffer *key, const char *text)
{
    /* With its length, so that no name can pass for two fields. */
    buffer_unsigned(key, text != NULL ? strlen(text) : 0);
    buffer_put(key, ":");
    buffer_put(key, text != NULL ? text : "");
}

const char *record_key(const record *of, bool with_origin, buffer *key)
{
    buffer_cut(key, 0);
    add_field(key, of->scope);
    add_field(key, of->name);
    buffer_unsigned(key, (uint64_t)of->cpu + 1);
    if (with_origin) {
        buffer_put(key, of->emulated ? "e" : "s");
        add_field(key, of->chip);
        add_field(key, of->build);
        buffer_unsigned(key, of->thread);
        buffer_put(key, ";");
    }
    return key->text;
}

bool record_is_series(const record *of)
{
    return strcmp(of->scope, "interval") == 0 || strcmp(of->scope, "load") == 0;
}

bool record_is_task_or_interrupt(const record *of)
{
    return strcmp(of->scope, "task") == 0 || strcmp(of->scope, "interrupt") == 0;
}

bool record_is_code(const record *of)
{
    return strcmp(of->scope, "function") == 0 || strcmp(of->scope, "region") == 0 ||
           record_is_task_or_interrupt(of);
}

bool record_is_of_ring(const record *of)
{
    return strcmp(of->scope, PMK_RING_SCOPE) == 0;
}

uint64_t record_runs(const record *of)
{
    uint64_t most = 1;
    if (of->runs != 0)
        return of->runs;
    for (size_t index = 0; index < of->count_count; index++) {
        if (of->counts[index].numbers.samples > most)
            most = of->counts[index].numbers.samples;
    }
    return most;
}

bool count_has_value(const count *of)
{
    return of->numbers.status != PMK_UNAVAILABLE && of->numbers.samples > 0;
}

const char *count_id(const count *of)
{
    return of->id != NULL ? of->id : of->event;
}

bool count_is_cycles(const count *of)
{
    const char *id = count_id(of);
    return pmk_portable_index((pmk_text){id, strcspn(id, ":,")}) == 0;
}

uint64_t count_worst(const count *of)
{
    return of->peak != 0 ? of->peak : of->numbers.max;
}

double count_mean(const count *of)
{
    assert(of->numbers.samples > 0);
    return of->scale * (double)of->numbers.value / (double)of->numbers.samples;
}

double count_stddev(const count *of)
{
    if (of->numbers.samples < 2)
        return NAN;
    return of->scale * sqrt(of->squares / (double)(of->numbers.samples - 1));
}

void record_list_take(record_list *into, record *moved)
{
    into->items = reallocate(into->items, into->count + 1, sizeof *into->items);
    into->items[into->count++] = *moved;
    *moved = (record){0};
}

void record_list_free(record_list *list)
{
    for (size_t index = 0; index < list->count; index++)
        record_free(&list->items[index]);
    free(list->items);
    *list = (record_list){0};
}
