/* The Trace Event format, which Chrome and Perfetto read. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "results/write_json.h"
#include "trace/words.h"
#include "trace/write.h"

const char chrome_head[] = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[";
const char chrome_tail[] = "\n]}\n";

typedef struct process {
    const timeline *in;
    trace_document *to;
    double tick;
    /* Slices of one thread must nest, and a pass that was preempted does not lie inside one stretch
     * of its lane. Such a lane's regions have a thread of their own. */
    bool *has_two_threads;
    pmk_writer json;
    bool is_first;
} process;

/* In whole nanoseconds, so that rounding keeps slices nested. */
static double time_of(const process *self, size_t entry)
{
    return round((double)timeline_time(self->in, entry) * self->tick);
}

static void write_microseconds(pmk_writer *json, const char *key, double nanoseconds)
{
    char text[48];
    uint64_t whole = nanoseconds < 0x1p63 ? (uint64_t)nanoseconds : INT64_MAX;
    snprintf(text, sizeof text, "%" PRIu64 ".%03u", whole / 1000, (unsigned)(whole % 1000));
    pmk_json_literal(json, key, text);
}

static size_t thread_of(const process *self, size_t lane, bool for_regions)
{
    return 2 * lane + 1 + (for_regions && self->has_two_threads[lane]);
}

static pmk_writer *begin_event(process *self, const char *phase, const char *category,
                               const char *name, size_t thread)
{
    pmk_writer *json = &self->json;
    buffer_put(&self->to->text, self->is_first ? "\n" : ",\n");
    self->is_first = false;
    json_start(json, &self->to->text);
    pmk_json_open(json, NULL, '{');
    pmk_json_string(json, "name", name);
    pmk_json_string(json, "cat", category);
    pmk_json_string(json, "ph", phase);
    pmk_json_unsigned(json, "pid", self->to->number);
    pmk_json_unsigned(json, "tid", thread);
    return json;
}

/* Its "args" are open. */
static void end_event(process *self)
{
    pmk_json_close(&self->json, '}');
    pmk_json_close(&self->json, '}');
    trace_document_drain(self->to, DRAIN_ABOVE);
}

static void write_name(process *self, const char *of_what, size_t thread, const char *name)
{
    pmk_writer *json = begin_event(self, "M", "__metadata", of_what, thread);
    pmk_json_unsigned(json, "ts", 0);
    pmk_json_open(json, "args", '{');
    pmk_json_string(json, "name", name);
    end_event(self);
}

static void write_lanes(process *self)
{
    const timeline *in = self->in;
    bool *is_used = allocate(in->of->account_count, sizeof *is_used);
    size_t *stretch_end = allocate(in->of->account_count, sizeof *stretch_end);
    for (const slice *each = in->slices; each != in->slices + in->count; each++) {
        is_used[each->lane] = true;
        if (!slice_is_pass(each))
            stretch_end[each->lane] = each->last;
        else if (stretch_end[each->lane] > each->first)
            self->has_two_threads[each->lane] = true;
    }
    for (size_t lane = 0; lane < in->of->account_count; lane++) {
        for (int second = 0; is_used[lane] && second <= self->has_two_threads[lane]; second++) {
            char *name = format_string("%s %s%s", account_kind_name(timeline_kind(in, lane)),
                                       timeline_name(in, lane), second ? ": regions" : "");
            write_name(self, "thread_name", thread_of(self, lane, second), name);
            free(name);
        }
    }
    free(stretch_end);
    free(is_used);
}

static void write_counts(process *self, size_t index,
                         uint64_t (*value_of)(const timeline *in, size_t index, size_t event))
{
    const trace *of = self->in->of;
    for (size_t event = 0; event < of->event_count; event++) {
        if (!trace_counts(of, event))
            continue;
        /* Unlike the writer's usual keys, a user's name needs escaping. */
        pmk_json_string(&self->json, NULL, of->events[event].name);
        pmk_write_char(&self->json, ':');
        pmk_write_digits(&self->json, value_of(self->in, index, event), 10);
    }
}

