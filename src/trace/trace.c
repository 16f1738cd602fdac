#include "trace/trace.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "core/record.h"

/* A byte that is not UTF-8 becomes '?', so that the name reads back as it was saved. */
static char *copy_name(const char *name)
{
    buffer valid = {0};
    for (pmk_text rest = pmk_text_of(name); rest.length > 0 && valid.length < LONGEST_TRACE_NAME;) {
        size_t size = pmk_utf8_length(rest);
        const char *character = size > 0 ? rest.at : "?";
        size += size == 0;
        buffer_add(&valid, character, size);
        rest = (pmk_text){rest.at + size, rest.length - size};
    }
    return buffer_take(&valid);
}

bool trace_add_event(trace *to, traced_event added)
{
    assert(to->entry_count == 0);
    if (to->event_count == MOST_TRACE_EVENTS)
        return false;
    added.name = copy_name(added.name);
    added.reason = copy_string(added.reason);
    to->events = room_for_next(to->events, to->event_count, sizeof added);
    to->events[to->event_count++] = added;
    return true;
}

bool trace_add_account(trace *to, traced_account added)
{
    assert(added.watched < to->event_count);
    if (to->account_count == MOST_TRACE_ACCOUNTS)
        return false;
    added.name = copy_name(added.name);
    to->accounts = room_for_next(to->accounts, to->account_count, sizeof added);
    to->accounts[to->account_count++] = added;
    return true;
}

bool trace_entry_is_valid(const trace *of, traced_entry entry)
{
    if (entry_is_gap(entry.kind))
        return entry.kind < ENTRY_KINDS && entry.subject <= HIGHEST_TRACE_COUNT;
    bool is_first = of->entry_count == 0 || entry_is_gap(of->entries[of->entry_count - 1].kind);
    if (is_first && entry.kind != ENTRY_RUNNING)
        return false;
    if (entry.kind == ENTRY_DOUBT)
        return entry.subject >> of->event_count == 0;
    if (entry.subject >= of->account_count)
        return false;
    enum pmk_account_kind kind = of->accounts[entry.subject].kind;
    if (entry.kind == ENTRY_ENTER || entry.kind == ENTRY_SWITCH)
        return kind == (entry.kind == ENTRY_ENTER ? PMK_ACCOUNT_INTERRUPT : PMK_ACCOUNT_TASK);
    return (kind == PMK_ACCOUNT_REGION) == (entry.kind <= ENTRY_DROP);
}

static size_t most_entries(const trace *of)
{
    size_t most = MOST_TRACE_COUNTS / of->event_count;
    return most < MOST_TRACE_ENTRIES ? most : MOST_TRACE_ENTRIES;
}

static uint64_t *add_row(uint64_t **rows, size_t count, size_t events)
{
    *rows = room_for_next(*rows, count, events * sizeof **rows);
    return *rows + count * events;
}

bool trace_add_entry(trace *to, traced_entry added, const uint64_t *steps, const uint64_t *pass)
{
    assert(to->event_count > 0 && trace_entry_is_valid(to, added));
    size_t index = to->entry_count;
    uint64_t now[MOST_TRACE_EVENTS] = {0};
    if (index == most_entries(to))
        return false;
    for (size_t event = 0; index > 0 && event < to->event_count; event++) {
        uint64_t step = steps != NULL && entry_has_counts(added.kind) ? steps[event] : 0;
        now[event] = trace_position(to, index - 1)[event];
        if (step > HIGHEST_TRACE_COUNT - now[event])
            return false;
        now[event] += step;
    }
    if (entry_is_end(added.kind)) {
        added.pass = (uint32_t)to->pass_count;
        memcpy(add_row(&to->passes, to->pass_count++, to->event_count), pass,
               to->event_count * sizeof *pass);
    }
    memcpy(add_row(&to->positions, index, to->event_count), now, to->event_count * sizeof *now);
    to->entries = room_for_next(to->entries, index, sizeof added);
    to->entries[to->entry_count++] = added;
    return true;
}

const char *entry_kind_name(enum entry_kind kind)
{
    static const char *const names[ENTRY_KINDS] = {
        "end",  "overrun", "begin", "drop",   "running", "switch", "enter",
        "exit", "doubt",   "lost",  "frozen", "damaged", "restart"};
    return names[kind];
}

const char *account_kind_name(enum pmk_account_kind kind)
{
    static const char *const names[] = {"region", "task", "interrupt"};
    return names[kind];
}

static void mix(uint64_t *sum, uint64_t value)
{
    *sum = (*sum ^ value) * UINT64_C(0x9E3779B97F4A7C15);
    *sum ^= *sum >> 29;
}

static void mix_name(uint64_t *sum, const char *name)
{
    do
        mix(sum, (unsigned char)*name);
    while (*name++ != '\0');
}

uint32_t trace_check_value(const trace *of)
{
    uint64_t sum = 1;
    mix(&sum, of->clock_hz);
    if (of->start != 0)
        mix(&sum, of->start);
    for (size_t index = 0; index < of->event_count; index++) {
        mix_name(&sum, of->events[index].name);
        mix(&sum, (uint64_t)of->events[index].status << 1 | of->events[index].is_cycles);
        mix(&sum, of->events[index].overhead);
    }
    for (size_t index = 0; index < of->account_count; index++) {
        const traced_account *account = &of->accounts[index];
        mix_name(&sum, account->name);
        mix(&sum, account->budget);
        mix(&sum, account->watched << 8 | account->kind << 1 | account->own_work);
    }
    for (size_t index = 0; index < of->entry_count; index++) {
        mix(&sum, of->entries[index].subject << 8 | of->entries[index].kind);
        for (size_t event = 0; event < of->event_count; event++)
            mix(&sum, trace_position(of, index)[event]);
    }
    for (size_t index = 0; index < of->pass_count * of->event_count; index++)
        mix(&sum, of->passes[index]);
    return (uint32_t)(sum >> 32);
}

void trace_free(trace *gone)
{
    for (size_t index = 0; index < gone->event_count; index++) {
        free(gone->events[index].name);
        free(gone->events[index].reason);
    }
    for (size_t index = 0; index < gone->account_count; index++)
        free(gone->accounts[index].name);
    free(gone->name);
    free(gone->chip);
    free(gone->build);
    free(gone->ending);
    free(gone->events);
    free(gone->accounts);
    free(gone->entries);
    free(gone->positions);
    free(gone->passes);
    warnings_free(&gone->notes);
    *gone = (trace){0};
}
