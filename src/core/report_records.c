/* A set's results as records. */
#include "core/names.h"
#include "core/report.h"
#include "core/watch.h"

static PMK_NOINLINE void write_watch(pmk_reporter *reporter, size_t event)
{
    static const char keys[][9] = {"worst", "budget", "overruns", "p50", "p90", "p99"};
    pmk_writer *writer = &reporter->writer;
    const pmk_region *region = reporter->account;
    const char *opening = ",\"histogram\":[[";
    const char *closing = "";
    unsigned position = 0;
    unsigned figure;
    uint64_t *value = &reporter->count.value;
    while ((figure = region->has.watcher->next_figure(region, event, &position, value)) != 0) {
        if (figure == PMK_FIGURE_BUCKET_LIMIT) {
            pmk_write_string(writer, opening);
            opening = "],[";
            closing = "]]";
        } else {
            pmk_json_key(writer, figure < PMK_FIGURE_BUCKET_LIMIT ? keys[figure - 1] : NULL);
        }
        pmk_write_digits(writer, *value, 10);
    }
    pmk_write_string(writer, closing);
}

#if PMK_LEAN

static void write_names(pmk_reporter *reporter, size_t event)
{
    pmk_write_string(&reporter->writer, event == 0 ? "{\"event\":\"" : ",{\"event\":\"");
    pmk_report_label(&reporter->writer, reporter->set, event);
    pmk_write_string(&reporter->writer, "\"");
}

static void write_origin(pmk_writer *writer, const pmk_set *set)
{
    if (pmk_bound_is_emulated(&set->bound))
        pmk_write_string(writer, ",\"emulated\":true");
}

#else

static int write_escaped(void *writer, const char *bytes, size_t length)
{
    pmk_text text = {bytes, length};
    pmk_json_escape(writer, text);
    return 0;
}

/* Fails unless the text, read as a name, goes on as `expected` does. */
static int expect(void *expected, const char *bytes, size_t length)
{
    pmk_text *rest = expected;
    pmk_text front = {rest->at, length};
    pmk_text text = {bytes, length};
    if (length > rest->length || !pmk_same_text(front, text))
        return 1;
    rest->at += length;
    rest->length -= length;
    return 0;
}

/* The id passes through writers of its own, as a buffer for it would take too much stack. */
static PMK_NOINLINE void write_names(pmk_reporter *reporter, size_t event)
{
    const pmk_slot *slot = &reporter->set->slots[event];
    pmk_writer *writer = &reporter->writer;
    pmk_text label = pmk_slot_label(slot);
    pmk_writer inner;
    pmk_json_open(writer, NULL, '{');
    inner.failed = true;
    if (slot->label != NULL) {
        pmk_json_text(writer, "event", label);
        pmk_writer_start(&inner, expect, &label);
        pmk_write_event_id(&inner, slot);
    }
    if (inner.failed || label.length != 0) {
        pmk_json_literal(writer, slot->label != NULL ? "id" : "event", "\"");
        pmk_writer_start(&inner, write_escaped, writer);
        pmk_write_event_id(&inner, slot);
        pmk_write_char(writer, '"');
    }
    pmk_json_string(writer, "pmu", slot->unit->name);
#if PMK_HOSTED
    if (slot->unit->kind != NULL && slot->unit->kind->write_unit != NULL)
        slot->unit->kind->write_unit(slot, writer);
    if (pmk_slot_note(slot) != NULL)
        pmk_json_string(writer, "note", pmk_slot_note(slot));
#endif
}

/* The keys that say where a record was taken. */
static void write_origin(pmk_writer *writer, const pmk_set *set)
{
    const pmk_context *context = set->context;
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

#endif

/* A thread's number keeps its records from replacing another's. It depends on which thread came
 * first, so it is no part of the name. */
static void begin_record(pmk_writer *writer, const pmk_set *set, const pmk_region *account)
{
    const char *scope = account != NULL ? pmk_scope_of(account) : "duration";
    const char *name = account != NULL ? account->name : "total";
#if PMK_HOSTED
    if (set->context->thread != 0) {
        pmk_record_begin(writer, scope, NULL);
        pmk_json_literal(writer, "name", "\"");
        pmk_json_escape(writer, pmk_text_of(name));
        pmk_write_string(writer, " (threads)\"");
        pmk_json_unsigned(writer, "thread", set->context->thread);
        return;
    }
#else
    (void)set;
#endif
    pmk_record_begin(writer, scope, name);
}

static void write_record(pmk_reporter *reporter)
{
    pmk_writer *writer = &reporter->writer;
    const pmk_region *account = reporter->account;
    const pmk_count *count = &reporter->count;
    begin_record(writer, reporter->set, account);
    write_origin(writer, reporter->set);
    pmk_write_string(writer, ",\"cumulative\":true,\"sequence\":");
    pmk_write_digits(writer, reporter->set->sequence, 10);
    pmk_write_string(writer, ",\"counts\":[");
    writer->fresh = !PMK_LEAN;
    for (size_t event = 0; event < reporter->set->count; event++) {
        pmk_report_count(reporter, event);
        write_names(reporter, event);
        pmk_record_count(writer, count, count->reason != 0 ? pmk_strerror(count->reason) : NULL,
                         account != NULL && account->kind != PMK_ACCOUNT_TASK);
        if (pmk_is_watched(account) && count->status != PMK_UNAVAILABLE)
            write_watch(reporter, event);
        pmk_write_string(writer, "}");
    }
    pmk_write_string(writer, "]");
    pmk_record_end_checked(writer);
}

int pmk_report_records(pmk_set *set, pmk_write write, void *user)
{
    pmk_reporter reporter;
    int error = pmk_report_begin(&reporter, set, write, user);
    if (error != 0)
        return error;
    set->sequence++;
    do {
        write_record(&reporter);
        reporter.account = reporter.account != NULL ? reporter.account->next : set->accounts;
    } while (reporter.account != NULL && pmk_is_reported(reporter.account));
    return pmk_report_end(&reporter, true);
}
