#include "targets/event_set.h"

#include <stdlib.h>
#include <string.h>

#include "core/formula.h"
#include "drivers/arm_pmu.h"
#include "drivers/riscv.h"
#include "targets/event_advice.h"
#include "util/buffer.h"

status_reason event_set_reason(const event_set *events, const pmk_slot *slot, int code)
{
    if (code == PMK_E_ACCESS || (code == PMK_WHY(NO_ANSWER) && events->on->fault.text[0]))
        return (status_reason){.code = code, .text = events->on->fault.text};
    if (slot == NULL || slot->unit == NULL)
        return reason_code(code);
    const pmk_unit_type *type = slot->unit->type;
    if (code == PMK_WHY(NO_ADDRESS) && type->span == 0)
        code = WHY(NO_ROUTE_TO_CORE);
    if (code == PMK_WHY(NO_COUNTER) && type->driver == &pmk_riscv_driver)
        code = WHY(NO_HART_COUNTER);
    if (code == PMK_WHY(NO_COUNTER) && type->driver == &pmk_arm_driver &&
        (type->features & ARM_M_PROFILE))
        code = WHY(NO_M_PROFILE_COUNTER);
    return (status_reason){.code = code, .kind = slot->unit->kind};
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
        advise_on_terms(culprit, failure, problem);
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

int refuse_many_events(pmk_problem *problem)
{
    return pmk_fail(problem, PMK_BAD_INPUT, "that is more than 4,096 events: count fewer at once");
}

int check_event_count(const char *list, pmk_problem *problem)
{
    pmk_spec_reader reader;
    pmk_spec spec;
    size_t events = 0;
    pmk_spec_reader_start(&reader, list);
    while (pmk_next_spec(&reader, &spec) > 0)
        events++;
    return events > MOST_EVENTS ? refuse_many_events(problem) : 0;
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

int event_set_plan(event_set *events, target *on, const char *list, pmk_problem *problem)
{
    size_t words = PMK_SET_WORDS(most_slots(on, list), 0);
    pmk_spec_reader reader;
    pmk_spec spec;
    *events = (event_set){on, NULL, copy_string(list), allocate(words, sizeof(uint64_t))};
    pmk_set_make(&events->set, on->context, events->memory, words * sizeof(uint64_t));
    if (check_event_count(list, problem) != 0)
        return -1;
    pmk_spec_reader_start(&reader, events->list);
    for (int error; (error = pmk_next_spec(&reader, &spec)) != 0;) {
        pmk_slot *slot = pmk_set_append(events->set);
        slot->label = spec.whole.at;
        slot->label_length = spec.whole.length;
        if (error > 0)
            error = pmk_resolve_slot(slot, &spec);
        if (error == PMK_WHY(AMBIGUOUS))
            error = spread_over_instances(slot, &spec);
        if (pmk_set_fail(events->set, slot, error) == 0)
            continue;
        if (error == PMK_E_EVENT)
            return refuse_unknown_event(on->context, &spec, problem);
        return error == PMK_WHY(AMBIGUOUS) ? refuse_ambiguous_event(on->context, &spec, problem)
                                           : refuse(events, problem);
    }
    return place(events, problem);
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

static bool has_twin(const pmk_unit *unit)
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
    /* One instance's id must differ from the sum's, so there even the first unit is named. */
    if (has_twin(slot->unit))
        named.unit = &unit;
    if (summed)
        unit.name = strchr(added->event, '/') != NULL ? unit.kind->name : NULL;
    pmk_write_event_id(pmk_buffer_start(&written, id, sizeof id), &named);
    if (!written.writer.failed && strcmp(id, added->event) != 0)
        added->id = copy_string(id);
    if (slot->dead != PMK_WHY(NO_EVENT))
        added->pmu = copy_string(summed ? unit.kind->name : unit.name);
    return added;
}

typedef struct defaults {
    buffer list;
    const pmk_kind *kind;
} defaults;

static int add_default(void *user, pmk_text name, pmk_number *value)
{
    defaults *to = user;
    pmk_request request;
    pmk_spec_reader reader;
    pmk_spec spec;
    pmk_number_set(value, 1, 0);
    pmk_spec_reader_start(&reader, to->list.length > 0 ? to->list.text : "");
    while (pmk_next_spec(&reader, &spec) > 0) {
        if (pmk_same_text(spec.whole, name))
            return PMK_OK;
    }
    if (pmk_find_event(to->kind, name, &request) == 0)
        buffer_print(&to->list, "%s%.*s", to->list.length > 0 ? "," : "", (int)name.length,
                     name.at);
    return PMK_OK;
}

/* A unit's first event is its clock, and its first metric says what it is for. */
static void add_defaults_of(defaults *to, const pmk_kind *kind)
{
    size_t position = 0;
    const pmk_event_name *first = pmk_next_event(kind, &position);
    pmk_number ignored;
    to->kind = kind;
    if (first != NULL)
        add_default(to, pmk_text_of(first->name), &ignored);
    if (kind->metrics != NULL && kind->metrics->name != NULL)
        (void)pmk_formula_evaluate(kind->metrics->formula, add_default, to, &ignored);
}

char *default_events(const target *on)
{
    defaults found = {0};
    const pmk_unit *units = on->context->units;
    for (const pmk_unit *unit = units; unit != NULL && found.list.length == 0; unit = unit->next) {
        for (unsigned index = 0; index <= PMK_PORTABLE_INSTRUCTIONS && unit->route; index++) {
            pmk_request request = {0};
            if (pmk_request_portable(unit->type, index, &request) == 0)
                buffer_print(&found.list, "%s%s", found.list.length > 0 ? "," : "",
                             pmk_portable_name(index));
        }
    }
    bool has_core = found.list.length > 0;
    for (const pmk_unit *unit = units; unit != NULL; unit = unit->next) {
        /* Beside a core, only what the user went to the trouble of adding. */
        if (unit->route != NULL && unit->type->portable == NULL &&
            (!has_core || on->options->pmus.count > 0))
            add_defaults_of(&found, unit->kind);
    }
    return buffer_take(&found.list);
}
