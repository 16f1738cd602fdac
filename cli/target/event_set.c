#include "target/event_set.h"

#include <stdlib.h>
#include <string.h>

#include "hosted/nearest.h"

static int refuse_unknown(const target *on, const pmk_spec *spec, pmk_problem *problem)
{
    pmk_nearest nearest;
    pmk_nearest_start(&nearest, spec->name);
    for (unsigned index = 0; index < PMK_PORTABLE_COUNT; index++)
        pmk_nearest_offer(&nearest, pmk_portable_name(index));
    for (const pmk_unit *unit = on->context->units; unit != NULL; unit = unit->next) {
        size_t position = 0;
        for (const pmk_event_name *row; (row = pmk_next_event(unit->kind, &position)) != NULL;)
            pmk_nearest_offer(&nearest, row->name);
    }
    pmk_describe(problem, PMK_BAD_INPUT, "no event '%.*s'", (int)spec->whole.length,
                 spec->whole.at);
    if (!pmk_nearest_suggest(&nearest, problem))
        pmk_problem_append(problem, "; pmukit list shows them");
    return -1;
}

char *event_set_reason(const event_set *events, const pmk_slot *slot, int reason)
{
    if (reason == PMK_E_ACCESS || (reason == PMK_WHY(NO_ANSWER) && events->on->fault.text[0]))
        return copy_string(events->on->fault.text);
    if (slot == NULL || slot->unit == NULL)
        return copy_string(pmk_strerror(reason));
    const char *title = slot->unit->kind->title;
    if (reason == PMK_WHY(NO_EVENT))
        return format_string("the %s has no such event", title);
    if (reason == PMK_WHY(NO_FILTER))
        return format_string("the %s cannot filter by that mode: drop :u, :k or :h", title);
    if (reason == PMK_WHY(NO_FEATURE))
        return format_string("the %s lacks that feature: drop the qualifier", title);
    return copy_string(pmk_strerror(reason));
}

static int refuse(const event_set *events, pmk_problem *problem)
{
    const pmk_slot *culprit = events->set->culprit;
    int failure = events->set->failure;
    char *reason = event_set_reason(events, culprit, failure);
    bool target_failed =
        failure == PMK_E_ACCESS || failure == PMK_E_BUSY || failure == PMK_WHY(NO_ANSWER);
    enum pmk_blame blame = target_failed ? PMK_FAILED : PMK_BAD_INPUT;
    if (culprit != NULL && failure != PMK_E_ACCESS)
        pmk_describe(problem, blame, "%.*s: %s", (int)culprit->label_length, culprit->label,
                     reason);
    else
        pmk_describe(problem, blame, "%s", reason);
    free(reason);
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
        if (unit->kind != kind)
            return PMK_WHY(AMBIGUOUS);
        pmk_slot *instance = unit == slot->unit ? slot : pmk_set_append(set);
        instance->unit = unit;
        instance->request = request;
        instance->label = slot->label;
        instance->label_length = slot->label_length;
    }
    return error;
}

static size_t most_slots(const target *on, const char *list)
{
    size_t events = 1;
    size_t units = 1;
    for (; *list != '\0'; list++)
        events += *list == ',';
    for (const pmk_unit *unit = on->context->units; unit != NULL; unit = unit->next)
        units++;
    return events * units;
}

int event_set_plan(event_set *events, target *on, const char *list, pmk_problem *problem)
{
    size_t words = PMK_SET_WORDS(most_slots(on, list), 0);
    pmk_spec_reader reader;
    pmk_spec spec;
    *events = (event_set){on, NULL, copy_string(list), allocate(words, sizeof(uint64_t))};
    pmk_set_make(&events->set, on->context, events->memory, words * sizeof(uint64_t));
    pmk_spec_reader_start(&reader, events->list);
    for (int error; (error = pmk_next_spec(&reader, &spec)) != 0;) {
        pmk_slot *slot = pmk_set_append(events->set);
        slot->label = spec.whole.at;
        slot->label_length = spec.whole.length;
        if (error > 0)
            error = pmk_resolve_slot(slot, &spec);
        if (error == PMK_WHY(AMBIGUOUS))
            error = spread_over_instances(slot, &spec);
        if (pmk_set_fail(events->set, slot, error) != 0)
            return error == PMK_E_EVENT ? refuse_unknown(on, &spec, problem)
                                        : refuse(events, problem);
    }
    return pmk_set_plan(events->set) == 0 ? 0 : refuse(events, problem);
}

int event_set_start(event_set *events, pmk_problem *problem)
{
    return pmk_set_start(events->set) == 0 ? 0 : refuse(events, problem);
}

int event_set_close(event_set *events, pmk_problem *problem)
{
    int result = 0;
    if (events->set != NULL && events->set->running && pmk_close(events->set) != 0)
        result = pmk_fail(problem, PMK_FAILED, "the counter set-up could not be restored: %s",
                          events->on->fault.text);
    free(events->list);
    free(events->memory);
    *events = (event_set){0};
    return result;
}

count *event_set_add_count(const event_set *events, const pmk_slot *slot, record *into)
{
    count *added = record_add_count(into, slot->label, slot->label_length);
    char id[256];
    pmk_buffer buffer;
    (void)events;
    pmk_write_event_id(pmk_buffer_start(&buffer, id, sizeof id), slot);
    if (!buffer.writer.failed && strcmp(id, added->event) != 0)
        added->id = copy_string(id);
    if (slot->dead != PMK_WHY(NO_EVENT))
        added->pmu = copy_string(slot->unit->name);
    return added;
}

char *default_events(const target *on)
{
    const char *names[PMK_PORTABLE_COUNT];
    string_list list = {names, 0};
    for (const pmk_unit *unit = on->context->units; unit && list.count == 0; unit = unit->next) {
        for (unsigned index = 0; index <= PMK_PORTABLE_INSTRUCTIONS && unit->route; index++) {
            pmk_request request = {0};
            if (pmk_request_portable(unit->type, index, &request) == 0)
                names[list.count++] = pmk_portable_name(index);
        }
    }
    return join_list(&list);
}
