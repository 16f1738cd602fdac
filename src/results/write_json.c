#include "results/write_json.h"

#include <math.h>

#include "results/figures.h"
#include "util/unicode.h"

/* JSON allows the controls above ASCII as they are, but a terminal would obey them. */
static int write_escaping(void *user, const char *bytes, size_t length)
{
    size_t plain = 0;
    for (size_t at = 0; at < length; at++) {
        pmk_text character = {bytes + at, length - at};
        if ((unsigned char)bytes[at] < 0xC2 ||
            (character.length = pmk_utf8_length(character)) == 0 ||
            !is_control(code_point(character)))
            continue;
        buffer_add(user, bytes + plain, at - plain);
        buffer_print(user, "\\u%04x", (unsigned)code_point(character));
        plain = at + character.length;
    }
    return buffer_write(user, bytes + plain, length - plain);
}

void json_start(pmk_writer *writer, buffer *to)
{
    pmk_writer_start(writer, write_escaping, to);
}

void json_real(pmk_writer *writer, const char *key, double value)
{
    if (isfinite(value))
        pmk_json_literal(writer, key, figure_plain(value).text);
}

static void write_unless_zero(pmk_writer *writer, const char *key, uint64_t value)
{
    if (value != 0)
        pmk_json_unsigned(writer, key, value);
}

static void write_watch(pmk_writer *writer, const count_watch *watch)
{
    if (watch->has_worst)
        pmk_json_unsigned(writer, "worst", watch->worst);
    if (watch->budget != 0) {
        pmk_json_unsigned(writer, "budget", watch->budget);
        pmk_json_unsigned(writer, "overruns", watch->overruns);
    }
    for (size_t index = 0; watch->has_percentiles && index < PERCENTILE_COUNT; index++)
        pmk_json_unsigned(writer, percentiles[index].key, watch->percentiles[index]);
    if (watch->bucket_count == 0)
        return;
    pmk_json_open(writer, "histogram", '[');
    for (size_t index = 0; index < watch->bucket_count; index++) {
        pmk_json_open(writer, NULL, '[');
        pmk_json_unsigned(writer, NULL, watch->buckets[index].highest);
        pmk_json_unsigned(writer, NULL, watch->buckets[index].passes);
        pmk_json_close(writer, ']');
    }
    pmk_json_close(writer, ']');
}

static void write_parts(pmk_writer *writer, const count *shown)
{
    pmk_json_open(writer, "parts", '[');
    for (size_t index = 0; index < shown->part_count; index++) {
        pmk_json_open(writer, NULL, '{');
        pmk_json_string(writer, "pmu", shown->parts[index].pmu);
        pmk_json_unsigned(writer, "value", shown->parts[index].value);
        pmk_json_close(writer, '}');
    }
    pmk_json_close(writer, ']');
}

static void write_count(pmk_writer *writer, const record *of, const count *shown)
{
    bool spread = count_has_value(shown) && shown->has_extremes &&
                  (shown->numbers.samples > 1 || record_is_code(of));
    pmk_json_open(writer, NULL, '{');
    pmk_json_string(writer, "event", shown->event);
    pmk_json_string(writer, "id", shown->id);
    pmk_json_string(writer, "pmu", shown->pmu);
    pmk_record_count(writer, &shown->numbers, reason_sentence(count_reason(shown)), spread);
    pmk_json_string(writer, "unit", shown->unit);
    if (shown->scale != 1)
        json_real(writer, "scale", shown->scale);
    if (count_has_value(shown)) {
        double stddev = count_stddev(shown) / shown->scale;
        if (stddev <= HIGHEST_STDDEV) /* pooling impossible records can give more */
            json_real(writer, "stddev", stddev);
        if (shown->coverage < 1)
            json_real(writer, "coverage", shown->coverage);
        if (shown->elapsed_ns != of->elapsed_ns)
            write_unless_zero(writer, "elapsed_ns", shown->elapsed_ns);
        if (shown->part_count > 0)
            write_parts(writer, shown);
        write_watch(writer, &shown->watch);
    }
    pmk_json_close(writer, '}');
}

