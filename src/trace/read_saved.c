/* Reading a trace from records. Only its head and parts are read: the rest follows from those. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/record.h"
#include "trace/saved.h"

#define ADVICE "; copy or take it again"

typedef struct unfinished_trace {
    trace made;
    char *place; /* the file and line of its head */
    uint64_t length, sum;
    bool has_sum;
    const char *fault; /* the first, as the rest of a sentence */
} unfinished_trace;

static void drop_unfinished(trace_list *of)
{
    if (of->reading == NULL)
        return;
    trace_free(&of->reading->made);
    free(of->reading->place);
    free(of->reading);
    of->reading = NULL;
}

void trace_list_free(trace_list *gone)
{
    drop_unfinished(gone);
    for (size_t index = 0; index < gone->count; index++)
        trace_free(&gone->items[index]);
    free(gone->items);
    *gone = (trace_list){0};
}

static int check_room(const trace_list *in, uint64_t entries, size_t events, const char *place,
                      pmk_problem *problem)
{
    if (in->count < MOST_TRACES && entries <= MOST_TRACE_ENTRIES - in->entries &&
        entries * events <= MOST_TRACE_COUNTS - in->counts)
        return 0;
    return pmk_fail(problem, PMK_BAD_INPUT,
                    "%s%sone report takes up to 1,000 traces, with 4,000,000 entries and "
                    "16,000,000 counts among them: give fewer or shorter ones",
                    place, *place != '\0' ? ": " : "");
}

int trace_list_add(trace_list *into, trace *moved, pmk_problem *problem)
{
    if (check_room(into, moved->entry_count, moved->event_count, "", problem) != 0) {
        trace_free(moved);
        return -1;
    }
    into->entries += moved->entry_count;
    into->counts += moved->entry_count * moved->event_count;
    into->items = room_for_next(into->items, into->count, sizeof *moved);
    into->items[into->count++] = *moved;
    *moved = (trace){0};
    return 0;
}

int trace_list_end_file(trace_list *into, pmk_problem *problem)
{
    const unfinished_trace *self = into->reading;
    if (self == NULL)
        return 0;
    pmk_describe(problem, PMK_BAD_INPUT,
                 "%s: the trace that starts here is cut off or damaged after %zu of its %" PRIu64
                 " entries" ADVICE,
                 self->place, self->made.entry_count, self->length);
    drop_unfinished(into);
    return -1;
}

#ifdef PMK_WITH_JSON

#include <json-c/json.h>

#include "util/json_file.h"

static void require(unfinished_trace *self, bool holds, const char *fault)
{
    if (!holds && self->fault == NULL)
        self->fault = fault;
}

static uint64_t whole(unfinished_trace *self, json_object *value, uint64_t highest)
{
    uint64_t number = 0;
    bool is_valid = json_whole(value, &number) && number <= highest;
    require(self, is_valid, "a number is missing or out of range");
    return is_valid ? number : 0;
}

static uint64_t whole_or_zero(unfinished_trace *self, json_object *value, uint64_t highest)
{
    return value != NULL ? whole(self, value, highest) : 0;
}

static char *name_in(unfinished_trace *self, json_object *object)
{
    const char *name = json_text(json_member(object, "name"));
    require(self, name != NULL, "a name is missing");
    return (char *)(name != NULL ? name : "");
}

static bool says(json_object *value, const char *word)
{
    return json_text(value) != NULL && strcmp(json_text(value), word) == 0;
}

static void read_event(unfinished_trace *self, json_object *fields)
{
    traced_event found = {.name = name_in(self, fields),
                          .reason = (char *)json_text(json_member(fields, "reason")),
                          .is_cycles = json_flag(json_member(fields, "cycles"))};
    found.overhead = whole_or_zero(self, json_member(fields, "overhead"), UINT64_MAX);
    while (found.status < PMK_UNAVAILABLE &&
           !says(json_member(fields, "status"), pmk_status_name(found.status)))
        found.status++;
    require(self, says(json_member(fields, "status"), pmk_status_name(found.status)),
            "an event has no status");
    require(self, trace_add_event(&self->made, found), "it has more than 32 events");
}

static void read_account(unfinished_trace *self, json_object *fields)
{
    json_object *kind = json_member(fields, "kind");
    traced_account found = {.name = name_in(self, fields),
                            .own_work = json_flag(json_member(fields, "own_work"))};
    found.budget = whole_or_zero(self, json_member(fields, "budget"), UINT64_MAX);
    found.watched =
        (size_t)whole_or_zero(self, json_member(fields, "watched"), self->made.event_count - 1);
    while (found.kind < PMK_ACCOUNT_INTERRUPT && !says(kind, account_kind_name(found.kind)))
        found.kind++;
    require(self, says(kind, account_kind_name(found.kind)), "an account is of no known kind");
    require(self, trace_add_account(&self->made, found), "it has more than 1,024 accounts");
}

