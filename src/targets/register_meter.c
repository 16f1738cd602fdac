#include "targets/register_meter.h"

#include <stdlib.h>

#include "os/lib/clock.h"
#include "targets/event_set.h"
#include "targets/foreign.h"
#include "targets/offer.h"

typedef struct register_meter {
    meter base;
    event_set events;
    uint64_t halted_ns; /* the target's, at the last read */
    bool *lost;         /* per slot: its state was lost, which a read makes the set forget */
} register_meter;

static int poll_counters(meter *base, pmk_problem *problem)
{
    const event_set *events = &((register_meter *)base)->events;
    pmk_problem later;
    if (target_enter(events->on, problem) != 0)
        return -1;
    events->on->fault.text[0] = '\0';
    int error = pmk_fold(events->set);
    if (error != 0) {
        pmk_describe(problem, PMK_FAILED, "%s",
                     reason_sentence(event_set_reason(events, NULL, error)));
    }
    int left = target_leave(events->on, error == 0 ? problem : &later);
    return error != 0 ? -1 : left;
}

/* Sums the slots of one event, which start at `first`. Returns the slot after them. */
static const pmk_slot *add_event(const event_set *events, const pmk_slot *first, record *into)
{
    const pmk_slot *end = events->set->slots + events->set->count;
    const pmk_slot *slot = first;
    bool several = first + 1 != end && first[1].label == first->label;
    count *added = event_set_add_count(first, into);
    const pmk_slot *worst_slot = first;
    pmk_count worst = {0};
    uint64_t sum = 0;
    for (; slot != end && slot->label == first->label; slot++) {
        pmk_count numbers;
        pmk_slot_count(slot, &numbers);
        sum += numbers.value;
        if (several && numbers.status != PMK_UNAVAILABLE)
            count_add_part(added, slot->unit->name, numbers.value);
        if (numbers.status > worst.status) {
            worst = numbers;
            worst_slot = slot;
        }
    }
    count_add_sample(added, sum, worst.status, event_set_reason(events, worst_slot, worst.reason));
    return slot;
}

static int read_counters(meter *base, record *into, pmk_problem *problem)
{
    register_meter *self = (register_meter *)base;
    pmk_set *set = self->events.set;
    if (poll_counters(base, problem) != 0)
        return -1;
    for (const pmk_slot *slot = set->slots; slot != PMK_END(set->slots, set->count);)
        slot = add_event(&self->events, slot, into);
    for (size_t index = 0; index < set->count; index++)
        self->lost[index] |= set->slots[index].doubt == PMK_WHY(STATE_LOST);
    pmk_set_rebase(set);
    into->halted_ns += self->events.on->halted_ns - self->halted_ns;
    self->halted_ns = self->events.on->halted_ns;
    return 0;
}

static int close_meter(meter *base, pmk_problem *problem)
{
    register_meter *self = (register_meter *)base;
    pmk_problem later;
    int result = target_enter(self->events.on, problem);
    pmk_set *set = self->events.set;
    /* A driver leaves alone the counters that it knows somebody else has taken over. */
    if (result == 0)
        (void)pmk_fold(set);
    for (size_t index = 0; index < set->count; index++) {
        if (self->lost[index])
            set->slots[index].doubt = PMK_WHY(STATE_LOST);
    }
    result |= event_set_close(&self->events, result == 0 ? problem : &later);
    free(self->lost);
    free(self);
    return result;
}

static int start(register_meter *self, pmk_problem *problem)
{
    event_set *events = &self->events;
    if (event_set_start(events, problem) != 0)
        return -1;
    const pmk_route *route = events->set->slots->unit->route;
    bool batches = route != NULL && route->begin_sample != NULL;
    /* A route that batches reads learns them from the first reading, which is slow. So counting
     * starts at a second one. Like every reading, it is timed by when it began. */
    self->base.started_ns = pmk_now_ns();
    if (batches)
        (void)pmk_reset(events->set);
    int result = target_leave(events->on, problem);
    if (!batches)
        self->base.started_ns = pmk_now_ns();
    return result;
}

static meter *open_meter(target *on, const meter_request *request, pmk_problem *problem)
{
    register_meter *self = allocate(1, sizeof *self);
    self->base = (meter){.read = read_counters, .poll = poll_counters, .close = close_meter};
    if (target_claim(on, problem) != 0 || target_enter(on, problem) != 0 ||
        event_set_plan(&self->events, on, &request->events, problem) != 0 ||
        start(self, problem) != 0) {
        pmk_problem ignored;
        event_set_close(&self->events, &ignored);
        free(self);
        return NULL;
    }
    self->base.counts_nothing = true;
    PMK_EACH_SLOT (slot, self->events.set) {
        self->base.counts_nothing &= slot->dead != 0;
        if (foreign_settings(slot) != NULL && !request->quiet)
            note("%.*s: " FOREIGN_SETTINGS_FORMAT, (int)slot->label_length, slot->label,
                 foreign_settings(slot));
    }
    self->base.poll_ns = event_set_poll_ns(&self->events);
    self->halted_ns = on->halted_ns;
    self->lost = allocate(self->events.set->count, sizeof *self->lost);
    return &self->base;
}

const counter_operations register_counters = {target_kinds, units_add_defaults, open_meter,
                                              units_offer, units_lack};
