#include "registers/mistakes.h"

#include <inttypes.h>

#include "core/context.h"
#include "drivers/e500.h"
#include "drivers/iop310_pmon.h"
#include "drivers/qoriq.h"
#include "drivers/xscale.h"

enum {
    CARRIES = 9 /* out of the device monitor's PMC0 to PMC8 */
};

static const event_meaning *first_event(const explanation *of)
{
    for (size_t index = 0; index < of->field_count; index++) {
        if (of->fields[index].of->kind == FIELD_EVENT)
            return &of->fields[index].event;
    }
    return NULL;
}

static const register_row *namesake(const register_map *other, const explanation *of)
{
    return register_named(other, pmk_text_of(of->row->name));
}

static const register_row *twin_of_pmon(const register_map *other, const explanation *of)
{
    return of->row->reg != PMON_EMISR ? register_at(other, XSCALE_PMNC) : NULL;
}

/* The device monitor has more counters than the core. */
static const register_row *twin_of_qoriq(const register_map *other, const explanation *of)
{
    const register_row *same = namesake(other, of);
    return same == NULL && first_event(of) != NULL ? register_at(other, E500_PMLCA(0)) : same;
}

/* The device monitor's first counter has no event, so the core's first is like its second. */
static const register_row *twin_of_e500(const register_map *other, const explanation *of)
{
    const register_row *same = namesake(other, of);
    if (same == NULL || of->row->counters != PMK_BIT(0))
        return same;
    return register_at(other, same->reg + (QORIQ_PMLCA(1) - QORIQ_PMLCA(0)));
}

/* What is particular to the units that share a chip with another. */
typedef struct neighbour {
    const pmk_driver *driver; /* null in the last row, which is for all others */
    /* The register of the other unit that could be mistaken for this one, or null. */
    const register_row *(*twin)(const register_map *other, const explanation *of);
    bool names_every_event; /* so a code with no name is not its own */
    bool has_qoriq_codes;   /* most have no name; some are carries, or depend on the counter */
} neighbour;

static const neighbour *row_of(const register_map *map)
{
    static const neighbour rows[] = {
        {&pmk_iop310_pmon_driver, .twin = twin_of_pmon},
        {&pmk_qoriq_driver, .twin = twin_of_qoriq, .has_qoriq_codes = true},
        {&pmk_e500_driver, .twin = twin_of_e500, .names_every_event = true},
        {NULL, .twin = namesake},
    };
    const neighbour *row = rows;
    while (row->driver != NULL && row->driver != map->unit->type->driver)
        row++;
    return row;
}

static const register_row *twin_in(const register_map *other, const explanation *of)
{
    if (other->unit->type->driver == of->map->unit->type->driver || of->row->role == ROLE_COUNTER)
        return NULL;
    return row_of(of->map)->twin(other, of);
}

static bool fits_better(const explanation *here, const explanation *there)
{
    const event_meaning *mine = first_event(here);
    const event_meaning *theirs = first_event(there);
    if (there->reserved != 0 || here->reserved != 0)
        return there->reserved == 0;
    if (mine == NULL || theirs == NULL || mine->row != NULL || mine->is_none)
        return false;
    /* Where most codes have no name, only the other unit's best-known events stand out. */
    return row_of(here->map)->names_every_event || theirs->portable != NULL;
}

static void warn_of_other_unit(const explanation *of, const register_map *other,
                               string_list *warnings)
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
    if (event != NULL && row_of(other)->has_qoriq_codes && event->code >= QORIQ_FIRST_SPECIFIC)
        buffer_print(&text, "counter-specific event %" PRIu32, event->code - QORIQ_FIRST_SPECIFIC);
    else
        write_purpose(&text, &there);
    if (event != NULL && event->portable != NULL)
        buffer_print(&text, ". The %s cannot count that; see pmukit encode --chip %s -e %s",
                     of->map->unit->kind->title, other->unit->context->chip, event->portable);
    const event_meaning *own = first_event(of);
    if (row_of(of->map)->has_qoriq_codes && own != NULL &&
        (of->map->unit->features & QORIQ_KNOWN_CARRIES) && own->code - QORIQ_FIRST_CARRY < CARRIES)
        buffer_print(&text, ". Here it counts carries out of PMC%" PRIu32 ", for a chain",
                     own->code - QORIQ_FIRST_CARRY);
    string_list_add(warnings, buffer_take(&text));
}

static void warn_of_event(const explanation *of, const field_value *selects, string_list *warnings)
{
    const event_meaning *event = &selects->event;
    const pmk_unit *unit = of->map->unit;
    buffer text = {0};
    if (event->row != NULL || event->portable != NULL || event->is_none)
        return;
    if (!row_of(of->map)->has_qoriq_codes) {
        buffer_print(&text, "%s %" PRIu32 " is not an event that pmukit knows on the %s",
                     selects->of->name, event->code, unit->kind->title);
        string_list_add(warnings, buffer_take(&text));
        return;
    }
    event_meaning specific =
        meaning_of(of->map, event->code + QORIQ_FIRST_SPECIFIC, of->row->counters);
    if (event->code < QORIQ_FIRST_SPECIFIC && specific.row != NULL) {
        buffer_print(&text, "this is %s; for %s (%s) add 64, which gives EVENT %" PRIu32,
                     event->notation, specific.notation, specific.row->name, specific.code);
        string_list_add(warnings, buffer_take(&text));
    }
}

void find_mistakes(const register_map *maps, size_t map_count, const explanation *of,
                   string_list *warnings)
{
    if (of->reserved != 0) {
        buffer text = {0};
        buffer_put(&text, "bits ");
        write_hex(&text, of->reserved);
        buffer_print(&text, " are reserved on the %s; write them as 0", of->map->unit->kind->title);
        string_list_add(warnings, buffer_take(&text));
    }
    for (size_t index = 0; index < map_count; index++)
        warn_of_other_unit(of, &maps[index], warnings);
    for (size_t index = 0; index < of->field_count; index++) {
        if (of->fields[index].of->kind == FIELD_EVENT)
            warn_of_event(of, &of->fields[index], warnings);
    }
}