static void write_metric(pmk_writer *writer, const metric *shown)
{
    pmk_json_open(writer, NULL, '{');
    pmk_json_string(writer, "name", shown->name);
    pmk_json_string(writer, "status", pmk_status_name(shown->status));
    if (shown->status == PMK_UNAVAILABLE)
        pmk_json_literal(writer, "value", "null");
    else
        json_real(writer, "value", shown->value);
    pmk_json_string(writer, "reason", reason_sentence(shown->reason));
    pmk_json_string(writer, "formula", shown->formula);
    if (shown->parameter_count > 0) {
        pmk_json_open(writer, "parameters", '[');
        for (size_t index = 0; index < shown->parameter_count; index++) {
            pmk_json_open(writer, NULL, '{');
            pmk_json_string(writer, "name", shown->parameters[index].name);
            json_real(writer, "value", shown->parameters[index].value);
            pmk_json_close(writer, '}');
        }
        pmk_json_close(writer, ']');
    }
    pmk_json_close(writer, '}');
}

void write_json_record(const record *shown, buffer *to)
{
    pmk_writer writer;
    json_start(&writer, to);
    pmk_record_begin(&writer, shown->scope, shown->name);
    pmk_json_string(&writer, "chip", shown->chip);
    if (shown->cpu >= 0)
        pmk_json_unsigned(&writer, "cpu", (uint64_t)shown->cpu);
    if (shown->emulated)
        pmk_json_literal(&writer, "emulated", "true");
    pmk_json_string(&writer, "build", shown->build);
    if (shown->cumulative)
        pmk_json_literal(&writer, "cumulative", "true");
    write_unless_zero(&writer, "sequence", shown->sequence);
    write_unless_zero(&writer, "thread", shown->thread);
    write_unless_zero(&writer, "restarts", shown->restarts);
    write_unless_zero(&writer, "time_ns", shown->time_ns);
    write_unless_zero(&writer, "elapsed_ns", shown->elapsed_ns);
    write_unless_zero(&writer, "runs", shown->runs);
    write_unless_zero(&writer, "halted_ns", shown->halted_ns);
    if (shown->exit.is_known)
        pmk_json_unsigned(&writer, "exit_status", shown->exit.value);
    write_unless_zero(&writer, "clock_hz", shown->clock_hz);
    if (shown->clock_hz_assumed)
        pmk_json_literal(&writer, "clock_hz_assumed", "true");
    if (shown->has_load) {
        pmk_json_open(&writer, "load", '{');
        json_real(&writer, "last", shown->load.last);
        json_real(&writer, "mean", shown->load.mean);
        json_real(&writer, "min", shown->load.min);
        json_real(&writer, "max", shown->load.max);
        pmk_json_close(&writer, '}');
    }
    if (shown->count_count > 0 || !shown->has_load) {
        pmk_json_open(&writer, "counts", '[');
        for (size_t index = 0; index < shown->count_count; index++)
            write_count(&writer, shown, &shown->counts[index]);
        pmk_json_close(&writer, ']');
    }
    if (shown->metric_count > 0) {
        pmk_json_open(&writer, "metrics", '[');
        for (size_t index = 0; index < shown->metric_count; index++)
            write_metric(&writer, &shown->metrics[index]);
        pmk_json_close(&writer, ']');
    }
    if (shown->profile != NULL)
        pmk_json_literal(&writer, "profile", shown->profile);
    if (shown->trace != NULL)
        pmk_json_literal(&writer, "trace", shown->trace);
    pmk_record_end(&writer);
}

void write_json_warning(const char *text, bool hides_results, buffer *to)
{
    pmk_writer writer;
    json_start(&writer, to);
    pmk_json_open(&writer, NULL, '{');
    pmk_json_string(&writer, "warning", text);
    if (hides_results)
        pmk_json_literal(&writer, "pmukit_damage", "true");
    pmk_json_close(&writer, '}');
    buffer_put(to, "\n");
}
