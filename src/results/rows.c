#include "results/rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/record.h"
#include "results/rates.h"
#include "results/shares.h"

void rows_start(table *made, bool repeats)
{
#define COLUMNS(mean)                                                                              \
    {                                                                                              \
        {"name", false}, {"build", false}, {"event", false}, {mean, true}, {"unit", false},        \
            {"time", true}, {"lowest", true}, {"highest", true}, {"spread", true},                 \
            {"worst pass", true}, {"samples", true}, {"share", true}, {"status", false},           \
            {"notes", false},                                                                      \
    }
    static const table_column columns[2][ROW_COLUMNS] = {COLUMNS("count"), COLUMNS("mean")};
#undef COLUMNS
    table_start(made, columns[repeats], ROW_COLUMNS);
}

bool record_has_repeats(const record *shown)
{
    for (size_t index = 0; index < shown->count_count; index++) {
        if (shown->counts[index].numbers.samples > 1)
            return true;
    }
    return shown->has_load;
}

static buffer *next_item(buffer *list)
{
    buffer_put(list, list->length > 0 ? ", " : "");
    return list;
}

/* For items whose numbers hold commas. */
static buffer *next_remark(buffer *list)
{
    buffer_put(list, list->length > 0 ? "; " : "");
    return list;
}

static void start_row(table *to, const char *name, const char *event)
{
    table_add_row(to);
    table_set(to, ROW_NAME, name);
    table_set(to, ROW_EVENT, event);
}

static void set_status(table *in, int status, status_reason reason, footnotes *notes)
{
    if (reason.code != 0)
        table_print(in, ROW_STATUS, "%s [%zu]", pmk_status_name(status),
                    footnote_number(notes, reason_sentence(reason)));
    else if (status != PMK_OK)
        table_set(in, ROW_STATUS, pmk_status_name(status));
}

static void set_remarks(table *in, const record *of, const count *shown)
{
    static const char *const rate_units[] = {
        [RATE_CPUS] = "CPUs used", [RATE_GIGAHERTZ] = "GHz", [RATE_PER_SECOND] = "per CPU second"};
    double rate;
    enum rate_kind kind = count_rate(of, shown, &rate);
    const count_watch *watch = &shown->watch;
    buffer remarks = {0};
    if (kind != RATE_NONE)
        buffer_print(&remarks, "%s %s", figure_real(rate).text, rate_units[kind]);
    if (shown->id != NULL && !pmk_same_name(pmk_text_of(shown->id), shown->event))
        buffer_print(next_remark(&remarks), "as %s", shown->id);
    if (count_has_value(shown) && shown->coverage < 1)
        buffer_print(next_remark(&remarks), "counted %s%% of the time",
                     figure_fixed(fmin(shown->coverage * 100, 99.9), 1).text);
    if (shown->numbers.dropped > 0)
        buffer_print(next_remark(&remarks), "%s dropped",
                     figure_whole(shown->numbers.dropped).text);
    for (size_t index = 0; watch->has_percentiles && index < PERCENTILE_COUNT; index++)
        buffer_print(next_remark(&remarks), "%s %s", percentiles[index].key,
                     figure_scaled(shown, watch->percentiles[index]).text);
    if (watch->budget > 0)
        buffer_print(next_remark(&remarks), "%s over the budget of %s",
                     figure_whole(watch->overruns).text, figure_scaled(shown, watch->budget).text);
    table_set(in, ROW_NOTES, remarks.text);
    buffer_free(&remarks);
}

figure figure_share(const count *of)
{
    static const char *const marks[] = {"", "~", "?", ""};
    figure made = {""};
    if (!isnan(count_share(of)))
        snprintf(made.text, sizeof made.text, "%s%.40s%%", marks[of->whole_status],
                 figure_fixed(100 * count_share(of), 1).text);
    return made;
}

static void set_numbers(table *in, const record *of, const count *shown)
{
    const pmk_count *numbers = &shown->numbers;
    double mean = count_mean(shown);
    table_set(in, ROW_MEAN, figure_mean(shown).text);
    table_set(in, ROW_UNIT, shown->unit);
    table_set(in, ROW_SHARE, figure_share(shown).text);
    if (of->clock_hz > 0 && count_is_cycles(shown))
        table_print(in, ROW_TIME, "%s%s us", of->clock_hz_assumed ? "at least " : "",
                    figure_real(mean * 1e6 / (double)of->clock_hz).text);
    else if (shown->unit != NULL && strcmp(shown->unit, "ns") == 0)
        table_set(in, ROW_TIME, figure_time(mean).text);
    if (numbers->samples > 1 && shown->has_extremes) {
        table_set(in, ROW_LOWEST, figure_scaled(shown, numbers->min).text);
        table_set(in, ROW_HIGHEST, figure_scaled(shown, numbers->max).text);
    }
    if (!isnan(count_stddev(shown)) && mean > 0)
        table_print(in, ROW_SPREAD, "%s%%", figure_fixed(100 * count_stddev(shown) / mean, 1).text);
    if (shown->watch.has_worst)
        table_set(in, ROW_WORST, figure_scaled(shown, shown->watch.worst).text);
    if (record_has_repeats(of) || record_is_code(of))
        table_set(in, ROW_SAMPLES, figure_whole(numbers->samples).text);
}

