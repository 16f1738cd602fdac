/* The load's part of a report. */
#include "core/load.h"
#include "core/report.h"

#if !PMK_LEAN

#define NS_PER_SECOND 1000000000U

/* A record's check value needs the shortest form, with no zeros at the end. */
static void write_percent(pmk_writer *writer, unsigned load, bool shortest)
{
    static const uint8_t weights[] = {100, 10, 1};
    uint64_t rest = load;
    for (size_t place = 0; place < sizeof weights; place++) {
        pmk_write_string(writer, place == 1 ? "." : "");
        pmk_write_digits(writer, pmk_divide(rest, weights[place], &rest), 10);
        if (shortest && rest == 0)
            break;
    }
}

static void write_figures(pmk_writer *writer, const pmk_load_stats *stats, bool records)
{
    static const char names[][5] = {"last", "mean", "min", "max"};
    const unsigned figures[] = {stats->last, stats->mean, stats->min, stats->max};
    for (size_t index = 0; index < PMK_LENGTH(names); index++) {
        if (records) {
            pmk_json_key(writer, names[index]);
        } else {
            pmk_write_string(writer, index == 0 ? "" : ", ");
            pmk_write_string(writer, names[index]);
            pmk_write_char(writer, ' ');
        }
        write_percent(writer, figures[index], records);
        pmk_write_string(writer, records ? "" : "%");
    }
}

static void write_line(pmk_writer *writer, const pmk_load_stats *stats)
{
    pmk_write_string(writer, "load: ");
    if (stats->status != PMK_UNAVAILABLE) {
        write_figures(writer, stats, false);
        pmk_write_string(writer, stats->status != PMK_OK ? "; " : "");
    }
    if (stats->status != PMK_OK) {
        pmk_write_string(writer, pmk_status_name(stats->status));
        pmk_write_string(writer, ": ");
        pmk_write_string(writer, pmk_sentence_of(stats->reason));
    }
    pmk_write_char(writer, '\n');
}

/* The figures have no status of their own, so the busy time carries it. */
void pmk_load_write_record(pmk_writer *writer, const pmk_load_stats *stats, const char *chip,
                           const pmk_config *config, unsigned cpu_plus_one)
{
    uint64_t elapsed = pmk_rescale(stats->elapsed_ticks, config->clock_hz, NS_PER_SECOND, false);
    pmk_count busy;
    busy.value = pmk_rescale(stats->busy_ticks, config->clock_hz, NS_PER_SECOND, false);
    busy.samples = 1;
    busy.overhead = busy.dropped = 0;
    busy.status = stats->status;

    pmk_record_begin(writer, "load", NULL);
    pmk_json_unsigned(writer, "time_ns", elapsed);
    pmk_json_unsigned(writer, "elapsed_ns", elapsed);
    pmk_report_chip(writer, chip);
    if (cpu_plus_one != 0)
        pmk_json_unsigned(writer, "cpu", cpu_plus_one - 1);
    if (config->emulated != 0)
        pmk_json_literal(writer, "emulated", "true");
    pmk_json_string(writer, "build", config->build);
    pmk_json_literal(writer, "cumulative", "true");
    if (stats->status != PMK_UNAVAILABLE) {
        pmk_json_open(writer, "load", '{');
        write_figures(writer, stats, true);
        pmk_json_close(writer, '}');
    }
    pmk_json_open(writer, "counts", '[');
    pmk_json_open(writer, NULL, '{');
    pmk_json_string(writer, "event", "busy-time");
    pmk_json_string(writer, "unit", "ns");
    pmk_record_count(writer, &busy, stats->reason != 0 ? pmk_sentence_of(stats->reason) : NULL,
                     false);
    pmk_json_close(writer, '}');
    pmk_json_close(writer, ']');
    pmk_record_end_checked(writer);
}

static unsigned cpu_plus_one_of(const pmk_load *load)
{
    if (load->options.source >= PMK_LOAD_CPU(0))
        return load->options.source - PMK_LOAD_CPU(0) + 1;
    return load->follower.on_interrupt != NULL ? pmk_cpu_plus_one(load->context) : 0;
}

void pmk_load_report(pmk_follower *self, pmk_writer *writer, bool records)
{
    pmk_load *load = (pmk_load *)self;
    pmk_load_stats stats;
    if (pmk_load_read(load, &stats) != 0)
        return;
    if (records)
        pmk_load_write_record(writer, &stats, load->context->chip, &load->context->config,
                              cpu_plus_one_of(load));
    else
        write_line(writer, &stats);
}

#endif

/* Here, so that an image has the code above only if it also writes reports: see load.c. */
int pmk_report_end(pmk_reporter *reporter, bool records)
{
#if PMK_LEAN
    (void)records;
#else
    for (pmk_follower *each = reporter->set->context->followers; each != NULL; each = each->next) {
        if (each->report != NULL)
            each->report(each, &reporter->writer, records);
    }
#endif
    return reporter->writer.failed ? PMK_E_WRITE : 0;
}
