#include "registers/running.h"

#include "drivers/arm_state.h"

static uint32_t running_cycles(const register_map *map, pmk_unit *unit, unsigned *shift)
{
    return map->running_cycles != NULL ? map->running_cycles(unit, shift) : 0;
}

uint32_t running_counters(const register_map *map, pmk_unit *unit)
{
    unsigned shift;
    if (unit->type->driver->probe(unit) != 0)
        return 0;
    return (unit->busy | running_cycles(map, unit, &shift)) & ~map->undecided;
}

/* The mode of all of a unit's counters is part of each one's set-up. */
static bool sets_up(const register_map *map, const register_row *row, unsigned number)
{
    uint32_t counters = row->is_windowed ? register_instances(map, row) : row->counters;
    return !row->is_unread && (row->role == ROLE_SEQUENCE ||
                               (row->role == ROLE_SETTING && (counters & PMK_BIT(number)) != 0));
}

/* Takes the event from the register, if it holds one, and describes the rest. */
static void read_setting(running_counter *into, const register_map *map, pmk_unit *unit,
                         const register_row *row, buffer *settings)
{
    explanation meaning;
    uint64_t value = register_read(unit, row, into->number) & row->present & ~row->neutral;
    explain(&meaning, map, row, into->number, value);
    for (field_value *each = meaning.fields; each != meaning.fields + meaning.field_count; each++) {
        if (each->of->kind == FIELD_EVENT) {
            into->event = each->event;
            each->event.is_none = true;
            value &= ~each->mask;
        }
    }
    if ((value & ~meaning.reserved) == 0)
        return;
    buffer_print(settings, "%s%s ", settings->length > 0 ? ", " : "", row->name);
    if (meaning.field_count > 0)
        write_fields(settings, &meaning);
    else
        write_hex(settings, value);
}

static void read_set_up(running_counter *made, const register_map *map, pmk_unit *unit,
                        unsigned number)
{
    buffer settings = {0};
    *made = (running_counter){.number = number, .event.is_none = true};
    for (const register_row *row = map->rows; row != PMK_END(map->rows, map->count); row++) {
        if (row->is_fixed && row->counters == PMK_BIT(number))
            made->event = meaning_of(map, row->code, row->counters);
        else if (sets_up(map, row, number))
            read_setting(made, map, unit, row, &settings);
    }
    snprintf(made->settings, sizeof made->settings, "%s", settings.length ? settings.text : "");
    buffer_free(&settings);
}

static bool counts_carries(const register_map *map, const running_counter *counter)
{
    return map->has_chain_event && counter->event.code == EVENT_CHAIN;
}

bool running_counter_read(running_counter *made, const register_map *map, pmk_unit *unit,
                          unsigned number, uint32_t running)
{
    running_counter next;
    read_set_up(made, map, unit, number);
    if ((unit->busy & PMK_BIT(number)) == 0)
        made->is_shareable = running_cycles(map, unit, &made->shift) != 0;
    if (map->has_chain_event && number % 2 == 0 && (unit->busy & running & PMK_BIT(number + 1))) {
        read_set_up(&next, map, unit, number + 1);
        made->chained = counts_carries(map, &next);
    }
    return !made->event.is_none && !counts_carries(map, made);
}
