#include "results/write_csv.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/record.h"
#include "results/figures.h"
#include "results/rows.h"
#include "results/shares.h"

enum {
    COLUMNS_BEFORE_WARNING = 37,
    COLUMNS_AFTER_MAX = 15 /* from stddev to p99 */
};

void write_csv_header(buffer *to)
{
    buffer_put(to, "scope,name,cpu,time_ns,elapsed_ns,event,metric,status,value,samples,mean,min,"
                   "max,stddev,unit,scale,coverage,id,pmu,parts,overhead,dropped,worst,budget,"
                   "overruns,p50,p90,p99,parameters,reason,chip,emulated,build,clock_hz,halted_ns,"
                   "cumulative,share,warning\n");
}

void csv_text(buffer *to, const char *text)
{
    if (text == NULL || *text == '\0') {
        buffer_add(to, ",", 1);
        return;
    }
    /* A spreadsheet would run a cell that starts like a formula, quoted or not. */
    char first = text[strspn(text, " ")];
    bool like_formula = first == '=' || first == '+' || first == '-' || first == '@';
    size_t start = to->length;
    buffer_put(to, like_formula ? "'" : "");
    buffer_sanitized(to, text);
    if (strpbrk(text, "\",;") != NULL) {
        char *plain = copy_string(to->text + start);
        buffer_cut(to, start);
        buffer_put(to, "\"");
        for (const char *at = plain; *at != '\0'; at++)
            buffer_repeat(to, *at, *at == '"' ? 2 : 1);
        buffer_put(to, "\"");
        free(plain);
    }
    buffer_add(to, ",", 1);
}

void csv_real(buffer *to, double value)
{
    if (isfinite(value))
        buffer_put(to, figure_plain(value).text);
    buffer_add(to, ",", 1);
}

void csv_end_row(buffer *to)
{
    assert(to->length > 0 && to->text[to->length - 1] == ',');
    to->text[to->length - 1] = '\n';
}

void csv_whole(buffer *to, bool known, uint64_t value)
{
    if (known)
        buffer_unsigned(to, value);
    buffer_add(to, ",", 1);
}

static void unless_zero(buffer *to, uint64_t value)
{
    csv_whole(to, value != 0, value);
}

static void start_row(buffer *to, const record *of, const char *event, const char *metric_name,
                      int status)
{
    csv_text(to, of->scope);
    csv_text(to, of->name);
    csv_whole(to, of->cpu >= 0, (uint64_t)of->cpu);
    unless_zero(to, of->time_ns);
    unless_zero(to, of->elapsed_ns);
    csv_text(to, event);
    csv_text(to, metric_name);
    csv_text(to, pmk_status_name(status));
}

static void end_row(buffer *to, const record *of, const char *parameters, status_reason reason,
                    double share)
{
    csv_text(to, parameters);
    csv_text(to, reason_sentence(reason));
    csv_text(to, of->chip);
    buffer_put(to, of->emulated ? "true," : ",");
    csv_text(to, of->build);
    unless_zero(to, of->clock_hz);
    unless_zero(to, of->halted_ns);
    buffer_put(to, of->cumulative ? "true," : ",");
    csv_real(to, share);
    buffer_put(to, "\n");
}

static void write_parts(buffer *to, const count *shown)
{
    buffer parts = {0};
    for (size_t index = 0; count_has_value(shown) && index < shown->part_count; index++) {
        buffer_print(&parts, "%s%s=", index > 0 ? " " : "", shown->parts[index].pmu);
        buffer_unsigned(&parts, shown->parts[index].value);
    }
    csv_text(to, parts.text);
    buffer_free(&parts);
}

static void write_count(buffer *to, const record *of, const count *shown)
{
    const pmk_count *numbers = &shown->numbers;
    const count_watch *watch = &shown->watch;
    bool counted = count_has_value(shown);
    start_row(to, of, shown->event, NULL, numbers->status);
    csv_whole(to, numbers->status != PMK_UNAVAILABLE, numbers->value);
    csv_whole(to, numbers->status != PMK_UNAVAILABLE, numbers->samples);
    if (counted && numbers->value % numbers->samples == 0)
        csv_whole(to, true, numbers->value / numbers->samples);
    else
        csv_real(to, counted ? (double)numbers->value / (double)numbers->samples : NAN);
    csv_whole(to, counted && shown->has_extremes, numbers->min);
    csv_whole(to, counted && shown->has_extremes, numbers->max);
    csv_real(to, counted ? count_stddev(shown) / shown->scale : NAN);
    csv_text(to, shown->unit);
    csv_real(to, shown->scale != 1 ? shown->scale : NAN);
    csv_real(to, counted && shown->coverage < 1 ? shown->coverage : NAN);
    csv_text(to, shown->id);
    csv_text(to, shown->pmu);
    write_parts(to, shown);
    unless_zero(to, numbers->overhead);
    unless_zero(to, numbers->dropped);
    csv_whole(to, counted && watch->has_worst, watch->worst);
    unless_zero(to, watch->budget);
    csv_whole(to, counted && watch->budget != 0, watch->overruns);
    for (size_t index = 0; index < PERCENTILE_COUNT; index++)
        csv_whole(to, counted && watch->has_percentiles, watch->percentiles[index]);
    end_row(to, of, NULL, count_reason(shown), 100 * count_share(shown));
}

void write_csv_record(const record *shown, buffer *to)
{
    for (size_t index = 0; index < shown->count_count; index++)
        write_count(to, shown, &shown->counts[index]);
    for (size_t index = 0; index < shown->metric_count; index++) {
        const metric *each = &shown->metrics[index];
        char *parameters = metric_parameters(each);
        start_row(to, shown, NULL, each->name, each->status);
        csv_real(to, each->status != PMK_UNAVAILABLE ? each->value : NAN);
        buffer_repeat(to, ',', 4 + COLUMNS_AFTER_MAX);
        end_row(to, shown, parameters, each->reason, NAN);
        free(parameters);
    }
    if (shown->has_load) {
        start_row(to, shown, NULL, "load", PMK_OK);
        csv_real(to, shown->load.last);
        csv_text(to, NULL);
        csv_real(to, shown->load.mean);
        csv_real(to, shown->load.min);
        csv_real(to, shown->load.max);
        buffer_repeat(to, ',', COLUMNS_AFTER_MAX);
        end_row(to, shown, NULL, NO_REASON, NAN);
    }
}

void write_csv_warning(const char *text, buffer *to)
{
    buffer_put(to, "warning");
    buffer_repeat(to, ',', COLUMNS_BEFORE_WARNING);
    csv_text(to, text);
    csv_end_row(to);
}
