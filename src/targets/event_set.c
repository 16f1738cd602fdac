#include "targets/event_set.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "os/lib/clock.h"
#include "targets/event_advice.h"
#include "targets/event_split.h"
#include "targets/foreign.h"
#include "targets/traits.h"

status_reason event_set_reason(const event_set *events, const pmk_slot *slot, int code)
{
    if (code == PMK_E_ACCESS || (code == PMK_WHY(NO_ANSWER) && events->on->fault.text[0]))
        return (status_reason){.code = code, .text = events->on->fault.text};
    if (slot == NULL || slot->unit == NULL)
        return reason_code(code);
    const pmk_unit_type *type = slot->unit->type;
    if (code == PMK_WHY(NO_ADDRESS) && type->span == 0)
        code = WHY(NO_ROUTE_TO_CORE);
    if (slot->foreign != NULL && (code == PMK_WHY(NO_COUNTER) || code == PMK_E_ARGUMENT))
        code = code == PMK_E_ARGUMENT ? WHY(SET_BY_FIRMWARE) : WHY(NOT_RUN_BY_FIRMWARE);
    if (code == PMK_WHY(NO_COUNTER) && unit_traits_of(type)->no_counter != 0)
        code = unit_traits_of(type)->no_counter;
    return (status_reason){.code = code, .kind = slot->unit->kind};
}

const pmk_spec *event_of_slot(const event_set *events, const pmk_slot *slot)
{
    const pmk_spec *event = events->list->items;
    for (; event->whole.at != slot->label; event++)
        assert(event + 1 != PMK_END(events->list->items, events->list->count));
    return event;
}

static int refuse(const event_set *events, pmk_problem *problem)
{
    const pmk_slot *culprit = events->set->culprit;
    int failure = (int)events->set->failure;
    const char *reason = reason_sentence(event_set_reason(events, culprit, failure));
    bool target_failed =
        failure == PMK_E_ACCESS || failure == PMK_E_BUSY || failure == PMK_WHY(NO_ANSWER);
    enum pmk_blame blame = target_failed ? PMK_FAILED : PMK_BAD_INPUT;
    if (culprit != NULL && failure != PMK_E_ACCESS)
        pmk_describe(problem, blame, "%.*s: %s", (int)culprit->label_length, culprit->label,
                     reason);
    else
        pmk_describe(problem, blame, "%s", reason);
    if (culprit != NULL && (failure == PMK_WHY(QUALIFIER) || failure == PMK_WHY(RANGE)))
        advise_on_terms(culprit, event_of_slot(events, culprit), failure, problem);
    return -1;
}

/* Gives the event a slot on every unit that it fits, if those are all of one kind. */
static int spread_over_instances(pmk_slot *slot, const pmk_spec *spec)
{
    pmk_set *set = slot->set;
    const pmk_kind *kind = slot->unit->kind;
    int error = 0;
    pmk_request request = {0};
    enum pmk_fit best = pmk_resolve(slot->unit, spec, &request, &error);
    for (pmk_unit *unit = slot->unit; unit != NULL && error == 0; unit = unit->next) {
        int found = 0;
        request = (pmk_request){0};
        if (pmk_resolve(unit, spec, &request, &found) != best)
            continue;
        if (strcmp(unit->kind->name, kind->name) != 0)
            return PMK_WHY(AMBIGUOUS);
        pmk_slot *instance = unit == slot->unit ? slot : pmk_set_append(set);
        instance->unit = unit;
        instance->request = request;
        instance->label = slot->label;
        instance->label_length = slot->label_length;
    }
    return error;
}

static size_t most_slots(const target *on, const event_list *list)
{
    size_t units = 1;
    for (const pmk_unit *unit = on->context->units; unit != NULL; unit = unit->next)
        units++;
    return list->count * units;
}