static void add_count(table *to, const record *of, const count *shown, const char *name,
                      footnotes *notes)
{
    start_row(to, name, shown->event);
    set_status(to, shown->numbers.status, count_reason(shown), notes);
    set_remarks(to, of, shown);
    if (!count_has_value(shown)) {
        table_set(to, ROW_MEAN, "-");
        if (shown->numbers.status != PMK_UNAVAILABLE)
            table_set(to, ROW_SAMPLES, "0");
        return;
    }
    set_numbers(to, of, shown);
    for (size_t index = 0; index < shown->part_count; index++) {
        count part = {.numbers = shown->numbers, .scale = shown->scale};
        part.numbers.value = shown->parts[index].value;
        start_row(to, name, NULL);
        table_print(to, ROW_EVENT, "  %s%s%s", name != NULL ? shown->event : "",
                    name != NULL ? " on " : "", shown->parts[index].pmu);
        table_set(to, ROW_MEAN, figure_mean(&part).text);
        table_set(to, ROW_UNIT, shown->unit);
        set_status(to, shown->numbers.status, count_reason(shown), notes);
    }
}

static void add_load(table *to, const record *shown, const char *name)
{
    start_row(to, name, "load");
    table_set(to, ROW_MEAN, figure_fixed(shown->load.mean, 1).text);
    table_set(to, ROW_UNIT, "%");
    table_set(to, ROW_LOWEST, figure_fixed(shown->load.min, 1).text);
    table_set(to, ROW_HIGHEST, figure_fixed(shown->load.max, 1).text);
    table_print(to, ROW_NOTES, "last second %s%%", figure_fixed(shown->load.last, 1).text);
}

void rows_add_record(table *to, const record *shown, const char *name, footnotes *notes)
{
    for (size_t index = 0; index < shown->count_count; index++)
        add_count(to, shown, &shown->counts[index], name, notes);
    if (name == NULL && shown->count_count > 0 && shown->metric_count > 0)
        table_add_row(to);
    for (size_t index = 0; index < shown->metric_count; index++) {
        const metric *each = &shown->metrics[index];
        char *parameters = metric_parameters(each);
        start_row(to, name, each->name);
        table_set(to, ROW_MEAN,
                  each->status == PMK_UNAVAILABLE ? "-" : figure_real(each->value).text);
        set_status(to, each->status, each->reason, notes);
        table_set(to, ROW_NOTES, parameters);
        free(parameters);
    }
    if (shown->has_load)
        add_load(to, shown, name);
}

char *record_label(const record *shown)
{
    const char *name = shown->name != NULL && *shown->name != '\0' ? shown->name : shown->scope;
    return shown->cpu < 0 ? copy_string(name)
                          : format_string("%s (cpu %lld)", name, (long long)shown->cpu);
}

char *record_full_label(const record *shown)
{
    char *name = record_label(shown);
    if (shown->name == NULL || *shown->name == '\0' || strcmp(shown->name, shown->scope) == 0)
        return name;
    char *full = format_string("%s %s", shown->scope, name);
    free(name);
    return full;
}

const char *record_build(const record *shown)
{
    return shown->build != NULL ? shown->build : "(not labelled)";
}

char *record_origin(const record *shown)
{
    buffer list = {0};
    if (shown->chip != NULL)
        buffer_put(&list, shown->chip);
    if (shown->emulated)
        buffer_put(next_item(&list), "emulated");
    if (shown->clock_hz > 0)
        buffer_print(next_item(&list), "%s%s MHz", shown->clock_hz_assumed ? "at most " : "",
                     figure_plain((double)shown->clock_hz / 1e6).text);
    if (shown->build != NULL)
        buffer_print(next_item(&list), "build %s", shown->build);
    return buffer_take(&list);
}

char *record_times(const record *shown)
{
    uint64_t runs = record_is_code(shown) ? 1 : record_runs(shown);
    buffer list = {0};
    if (shown->elapsed_ns > 0)
        buffer_print(&list, "%s elapsed",
                     figure_time((double)shown->elapsed_ns / (double)runs).text);
    if (shown->has_usage)
        buffer_print(next_item(&list), "%s user, %s system",
                     figure_time((double)shown->user_ns / (double)runs).text,
                     figure_time((double)shown->system_ns / (double)runs).text);
    if (shown->halted_ns > 0)
        buffer_print(next_item(&list), "%s halted for reading",
                     figure_time((double)shown->halted_ns / (double)runs).text);
    if (list.length > 0 && runs > 1)
        buffer_print(&list, " (mean of %s)", figure_whole(runs).text);
    return buffer_take(&list);
}

char *metric_parameters(const metric *shown)
{
    buffer list = {0};
    for (size_t index = 0; index < shown->parameter_count; index++)
        buffer_print(next_item(&list), "%s = %s", shown->parameters[index].name,
                     figure_plain(shown->parameters[index].value).text);
    return buffer_take(&list);
}
