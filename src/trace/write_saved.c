/* Writing a trace as records. The format is in docs/formats.md. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "results/write_json.h"
#include "trace/tables.h"
#include "trace/words.h"
#include "trace/write.h"

enum {
    ENTRIES_IN_A_PART = 1000 /* so that a part with the most events still fits in a record */
};

/* A record whose key "trace" is being written. */
typedef struct trace_record {
    record made;
    buffer detail;
    pmk_writer json;
} trace_record;

/* A record with an `origin` says where it was measured. */
static pmk_writer *begin_record(trace_record *self, const char *scope, const char *name,
                                const timeline *origin)
{
    *self = (trace_record){0};
    record_start(&self->made, scope, name);
    if (origin != NULL) {
        double elapsed_ns = (double)origin->covered * timeline_tick(origin);
        self->made.chip = copy_string(origin->of->chip);
        self->made.build = copy_string(origin->of->build);
        self->made.emulated = origin->of->emulated;
        self->made.clock_hz = origin->of->clock_hz;
        self->made.elapsed_ns = elapsed_ns < 0x1p53 ? (uint64_t)elapsed_ns : 0;
    }
    json_start(&self->json, &self->detail);
    pmk_json_open(&self->json, NULL, '{');
    return &self->json;
}

static void end_record(trace_record *self, trace_document *to)
{
    pmk_json_close(&self->json, '}');
    self->made.trace = buffer_take(&self->detail);
    write_json_record(&self->made, &to->text);
    record_free(&self->made);
    trace_document_drain(to, DRAIN_ABOVE);
}

static void write_events(pmk_writer *json, const trace *of)
{
    pmk_json_open(json, "events", '[');
    for (const traced_event *each = of->events; each != of->events + of->event_count; each++) {
        pmk_json_open(json, NULL, '{');
        pmk_json_string(json, "name", each->name);
        pmk_json_string(json, "status", pmk_status_name(each->status));
        pmk_json_string(json, "reason", each->reason);
        pmk_json_unsigned(json, "overhead", each->overhead);
        if (each->is_cycles)
            pmk_json_literal(json, "cycles", "true");
        pmk_json_close(json, '}');
    }
    pmk_json_close(json, ']');
}

static void write_accounts(pmk_writer *json, const trace *of)
{
    pmk_json_open(json, "accounts", '[');
    for (size_t index = 0; index < of->account_count; index++) {
        const traced_account *each = &of->accounts[index];
        pmk_json_open(json, NULL, '{');
        pmk_json_string(json, "name", each->name);
        pmk_json_string(json, "kind", account_kind_name(each->kind));
        if (each->budget != 0 || each->watched != 0) {
            pmk_json_unsigned(json, "budget", each->budget);
            pmk_json_unsigned(json, "watched", each->watched);
        }
        if (each->own_work)
            pmk_json_literal(json, "own_work", "true");
        pmk_json_close(json, '}');
    }
    pmk_json_close(json, ']');
}

static void write_head(const timeline *in, trace_document *to)
{
    const trace *of = in->of;
    trace_record head;
    pmk_writer *json = begin_record(&head, "trace", of->name, in);
    pmk_json_unsigned(json, "length", of->entry_count);
    pmk_json_unsigned(json, "sum", trace_check_value(of));
    if (of->start != 0)
        pmk_json_unsigned(json, "start", of->start);
    pmk_json_string(json, "ending", of->ending);
    pmk_json_open(json, "notes", '[');
    for (size_t index = 0; index < of->notes.count; index++)
        pmk_json_string(json, NULL, of->notes.texts[index]);
    pmk_json_close(json, ']');
    write_events(json, of);
    write_accounts(json, of);
    end_record(&head, to);
}

static void add_count(record *to, const timeline *in, size_t account, size_t event)
{
    const traced_event *named = &in->of->events[event];
    const traced_account *owner = &in->of->accounts[account];
    const event_figures *figures = &in->accounts[account].events[event];
    count *added = record_add_count(to, named->name, strlen(named->name));
    bool is_doubted =
        trace_counts(in->of, event) && trace_doubts(in->of, in->accounts[account].doubts, event);
    int status = is_doubted ? PMK_SUSPECT : named->status;
    count_add_sample(added, figures->sum, status,
                     reason_text(status != PMK_OK ? named->reason : NULL));
    added->squares = NAN;
    if (!trace_counts(in->of, event) || owner->kind == PMK_ACCOUNT_TASK)
        return;
    added->numbers.samples = in->accounts[account].samples;
    added->numbers.min = figures->lowest;
    added->numbers.max = figures->highest;
    added->numbers.overhead = owner->kind == PMK_ACCOUNT_REGION ? named->overhead : 0;
}

