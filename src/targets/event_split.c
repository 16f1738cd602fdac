/* Subsets are tried with the drivers' plans alone, so a slow target is not asked again for each. */
#include "targets/event_split.h"

#include <stdlib.h>

#include "events/describe.h"

enum {
    LEFT_OUT = 0,
    MOST_SLOTS = 256 /* beyond it, no message could hold the answer */
};

typedef struct trial {
    const pmk_slot *unplanned;
    size_t count;
    unsigned *runs; /* each slot's run, counting from 1 */
    pmk_set scratch;
} trial;

static int plan_unit(pmk_set *set, const pmk_unit *unit)
{
    uint32_t setting = 0;
    uint32_t mask = 0;
    PMK_EACH_SLOT (slot, set) {
        if (!pmk_slot_claims(slot, unit))
            continue;
        int error = unit->route != NULL ? unit->type->driver->plan(slot) : PMK_WHY(NO_ADDRESS);
        slot->allowed &= unit->counters & (slot->request.counters ? slot->request.counters : ~0U);
        if (error != 0 && !pmk_means_unavailable(error))
            return error;
        if (error != 0 || slot->allowed == 0) {
            slot->dead = PMK_WHY(NO_COUNTER);
            continue;
        }
        if (((slot->setting ^ setting) & slot->setting_mask & mask) != 0)
            return PMK_WHY(SETTING_CLASH);
        setting |= slot->setting;
        mask |= slot->setting_mask;
    }
    return pmk_place(set, unit, 0) == NULL ? 0 : PMK_WHY(COLLISION);
}

static int try_run(trial *self, unsigned run)
{
    pmk_set *set = &self->scratch;
    int error = 0;
    set->count = 0;
    for (size_t index = 0; index < self->count; index++) {
        if (self->runs[index] != run)
            continue;
        set->slots[set->count] = self->unplanned[index];
        set->slots[set->count++].set = set;
    }
    for (const pmk_unit *unit = set->context->units; unit != NULL && error == 0; unit = unit->next)
        error = plan_unit(set, unit);
    return error;
}

/* An event has several slots where it counts on several units of one kind. */
static bool starts_event(const trial *self, size_t index)
{
    return index == 0 || self->unplanned[index].label != self->unplanned[index - 1].label;
}

static void assign(trial *self, size_t first, unsigned run)
{
    do
        self->runs[first++] = run;
    while (first < self->count && !starts_event(self, first));
}

static void append_run(const trial *self, unsigned run, const char *between, pmk_problem *problem)
{
    const char *separator = "";
    for (size_t index = 0; index < self->count; index++) {
        const pmk_slot *slot = &self->unplanned[index];
        char id[256];
        pmk_buffer written;
        if (self->runs[index] != run || !starts_event(self, index))
            continue;
        /* The label of an event in a group lacks the group's modes. */
        pmk_writer *writer = pmk_buffer_start(&written, id, sizeof id);
        if (slot->request.modes != 0 && slot->dead == 0)
            pmk_write_event_id(writer, slot);
        else
            pmk_write_bytes(writer, slot->label, slot->label_length);
        pmk_problem_append(problem, "%s%s", separator, id);
        separator = between;
    }
}

/* Leaves in run 1 events that fail together, and would not if any one of them were dropped. */
static void narrow(trial *self, const pmk_unit *unit, int failure)
{
    for (size_t index = 0; index < self->count; index++)
        self->runs[index] = self->unplanned[index].unit == unit;
    for (size_t index = self->count; index-- > 0;) {
        if (self->runs[index] == LEFT_OUT)
            continue;
        self->runs[index] = LEFT_OUT;
        self->runs[index] = try_run(self, 1) != failure;
    }
}

/* Returns the number of runs, or 0 if some event fits in none. */
static unsigned share_out(trial *self)
{
    unsigned runs = 0;
    for (size_t index = 0; index < self->count; index++)
        self->runs[index] = LEFT_OUT;
    for (size_t index = 0; index < self->count; index++) {
        for (unsigned run = 1; starts_event(self, index); run++) {
            assign(self, index, run);
            if (try_run(self, run) == 0) {
                runs = run > runs ? run : runs;
                break;
            }
            if (run > runs)
                return 0;
        }
    }
    return runs;
}

/* Planning stopped at the culprit's unit, so those after it do not know their counters yet. */
static void probe_the_rest(const trial *self, const pmk_unit *culprit)
{
    for (pmk_unit *unit = culprit->next; unit != NULL; unit = unit->next) {
        bool used = false;
        for (size_t index = 0; index < self->count; index++)
            used |= self->unplanned[index].unit == unit;
        unit->fault = 0;
        if (used && unit->route != NULL)
            (void)unit->type->driver->probe(unit);
    }
}

void explain_collision(const pmk_set *set, const pmk_slot *unplanned, pmk_problem *problem)
{
    const pmk_unit *unit = set->culprit->unit;
    if (set->count > MOST_SLOTS) {
        pmk_describe(problem, PMK_BAD_INPUT, "%s", pmk_strerror(set->failure));
        return;
    }
    trial self = {unplanned, set->count, allocate(set->count, sizeof *self.runs), *set};
    uint32_t wanted = 0;
    self.scratch.slots = allocate(set->count, sizeof *self.scratch.slots);
    probe_the_rest(&self, unit);
    narrow(&self, unit, set->failure);
    (void)try_run(&self, 1);
    PMK_EACH_SLOT (slot, &self.scratch)
        wanted |= slot->allowed;
    pmk_describe(problem, PMK_BAD_INPUT, "%s", "");
    append_run(&self, 1, " + ", problem);
    if (set->failure == PMK_WHY(COLLISION))
        pmk_problem_append(
            problem, ": these do not fit on the %s together, as they can use only counter%s %s",
            unit->kind->title, (wanted & (wanted - 1)) != 0 ? "s" : "",
            describe_counters(wanted).text);
    else
        pmk_problem_append(problem,
                           ": these need different values of a setting that holds for the whole %s",
                           unit->kind->title);
    unsigned runs = share_out(&self);
    if (runs == 0)
        pmk_problem_append(problem, "; drop or change one");
    else
        pmk_problem_append(problem, "; count them in %u runs:", runs);
    for (unsigned run = 1; run <= runs; run++) {
        pmk_problem_append(problem, "%s -e ", run > 1 ? " and" : "");
        append_run(&self, run, ",", problem);
    }
    free(self.runs);
    free(self.scratch.slots);
}
