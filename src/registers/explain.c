#include "registers/explain.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/arm_state.h"
#include "drivers/e500.h"
#include "drivers/iop310_pmon.h"
#include "drivers/qoriq.h"
#include "drivers/xscale.h"

enum {
    CARRIES = 9 /* out of the device monitor's PMC0 to PMC8 */
};

static event_meaning meaning_of(const register_map *map, uint32_t code, uint32_t counters)
{
    const pmk_unit *unit = map->unit;
    pmk_request request = {.code = code, .counters = counters};
    event_meaning made = {.code = code, .row = pmk_event_of(unit->kind, &request)};
    /* It is no event of its own, so the catalogue does not offer it. */
    static const pmk_event_name chain = {"CHAIN", EVENT_CHAIN, 0,
                                         "Carries out of the counter before"};
    if (unit->type->driver == &pmk_arm_driver && arm_has(unit, ARM_V3 | ARM_M_PROFILE) &&
        code == EVENT_CHAIN)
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
    *made = (explanation){.map = map, .row = row, .value = value};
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

void write_purpose(buffer *to, const explanation *of)
{
    const register_row *row = of->row;
    size_t start = to->length;
    if (of->value == 0 && row->when_zero != NULL) {
        buffer_put(to, row->when_zero);
        return;
    }
    if (row->role == ROLE_SELECTOR) {
        buffer_print(to, "select counter %" PRIu64, of->value);
        return;
    }
    if (row->role == ROLE_STOPS || row->role == ROLE_STARTS || of->field_count == 0) {
        buffer_put(to, row->help);
        return;
    }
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

void write_hex(buffer *to, uint64_t value)
{
    buffer_print(to, "0x%0*" PRIX64, value > UINT32_MAX ? 16 : 8, value);
}

static void warn(string_list *warnings, buffer *text)
{
    warnings->items = reallocate(warnings->items, warnings->count + 1, sizeof *warnings->items);
    warnings->items[warnings->count++] = buffer_take(text);
}

static const event_meaning *first_event(const explanation *of)
{
    for (size_t index = 0; index < of->field_count; index++) {
        if (of->fields[index].of->kind == FIELD_EVENT)
            return &of->fields[index].event;
    }
    return NULL;
}

/* The register of another unit that could be mistaken for this one. */
static const register_row *twin_in(const register_map *other, const explanation *of)
{
    const pmk_driver *driver = of->map->unit->type->driver;
    if (other->unit->type->driver == driver || of->row->role == ROLE_COUNTER)
        return NULL;
    if (driver == &pmk_iop310_pmon_driver)
        return of->row->reg != PMON_EMISR ? register_at(other, XSCALE_PMNC) : NULL;
    const register_row *same = register_named(other, pmk_text_of(of->row->name));
    /* The device monitor has more counters than the core, and its first has no event. */
    if (driver == &pmk_qoriq_driver && same == NULL && first_event(of) != NULL)
        return register_at(other, E500_PMLCA(0));
    if (driver == &pmk_e500_driver && same != NULL && of->row->counters == PMK_BIT(0))
        return register_at(other, same->reg + (QORIQ_PMLCA(1) - QORIQ_PMLCA(0)));
    return same;
}

static bool fits_better(const explanation *here, const explanation *there)
{
    const event_meaning *mine = first_event(here);
    const event_meaning *theirs = first_event(there);
    if (there->reserved != 0 || here->reserved != 0)
        return there->reserved == 0;
    if (mine == NULL || theirs == NULL || mine->row != NULL || mine->is_none)
        return false;
    /* Every core event has a name, so an unknown code there is foreign. Most device codes have
     * none, so there only the core's best-known events stand out. */
    return here->map->unit->type->driver == &pmk_e500_driver || theirs->portable != NULL;
}

static void warn_of_other_unit(const paper_chip *chip, const explanation *of,
                               const register_map *other, string_list *warnings)
{
    const register_row *twin = twin_in(other, of);
    explanation there;
    buffer text = {0};
    if (twin == NULL)
        return;
    explain(&there, other, twin, 0, of->value);
    if (!fits_better(of, &there))
        return;
    const event_meaning *event = first_event(&there);
    buffer_print(&text, "this value looks meant for the other unit, %s (the %s), where it means ",
                 other->unit->name, other->unit->kind->title);
    /* Its name would hold for one of that unit's counters only. */
    if (event != NULL && other->unit->type->driver == &pmk_qoriq_driver &&
        event->code >= QORIQ_FIRST_SPECIFIC)
        buffer_print(&text, "counter-specific event %" PRIu32, event->code - QORIQ_FIRST_SPECIFIC);
    else
        write_purpose(&text, &there);
    if (event != NULL && event->portable != NULL)
        buffer_print(&text, ". The %s cannot count that; see pmukit encode --chip %s -e %s",
                     of->map->unit->kind->title, chip->on->context->chip, event->portable);
    const event_meaning *own = first_event(of);
    if (of->map->unit->type->driver == &pmk_qoriq_driver && own != NULL &&
        (of->map->unit->features & QORIQ_KNOWN_CARRIES) && own->code - QORIQ_FIRST_CARRY < CARRIES)
        buffer_print(&text, ". Here it counts carries out of PMC%" PRIu32 ", for a chain",
                     own->code - QORIQ_FIRST_CARRY);
    warn(warnings, &text);
}

static void warn_of_event(const explanation *of, const field_value *selects, string_list *warnings)
{
    const event_meaning *event = &selects->event;
    const pmk_unit *unit = of->map->unit;
    buffer text = {0};
    if (event->row != NULL || event->portable != NULL || event->is_none)
        return;
    if (unit->type->driver != &pmk_qoriq_driver) {
        buffer_print(&text, "%s %" PRIu32 " is not an event that pmukit knows on the %s",
                     selects->of->name, event->code, unit->kind->title);
        warn(warnings, &text);
        return;
    }
    event_meaning specific =
        meaning_of(of->map, event->code + QORIQ_FIRST_SPECIFIC, of->row->counters);
    if (event->code < QORIQ_FIRST_SPECIFIC && specific.row != NULL) {
        buffer_print(&text, "this is %s; for %s (%s) add 64, which gives EVENT %" PRIu32,
                     event->notation, specific.notation, specific.row->name, specific.code);
        warn(warnings, &text);
    }
}

void find_mistakes(const paper_chip *chip, const explanation *of, string_list *warnings)
{
    if (of->reserved != 0) {
        buffer text = {0};
        buffer_put(&text, "bits ");
        write_hex(&text, of->reserved);
        buffer_print(&text, " are reserved on the %s; write them as 0", of->map->unit->kind->title);
        warn(warnings, &text);
    }
    for (size_t index = 0; index < chip->map_count; index++)
        warn_of_other_unit(chip, of, &chip->maps[index], warnings);
    for (size_t index = 0; index < of->field_count; index++) {
        if (of->fields[index].of->kind == FIELD_EVENT)
            warn_of_event(of, &of->fields[index], warnings);
    }
}
