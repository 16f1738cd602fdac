/* A set's results as records. */
#include "core/report.h"
#include "core/watch.h"

static void write_histogram(pmk_writer *writer, const pmk_watch_state *watch)
{
    pmk_json_open(writer, "histogram", '[');
    for (unsigned bucket = 0; bucket < PMK_BUCKETS; bucket++) {
        uintptr_t lock = pmk_lock();
        uint64_t passes = pmk_bucket_passes(watch, bucket);
        uint64_t limit = pmk_bucket_limit(watch, bucket);
        pmk_unlock(lock);
        if (passes != 0) {
            pmk_json_open(writer, NULL, '[');
            pmk_json_unsigned(writer, NULL, limit);
            pmk_json_unsigned(writer, NULL, passes);
            pmk_json_close(writer, ']');
        }
    }
    pmk_json_close(writer, ']');
}

static void write_watch(pmk_writer *writer, pmk_region *region, size_t event)
{
    static const char keys[][4] = {"p50", "p90", "p99"};
    static const uint16_t per_mille[] = {500, 900, 990};
    const pmk_watch_state *watch = pmk_watch_of(region);
    const pmk_watch_options *options = &watch->watcher.options;
    pmk_json_unsigned(writer, "worst", pmk_watch_figure(&watch->worst[event]));
    if (event != options->event)
        return;
    if (options->budget != 0) {
        pmk_json_unsigned(writer, "budget", options->budget);
        pmk_json_unsigned(writer, "overruns", pmk_watch_figure(&watch->overruns));
    }
    for (size_t index = 0; index < PMK_LENGTH(keys); index++)
        pmk_json_unsigned(writer, keys[index], pmk_watch_percentile(watch, per_mille[index]));
    write_histogram(writer, watch);
}

static void write_count(pmk_writer *writer, pmk_set *set, pmk_region *account, size_t event)
{
    const pmk_slot *slot = &set->slots[event];
    char id[PMK_REPORT_ID_SIZE];
    pmk_text label = pmk_report_label(slot, id);
    pmk_count count;
    pmk_report_count(set, account, event, &count);
    pmk_json_open(writer, NULL, '{');
    pmk_json_text(writer, "event", label);
    if (id[0] != '\0' && !pmk_same_name(label, id))
        pmk_json_string(writer, "id", id);
    pmk_json_string(writer, "pmu", slot->unit->name);
#if PMK_HOSTED
    if (slot->unit->kind != NULL && slot->unit->kind->write_unit != NULL)
        slot->unit->kind->write_unit(slot, writer);
#endif
    pmk_record_count(writer, &count, count.reason != 0 ? pmk_strerror(count.reason) : NULL,
                     account != NULL && account->kind != PMK_ACCOUNT_TASK);
    if (account != NULL && account->watcher != NULL && count.status != PMK_UNAVAILABLE)
        write_watch(writer, account, event);
    pmk_json_close(writer, '}');
}

void pmk_report_origin(pmk_writer *writer, const pmk_context *context)
{
    const pmk_config *config = &context->config;
    if (context->chip != NULL) {
        /* A build spells the chip as a C name. */
        pmk_json_literal(writer, "chip", "\"");
        for (const char *at = context->chip; *at != '\0'; at++)
            pmk_write_char(writer, pmk_name_letter(*at));
        pmk_write_char(writer, '"');
    }
    if (config->cpu != NULL)
        pmk_json_unsigned(writer, "cpu", context->cpu);
    if (config->emulated != 0)
        pmk_json_literal(writer, "emulated", "true");
    if (config->cycles_hz != 0)
        pmk_json_unsigned(writer, "clock_hz", config->cycles_hz);
    pmk_json_string(writer, "build", config->build);
}

/* Cumulative records of one name replace each other, so each thread's need names of their own. */
static void begin_record(pmk_writer *writer, const pmk_set *set, const char *scope,
                         const char *name)
{
#if PMK_HOSTED
    if (set->context->thread != 0) {
        pmk_record_begin(writer, scope, NULL);
        pmk_json_literal(writer, "name", "\"");
        pmk_json_escape(writer, pmk_text_of(name));
        pmk_write_string(writer, " (thread ");
        pmk_write_digits(writer, set->context->thread, 10);
        pmk_write_string(writer, ")\"");
        return;
    }
#else
    (void)set;
#endif
    pmk_record_begin(writer, scope, name);
}

static void write_record(pmk_writer *writer, pmk_set *set, pmk_region *account, const char *scope,
                         const char *name)
{
    begin_record(writer, set, scope, name);
    pmk_report_origin(writer, set->context);
    pmk_json_literal(writer, "cumulative", "true");
    pmk_json_open(writer, "counts", '[');
    for (size_t event = 0; event < set->count; event++)
        write_count(writer, set, account, event);
    pmk_json_close(writer, ']');
    pmk_record_end(writer);
}

int pmk_report_records(pmk_set *set, pmk_write write, void *user)
{
    return pmk_report_parts(set, write, user, write_record, true);
}
