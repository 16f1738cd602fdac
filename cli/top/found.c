#include "cli/top/found.h"

#include <stdlib.h>
#include <string.h>

#include "cli/top/spelling.h"

static bool are_alike(const firmware_counters *one, const firmware_counters *other)
{
    bool alike = one->count == other->count;
    for (size_t index = 0; alike && index < one->count; index++)
        alike = strcmp(one->items[index].event, other->items[index].event) == 0;
    return alike;
}

bool found_look(found_counters *self, target *on)
{
    firmware_counters now;
    pmk_problem ignored; /* the next update meets it again */
    self->looked_ns = pmk_now_ns();
    if (on->scheme->has_processes || target_enter(on, &ignored) != 0 ||
        foreign_survey(&now, on, &ignored) != 0)
        return false;
    bool changed = !are_alike(&now, &self->running);
    firmware_counters_free(&self->running);
    self->running = now;
    return changed;
}

static bool is_plain_cycles(const pmk_spec *event)
{
    return spells_cycles(event) && event->whole.length == event->name.length;
}

static bool has_row(const view *in, const firmware_counter *counter)
{
    for (const view_counter *row = in->counters; row != in->counters + in->count; row++) {
        if (strcmp(row->event.whole.at, counter->event) == 0 ||
            (counter->is_shared && is_plain_cycles(&row->event)))
            return true;
    }
    return false;
}

/* Returns false if it has been offered before. */
static bool offer(string_list *offered, const char *event)
{
    for (size_t index = 0; index < offered->count; index++) {
        if (strcmp(offered->items[index], event) == 0)
            return false;
    }
    string_list_add(offered, copy_string(event));
    return true;
}

void found_add_rows(found_counters *self, view *into)
{
    pmk_problem full;
    for (size_t index = 0; index < self->running.count; index++) {
        const firmware_counter *each = &self->running.items[index];
        if (has_row(into, each) || !offer(&self->offered, each->event))
            continue;
        if (view_add_events(into, each->event, &full) != 0)
            note("%s is left out: %s", each->event, full.text);
        else
            into->counters[into->count - 1].enabled = !each->is_narrow;
    }
}

char *found_label(const found_counters *self, const target *on, const pmk_spec *event)
{
    pmk_text terms = event->terms;
    pmk_term counter = {.value = pmk_text_of("")};
    if (foreign_unit_of(on, event) != NULL && event->name.length > 0) {
        (void)pmk_next_term(&terms, &counter);
        return format_string("%.*s (firmware%s%.*s)", (int)event->name.length, event->name.at,
                             counter.value.length > 0 ? " " : "", (int)counter.value.length,
                             counter.value.at);
    }
    for (size_t index = 0; is_plain_cycles(event) && index < self->running.count; index++) {
        if (self->running.items[index].is_shared)
            return format_string("%s (firmware)", event->whole.at);
    }
    return NULL;
}

void found_free(found_counters *gone)
{
    firmware_counters_free(&gone->running);
    for (size_t index = 0; index < gone->offered.count; index++)
        free((char *)gone->offered.items[index]);
    free(gone->offered.items);
}