static void write_account_row(const timeline *in, size_t account, trace_document *to)
{
    const account_figures *figures = &in->accounts[account];
    trace_record row;
    pmk_writer *json = begin_record(&row, account_kind_name(timeline_kind(in, account)),
                                    timeline_name(in, account), in);
    for (size_t event = 0; event < in->of->event_count; event++)
        add_count(&row.made, in, account, event);
    if (in->of->accounts[account].budget != 0)
        pmk_json_unsigned(json, "overruns", figures->overruns);
    if (figures->period.count > 0) {
        pmk_json_open(json, "period", '{');
        pmk_json_string(json, "event", in->of->events[in->clock].name);
        pmk_json_unsigned(json, "samples", figures->period.count);
        json_real(json, "mean", figures->period.mean);
        pmk_json_unsigned(json, "min", figures->period.shortest);
        pmk_json_unsigned(json, "max", figures->period.longest);
        json_real(json, "jitter", figures->period.count > 1 ? period_jitter(figures) : NAN);
        pmk_json_close(json, '}');
    }
    end_record(&row, to);
}

static void write_numbers(pmk_writer *json, const char *key, const trace *of,
                          const uint64_t *counts)
{
    pmk_json_open(json, key, '[');
    for (size_t event = 0; event < of->event_count; event++) {
        if (trace_counts(of, event))
            pmk_json_unsigned(json, NULL, counts[event]);
        else
            pmk_json_literal(json, NULL, "null");
    }
    pmk_json_close(json, ']');
}

static void write_preemptors(pmk_writer *json, const timeline *in, const pass_contents *inside)
{
    pmk_json_open(json, "preempted_by", '[');
    for (size_t index = 0; index < inside->preemptor_count; index++) {
        const preemptor *each = &inside->preemptors[index];
        pmk_json_open(json, NULL, '{');
        pmk_json_string(json, "name", timeline_name(in, each->account));
        pmk_json_string(json, "kind", account_kind_name(timeline_kind(in, each->account)));
        pmk_json_unsigned(json, "times", each->times);
        write_numbers(json, "counts", in->of, each->counts);
        pmk_json_close(json, '}');
    }
    pmk_json_close(json, ']');
}

static void write_finding(const findings *of, const finding *found, trace_document *to)
{
    const timeline *in = of->in;
    const slice *pass = &in->slices[found->slice];
    pass_contents inside = findings_look_inside(of, found);
    uint64_t own[MOST_TRACE_EVENTS] = {0};
    trace_record row;
    pmk_writer *json = begin_record(&row, "trace", timeline_name(in, pass->account), NULL);
    pmk_json_string(json, "finding", pass->overran ? "overrun" : "worst");
    pmk_json_literal(json, "worst", found->is_worst ? "true" : "false");
    pmk_json_unsigned(json, "at", timeline_time(in, pass->first));
    pmk_json_string(json, "in", timeline_name(in, pass->lane));
    if (pass->doubts != 0)
        pmk_json_literal(json, "suspect", "true");
    pmk_json_open(json, "causes", '[');
    for (unsigned cause = 0; cause < CAUSE_COUNT; cause++) {
        if (found->causes & CAUSE_BIT(cause))
            pmk_json_string(json, NULL, cause_name(cause));
    }
    pmk_json_close(json, ']');
    for (size_t event = 0; event < in->of->event_count; event++)
        own[event] = slice_own(in, found->slice, event);
    write_numbers(json, "own", in->of, own);
    if (in->accounts[pass->account].samples > 1)
        write_numbers(json, "usual", in->of, of->usual[pass->account].own);
    write_preemptors(json, in, &inside);
    end_record(&row, to);
    free(inside.preemptors);
}

static void write_part(const trace *of, size_t first, trace_document *to)
{
    trace_record part;
    pmk_writer *json = begin_record(&part, "trace", NULL, NULL);
    pmk_json_unsigned(json, "first", first);
    pmk_json_open(json, "entries", '[');
    for (size_t index = first; index < of->entry_count && index < first + ENTRIES_IN_A_PART;
         index++) {
        const traced_entry *entry = &of->entries[index];
        pmk_json_open(json, NULL, '[');
        pmk_json_string(json, NULL, entry_kind_name(entry->kind));
        pmk_json_unsigned(json, NULL, entry->subject);
        for (size_t event = 0; entry_has_counts(entry->kind) && event < of->event_count; event++)
            pmk_json_unsigned(json, NULL,
                              trace_position(of, index)[event] -
                                  trace_position(of, index - (index > 0))[event]);
        for (size_t event = 0; entry_is_end(entry->kind) && event < of->event_count; event++)
            pmk_json_unsigned(json, NULL, trace_pass(of, index)[event]);
        pmk_json_close(json, ']');
    }
    pmk_json_close(json, ']');
    end_record(&part, to);
}

void write_trace_records(const findings *of, trace_document *to)
{
    const trace *taken = of->in->of;
    write_head(of->in, to);
    for (size_t account = 0; account < taken->account_count; account++) {
        if (of->in->accounts[account].samples > 0)
            write_account_row(of->in, account, to);
    }
    for (size_t index = 0; index < of->count; index++)
        write_finding(of, &of->items[index], to);
    for (size_t first = 0; first < taken->entry_count; first += ENTRIES_IN_A_PART)
        write_part(taken, first, to);
}