static void write_slice(process *self, size_t index)
{
    const timeline *in = self->in;
    const slice *one = &in->slices[index];
    pmk_writer *json = begin_event(self, "X", account_kind_name(timeline_kind(in, one->account)),
                                   timeline_name(in, one->account),
                                   thread_of(self, one->lane, slice_is_pass(one)));
    write_microseconds(json, "ts", time_of(self, one->first));
    write_microseconds(json, "dur", time_of(self, one->last) - time_of(self, one->first));
    pmk_json_open(json, "args", '{');
    write_counts(self, index, slice_value);
    if (slice_preempted(in, index, in->clock) != 0) {
        pmk_json_open(json, "own work", '{');
        write_counts(self, index, slice_own);
        pmk_json_close(json, '}');
    }
    if (one->doubts != 0) {
        pmk_json_open(json, "suspect", '[');
        for (size_t event = 0; event < in->of->event_count; event++)
            pmk_json_string(json, NULL,
                            one->doubts >> event & 1 ? in->of->events[event].name : NULL);
        pmk_json_close(json, ']');
    }
    if (one->overran || one->partial)
        pmk_json_literal(json, one->overran ? "overrun" : "partial", "true");
    end_event(self);
}

/* A line across all of the process's threads. */
static pmk_writer *begin_mark(process *self, const char *name, size_t thread, size_t entry)
{
    pmk_writer *json = begin_event(self, "i", "mark", name, thread);
    write_microseconds(json, "ts", time_of(self, entry));
    pmk_json_string(json, "s", "p");
    pmk_json_open(json, "args", '{');
    return json;
}

static void write_marks(process *self, const findings *of)
{
    const trace *taken = self->in->of;
    for (size_t index = 0; index < of->overruns; index++) {
        const slice *pass = &self->in->slices[of->items[index].slice];
        char *cause = finding_cause(of, &of->items[index], NULL);
        pmk_writer *json = begin_mark(self, "overrun", 0, pass->last);
        pmk_json_string(json, "region", timeline_name(self->in, pass->account));
        pmk_json_string(json, "cause", cause);
        end_event(self);
        free(cause);
    }
    for (size_t index = 0; index < taken->entry_count; index++) {
        const traced_entry *entry = &taken->entries[index];
        if (!entry_is_gap(entry->kind))
            continue;
        char *title = gap_title(self->in, index);
        pmk_writer *json = begin_mark(self, title, 0, index);
        if (entry->subject != 0)
            pmk_json_unsigned(json, "lost", entry->subject);
        end_event(self);
        free(title);
    }
}

static void write_process_name(process *self)
{
    const trace *of = self->in->of;
    buffer name = {0};
    buffer_put(&name, of->name != NULL ? of->name : "firmware");
    if (timeline_tick(self->in) == 0) {
        buffer_print(&name, " (1 ns stands for 1 of %s)", of->events[self->in->clock].name);
        note("the rate of %s is not known, so the file shows each as a nanosecond",
             of->events[self->in->clock].name);
    }
    for (size_t event = 0; event < of->event_count; event++) {
        if (of->events[event].status == PMK_SUSPECT)
            buffer_print(&name, " (%s is suspect)", of->events[event].name);
    }
    write_name(self, "process_name", 0, name.text);
    buffer_free(&name);
}

void write_chrome_process(const findings *of, trace_document *to)
{
    const timeline *in = of->in;
    process self = {.in = in,
                    .to = to,
                    .tick = timeline_tick(in) != 0 ? timeline_tick(in) : 1,
                    .has_two_threads = allocate(in->of->account_count, sizeof(bool)),
                    .is_first = to->number == 1};
    write_process_name(&self);
    write_lanes(&self);
    for (size_t index = 0; index < in->count; index++)
        write_slice(&self, index);
    write_marks(&self, of);
    free(self.has_two_threads);
}