static void read_entry(unfinished_trace *self, json_object *fields)
{
    trace *into = &self->made;
    traced_entry found = {.subject = whole(self, json_item(fields, 1), HIGHEST_TRACE_COUNT)};
    uint64_t numbers[2 * MOST_TRACE_EVENTS] = {0};
    while (found.kind < ENTRY_KINDS && !says(json_item(fields, 0), entry_kind_name(found.kind)))
        found.kind++;
    size_t counts =
        entry_has_counts(found.kind) ? into->event_count << entry_is_end(found.kind) : 0;
    require(self, found.kind < ENTRY_KINDS && json_length(fields) == 2 + counts,
            "an entry is of no known kind or length");
    require(self, trace_entry_is_valid(into, found),
            "an entry is out of place, or has the wrong account");
    require(self, into->entry_count < self->length, "it has more entries than it says");
    for (size_t index = 0; index < counts; index++)
        numbers[index] = whole(self, json_item(fields, 2 + index), UINT64_MAX);
    if (self->fault == NULL)
        require(self, trace_add_entry(into, found, numbers, numbers + into->event_count),
                "an event's total is above 2^53");
}

static void read_list(unfinished_trace *self, json_object *list,
                      void (*read)(unfinished_trace *self, json_object *fields))
{
    for (size_t index = 0; self->fault == NULL && index < json_length(list); index++)
        read(self, json_item(list, index));
}

static void read_note(unfinished_trace *self, json_object *text)
{
    if (json_text(text) != NULL)
        warnings_add(&self->made.notes, copy_string(json_text(text)));
}

static void read_head(unfinished_trace *self, const record *found, json_object *head)
{
    self->made = (trace){.name = copy_string(found->name),
                         .chip = copy_string(found->chip),
                         .build = copy_string(found->build),
                         .ending = copy_string(json_text(json_member(head, "ending"))),
                         .clock_hz = found->clock_hz,
                         .emulated = found->emulated};
    self->length = whole(self, json_member(head, "length"), UINT64_MAX);
    self->made.start = whole_or_zero(self, json_member(head, "start"), HIGHEST_TRACE_COUNT);
    self->has_sum = json_member(head, "sum") != NULL;
    self->sum = whole_or_zero(self, json_member(head, "sum"), UINT64_MAX);
    read_list(self, json_member(head, "notes"), read_note);
    read_list(self, json_member(head, "events"), read_event);
    require(self, self->made.event_count > 0, "it has no events");
    read_list(self, json_member(head, "accounts"), read_account);
}

static int finish(trace_list *into, pmk_problem *problem)
{
    unfinished_trace *self = into->reading;
    require(self, !self->has_sum || self->sum == trace_check_value(&self->made),
            "its \"sum\" does not match what it says (after editing a trace on purpose, remove "
            "that key)");
    int result = self->fault == NULL
                     ? trace_list_add(into, &self->made, problem)
                     : pmk_fail(problem, PMK_BAD_INPUT,
                                "%s: the trace that starts here is damaged: %s" ADVICE, self->place,
                                self->fault);
    drop_unfinished(into);
    return result;
}

static int take(trace_list *into, const record *found, json_object *detail, pmk_problem *problem)
{
    uint64_t first = 0;
    bool is_part = json_whole(json_member(detail, "first"), &first);
    bool is_row = strcmp(found->scope, "trace") != 0 || json_member(detail, "finding") != NULL;
    if (into->reading != NULL && is_row)
        return 0;
    if (into->reading != NULL && !(is_part && first == into->reading->made.entry_count))
        return trace_list_end_file(into, problem);
    if (into->reading != NULL) {
        read_list(into->reading, json_member(detail, "entries"), read_entry);
    } else if (is_part || is_row) {
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "%s:%" PRIu64
                        ": this is part of a trace whose start is missing or damaged" ADVICE,
                        found->file, found->line);
    } else {
        unfinished_trace *self = into->reading = allocate(1, sizeof *self);
        self->place = format_string("%s:%" PRIu64, found->file, found->line);
        read_head(self, found, detail);
        if (check_room(into, self->length, self->made.event_count, self->place, problem) != 0)
            return -1;
    }
    if (into->reading->fault == NULL && into->reading->made.entry_count < into->reading->length)
        return 0;
    return finish(into, problem);
}

int trace_list_take(trace_list *into, const record *found, pmk_problem *problem)
{
    json_object *detail = json_parse_detail(found->trace);
    int result = take(into, found, detail, problem);
    json_object_put(detail);
    return result;
}

#else

/* Without json-c, no record is ever read. */
int trace_list_take(trace_list *into, const record *found, pmk_problem *problem)
{
    (void)into, (void)found;
    return pmk_fail(problem, PMK_BAD_INPUT, "this pmukit was built without json-c");
}

#endif
