#include "targets/offer.h"

#include <stdlib.h>
#include <string.h>

#include "core/formula.h"
#include "events/describe.h"
#include "targets/event_set.h"
#include "targets/foreign.h"

typedef struct defaults {
    event_list *list;
    const pmk_kind *kind;
} defaults;

static void add_named(event_list *into, const char *name)
{
    pmk_problem ignored; /* a name that is no event is left out */
    (void)event_list_need(into, name, &ignored);
}

static int add_input(void *user, pmk_text name, pmk_number *value)
{
    const defaults *to = user;
    pmk_request request;
    char *text = copy_text(name.at, name.length);
    if (pmk_find_event(to->kind, name, &request) == 0)
        add_named(to->list, text);
    free(text);
    pmk_number_set(value, 1, 0);
    return PMK_OK;
}

/* A unit's first event is its clock, and its first metric says what it is for. */
static void add_defaults_of(const pmk_kind *kind, event_list *into)
{
    size_t position = 0;
    const pmk_event_name *first = pmk_next_event(kind, &position);
    pmk_number ignored;
    if (first != NULL)
        add_named(into, first->name);
    if (kind->metrics != NULL && kind->metrics->name != NULL)
        (void)pmk_formula_evaluate(kind->metrics->formula, add_input, &(defaults){into, kind},
                                   &ignored);
}

void units_add_defaults(const target *on, const event_list *needed, event_list *into)
{
    const pmk_unit *units = on->context->units;
    if (needed->count > 0)
        return;
    for (const pmk_unit *unit = units; unit != NULL && into->count == 0; unit = unit->next) {
        bool has_one_counter = unit->type->counters == PMK_BIT(0);
        unsigned last = has_one_counter ? PMK_PORTABLE_CYCLES : PMK_PORTABLE_INSTRUCTIONS;
        for (unsigned index = 0; index <= last && unit->route; index++) {
            pmk_request request = {0};
            if (pmk_request_portable(unit->type, index, &request) == 0)
                add_named(into, pmk_portable_name(index));
        }
    }
    bool has_core = into->count > 0;
    for (const pmk_unit *unit = units; unit != NULL; unit = unit->next) {
        /* Beside a core, only if the user added units with --pmu. */
        if (unit->route != NULL && unit->type->portable == NULL &&
            (!has_core || on->options->pmus.count > 0))
            add_defaults_of(unit->kind, into);
    }
}

static const char *portable_help(const target *on, unsigned index)
{
    for (const pmk_unit *unit = on->context->units; unit != NULL; unit = unit->next) {
        pmk_request request = {0};
        const pmk_event_name *row = pmk_request_portable(unit->type, index, &request) == 0
                                        ? pmk_event_of(unit->kind, &request)
                                        : NULL;
        if (row != NULL)
            return row->help;
    }
    return NULL;
}

void units_offer(const target *on, event_visitor visit, void *user)
{
    for (unsigned index = 0; index < PMK_PORTABLE_COUNT; index++)
        visit(user, pmk_portable_name(index), portable_help(on, index), false);
    for (const pmk_unit *unit = on->context->units; unit != NULL; unit = unit->next) {
        /* Where a kernel counts for the core, no unit of the context is the main one. */
        bool is_main = !on->scheme->has_processes && unit == on->context->units;
        size_t position = 0;
        for (const pmk_event_name *row; (row = pmk_next_event(unit->kind, &position)) != NULL;) {
            char *event =
                is_main ? copy_string(row->name) : format_string("%s/%s/", unit->name, row->name);
            visit(user, event, row->help, false);
            free(event);
        }
    }
}

/* The target is reached only for a unit that nothing has probed yet, since on some cores each
 * access is a halt. */
static int plan_event(target *on, pmk_spec event, pmk_slot *slot)
{
    pmk_problem ignored;
    event_set planned;
    int reason = pmk_resolve_slot(slot, &event);
    if (reason != 0 || slot->dead != 0)
        return reason != 0 ? reason : slot->dead;
    if (slot->unit->counters != 0)
        return plan_alone(slot->unit, &slot->request, NULL);
    if (target_enter(on, &ignored) != 0)
        return 0;
    reason = event_set_plan(&planned, on, &(event_list){&event, 1}, &ignored) != 0
                 ? planned.set->failure
                 : planned.set->slots->dead;
    (void)event_set_close(&planned, &ignored);
    return reason;
}

char *units_lack(target *on, const pmk_spec *event)
{
    pmk_set set = {.context = on->context};
    pmk_slot slot = {.set = &set};
    if (foreign_unit_of(on, event) != NULL)
        return copy_string(reason_sentence(reason_code(WHY(SET_BY_FIRMWARE))));
    int reason = plan_event(on, *event, &slot);
    /* Whether a counter is free shows only when pmukit has given its own back; and an event of
     * several like units is counted on all. */
    if (reason == 0 || reason == PMK_E_BUSY || reason == PMK_WHY(AMBIGUOUS))
        return NULL;
    const char *lack =
        reason_sentence(event_set_reason(&(event_set){.on = on, .set = &set}, &slot, reason));
    /* The remedy for these is to drop a qualifier, which suits only an event that was typed. */
    bool cause_only = reason == PMK_WHY(NO_FILTER) || reason == PMK_WHY(NO_FEATURE);
    return copy_text(lack, cause_only ? strcspn(lack, ":") : strlen(lack));
}