static int place(event_set *events, pmk_problem *problem)
{
    pmk_set *set = events->set;
    pmk_slot *unplanned = allocate(set->count + 1, sizeof *unplanned);
    memcpy(unplanned, set->slots, set->count * sizeof *unplanned);
    int error = pmk_set_plan(set);
    if (error == PMK_WHY(COLLISION) || error == PMK_WHY(SETTING_CLASH))
        explain_collision(set, unplanned, problem);
    else if (error != 0)
        refuse(events, problem);
    free(unplanned);
    return error == 0 ? 0 : -1;
}

int event_set_plan(event_set *events, target *on, const event_list *list, pmk_problem *problem)
{
    size_t words = PMK_SET_WORDS(most_slots(on, list), 0);
    *events = (event_set){.on = on, .list = list, .memory = allocate(words, sizeof(uint64_t))};
    pmk_set_make(&events->set, on->context, events->memory, words * sizeof(uint64_t));
    for (const pmk_spec *spec = list->items; spec != PMK_END(list->items, list->count); spec++) {
        pmk_slot *slot = pmk_set_append(events->set);
        pmk_unit *foreign = foreign_unit_of(on, spec);
        int error =
            foreign ? foreign_resolve_slot(slot, foreign, spec) : pmk_resolve_slot(slot, spec);
        if (error == PMK_WHY(AMBIGUOUS))
            error = spread_over_instances(slot, spec);
        if (pmk_set_fail(events->set, slot, error) == 0)
            continue;
        if (error == PMK_E_EVENT)
            return refuse_unknown_event(on->context, spec, problem);
        return error == PMK_WHY(AMBIGUOUS) ? refuse_ambiguous_event(on->context, spec, problem)
                                           : refuse(events, problem);
    }
    return place(events, problem);
}

int event_set_start(event_set *events, pmk_problem *problem)
{
    return pmk_set_start(events->set) == 0 ? 0 : refuse(events, problem);
}

uint64_t event_set_poll_ns(const event_set *events)
{
    uint64_t wrap_ns = pmk_safe_ticks(events->set);
    /* Three reads in the time of a wrap leave room for a late one, and tell a reset from a wrap. */
    return wrap_ns != UINT64_MAX ? wrap_ns / 3 : PMK_NEVER;
}

int event_set_close(event_set *events, pmk_problem *problem)
{
    int result = 0;
    if (events->set != NULL && events->set->running && pmk_close(events->set) != 0)
        result = pmk_fail(problem, PMK_FAILED, "the counter set-up could not be restored: %s",
                          events->on->fault.text);
    size_t owned = events->set != NULL && !events->borrows ? events->set->count : 0;
    for (size_t index = 0; index < owned; index++)
        foreign_release(&events->set->slots[index]);
    free(events->memory);
    *events = (event_set){0};
    return result;
}

static bool has_other_instance(const pmk_unit *unit)
{
    for (const pmk_unit *other = unit->context->units; other != NULL; other = other->next) {
        if (other != unit && strcmp(other->kind->name, unit->kind->name) == 0)
            return true;
    }
    return false;
}

count *event_set_add_count(const pmk_slot *slot, record *into)
{
    count *added = record_add_count(into, slot->label, slot->label_length);
    bool summed = slot + 1 != slot->set->slots + slot->set->count && slot[1].label == slot->label;
    pmk_slot named = *slot;
    pmk_unit unit = *slot->unit;
    char id[256];
    pmk_buffer written;
    /* An id names its unit unless that is the context's first, which a copy never is. One
     * instance's id must differ from that of the sum of all. */
    if (has_other_instance(slot->unit))
        named.unit = &unit;
    if (summed)
        unit.name = strchr(added->event, '/') != NULL ? unit.kind->name : NULL;
    pmk_write_event_id(pmk_buffer_start(&written, id, sizeof id), &named);
    /* The firmware's count of an event must not pass for pmukit's own. */
    if (slot->foreign == NULL && !written.writer.failed && strcmp(id, added->event) != 0)
        added->id = copy_string(id);
    if (slot->dead != PMK_WHY(NO_EVENT))
        added->pmu = copy_string(summed ? unit.kind->name : unit.name);
    return added;
}
