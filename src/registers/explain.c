#include "registers/explain.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/arm_state.h"

event_meaning meaning_of(const register_map *map, uint32_t code, uint32_t counters)
{
    const pmk_unit *unit = map->unit;
    pmk_request request = {.code = code, .counters = counters};
    event_meaning made = {.code = code, .row = pmk_event_of(unit->kind, &request)};
    /* It is no event of its own, so the catalogue does not offer it. */
    static const pmk_event_name chain = {"CHAIN", EVENT_CHAIN, 0,
                                         "Carries out of the counter before"};
    if (map->has_chain_event && code == EVENT_CHAIN)
        made.row = &chain;
    for (unsigned index = 0; made.portable == NULL && index < PMK_PORTABLE_COUNT; index++) {
        pmk_request portable = {0};
        if (pmk_request_portable(unit->type, index, &portable) == 0 && portable.code == code &&
            (portable.counters == 0 || (portable.counters & counters) != 0))
            made.portable = pmk_portable_name(index);
    }
    made.is_none = made.row == NULL && made.portable == NULL && code == map->parked;
    if (unit->kind->write_notation != NULL && !made.is_none) {
        pmk_buffer text;
        unit->kind->write_notation(&request,
                                   pmk_buffer_start(&text, made.notation, sizeof made.notation));
        if (unit->kind->read_notation(unit->kind, pmk_text_of(made.notation), &request) != 0)
            made.notation[0] = '\0';
    }
    return made;
}

void explain(explanation *made, const register_map *map, const register_row *row, unsigned selected,
             uint64_t value)
{
    uint32_t counters = row->is_windowed ? PMK_BIT(selected & 31) : row->counters;
    /* Behind the selector, the cycle counter has modes and no event. */
    bool has_event = !row->is_windowed || selected != ARM_CYCLE_COUNTER;
    *made = (explanation){.map = map, .row = row, .selected = selected, .value = value};
    made->reserved = row->fields != NULL ? value : value & ~row->present;
    if (row->is_fixed)
        made->fixed = meaning_of(map, row->code, counters);
    for (const field *each = row->fields; each != NULL && each->name != NULL; each++) {
        uint64_t mask = each->mask & row->present;
        if (mask == 0 || (each->kind == FIELD_EVENT && !has_event))
            continue;
        field_value *into = &made->fields[made->field_count++];
        *into = (field_value){.of = each, .mask = mask, .value = (value & mask) / (mask & -mask)};
        if (each->kind == FIELD_EVENT)
            into->event = meaning_of(map, (uint32_t)into->value,
                                     each->counters != 0 ? each->counters : counters);
        made->reserved &= ~mask;
    }
}

static void add_item(buffer *to, size_t start, const char *separator, const char *text)
{
    buffer_put(to, to->length > start ? separator : "");
    buffer_put(to, text);
}

void write_event_names(buffer *to, const event_meaning *event)
{
    size_t start = to->length;
    if (event->portable != NULL)
        buffer_put(to, event->portable);
    if (event->row != NULL &&
        (event->portable == NULL || !pmk_same_name(pmk_text_of(event->portable), event->row->name)))
        add_item(to, start, ", ", event->row->name);
    if (event->notation[0] != '\0')
        add_item(to, start, ", ", event->notation);
    if (event->is_none)
        buffer_put(to, "no event");
    else if (to->length == start)
        buffer_print(to, "r%" PRIx32, event->code);
}

void write_counter_list(buffer *to, const field_value *bits)
{
    uint64_t counters = bits->value * (bits->mask & -bits->mask);
    size_t start = to->length;
    for (unsigned first = 0; first < PMK_MAX_COUNTERS; first++) {
        unsigned last = first;
        if ((counters >> first & 1) == 0)
            continue;
        while ((counters >> (last + 1) & 1) != 0)
            last++;
        buffer_print(to, "%s%u", to->length > start ? ", " : "", first);
        if (last > first)
            buffer_print(to, "%s%u", last > first + 1 ? " to " : ", ", last);
        first = last;
    }
}

void write_fields(buffer *to, const explanation *of)
{
    const register_row *row = of->row;
    size_t start = to->length;
    for (const field_value *each = of->fields; each != PMK_END(of->fields, of->field_count);
         each++) {
        bool is_flag = (each->mask & (each->mask - 1)) == 0;
        bool is_held = (of->value & row->holds) != 0;
        if (each->of->kind == FIELD_EVENT && !is_held ? each->event.is_none : each->value == 0)
            continue;
        add_item(to, start, "; ", each->of->name);
        if (each->of->kind == FIELD_EVENT) {
            buffer_print(to, " %" PRIu64 ": ", each->value);
            write_event_names(to, &each->event);
        } else if (each->of->kind == FIELD_COUNTERS) {
            buffer_put(to, " ");
            write_counter_list(to, each);
        } else if (is_flag) {
            buffer_print(to, " (%s)", each->of->help);
        } else {
            buffer_print(to, " %" PRIu64, each->value);
        }
    }
}

void write_purpose(buffer *to, const explanation *of)
{
    const register_row *row = of->row;
    if (of->value == 0 && row->when_zero != NULL)
        buffer_put(to, row->when_zero);
    else if (row->role == ROLE_SELECTOR)
        buffer_print(to, "select counter %" PRIu64, of->value);
    else if (row->role == ROLE_STOPS || row->role == ROLE_STARTS || of->field_count == 0)
        buffer_put(to, row->help);
    else
        write_fields(to, of);
}

void write_hex(buffer *to, uint64_t value)
{
    buffer_print(to, "0x%0*" PRIX64, value > UINT32_MAX ? 16 : 8, value);
}
