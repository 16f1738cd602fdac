/* A set's results as records. */
#include "core/names.h"
#include "core/report.h"
#include "core/watch.h"

static void write_watch(pmk_reporter *reporter, size_t event)
{
    const pmk_watcher *watcher = reporter->account->has.watcher;
    unsigned position = 0;
    unsigned figure;
    do {
        figure =
            watcher->next_figure(reporter->account, event, &position, &reporter->at.count.value);
        pmk_write_string(&reporter->writer, pmk_nth_string(watcher->lead_ins, figure));
        if (figure > PMK_FIGURE_END_OF_BUCKETS)
            pmk_write_digits(&reporter->writer, reporter->at.count.value, 10);
    } while (figure > PMK_FIGURE_END_OF_BUCKETS);
}

#if PMK_LEAN

static void write_names(pmk_reporter *reporter, size_t event)
{
    pmk_write_string(&reporter->writer, &",{\"event\":\""[event == 0]);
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
    for (; length > 0; length--, rest->length--) {
        if (rest->length == 0 || pmk_name_letter(*rest->at++) != pmk_name_letter(*bytes++))
            return 1;
    }
    return 0;
}

/* The id passes through writers of its own, as a buffer for it would take too much stack. */
static PMK_NOINLINE void write_names(pmk_reporter *reporter, size_t event)
{
    const pmk_slot *slot = &reporter->set->slots[event];
    pmk_writer *writer = &reporter->writer;
    pmk_writer *inner = &reporter->at.inner.writer;
    pmk_text *rest = &reporter->at.inner.rest;
    bool has_id = true;
    pmk_write_string(writer, &",{\"event\":\""[event == 0]);
    if (slot->label != NULL) {
        *rest = pmk_slot_label(slot);
        pmk_json_escape(writer, *rest);
        pmk_writer_start(inner, expect, rest);
        pmk_write_event_id(inner, slot);
        has_id = inner->failed || rest->length != 0;
        if (has_id)
            pmk_write_string(writer, "\",\"id\":\"");
    }
    /* On the core's own unit it is all from our tables, and needs no escaping. */
    pmk_writer_start(inner, write_escaped, writer);
    if (has_id)
        pmk_write_event_id(PMK_HOSTED || slot->unit != slot->unit->context->units ? inner : writer,
                           slot);
    pmk_write_string(writer, "\"");
    pmk_record_string(writer, "pmu", slot->unit->name);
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
    pmk_report_chip(writer, context->chip);
    if (config->cpu != NULL)
        pmk_record_number(writer, "cpu", context->cpu);
    if (config->emulated != 0)
        pmk_write_string(writer, ",\"emulated\":true");
    if (config->cycles_hz != 0)
        pmk_record_number(writer, "clock_hz", config->cycles_hz);
    if (set->is_slower)
        pmk_write_string(writer, ",\"clock_hz_assumed\":true");
    pmk_record_string(writer, "build", config->build);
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

/* So that a reader can tell a report that was cut short. More may be added while it is written. */
static uint32_t count_records(const pmk_set *set)
{
    uint32_t records = set->has_tasks;
    for (const pmk_region *account = set->accounts; account != NULL; account = account->next)
        records++; /* the last account stands in for the totals */
    return records;
}

static void write_record(pmk_reporter *reporter)
{
    pmk_writer *writer = &reporter->writer;
    const pmk_region *account = reporter->account;
    const pmk_count *count = &reporter->at.count;
    begin_record(writer, reporter->set, account);
    write_origin(writer, reporter->set);
    pmk_write_string(writer, ",\"cumulative\":true");
    pmk_record_number(writer, "sequence", PMK_SEQUENCE(reporter->set));
    if (account == NULL)
        pmk_record_number(writer, "records", count_records(reporter->set));
    pmk_write_string(writer, ",\"counts\":[");
    for (size_t event = 0; event < PMK_EVENTS(reporter->set); event++) {
        write_names(reporter, event);
        pmk_report_count(reporter, event);
        pmk_record_count(writer, count, count->reason != 0 ? pmk_sentence_of(count->reason) : NULL,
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
    PMK_SEQUENCE(set)++;
    do {
        write_record(&reporter);
        reporter.account = reporter.account != NULL ? reporter.account->next : set->accounts;
    } while (reporter.account != NULL && pmk_is_reported(reporter.account));
    return pmk_report_end(&reporter, true);
}
