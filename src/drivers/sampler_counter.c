/* The sampler, with a counter as its timer. */
#include "core/sampler.h"
#include "drivers/overflow.h"

#if !PMK_LEAN

typedef struct counting {
    pmk_follower follower;
    pmk_sampler *sampler;
    pmk_context *context;
    pmk_set *events;
    uint64_t due; /* the position at which the counter overflows */
} counting;

PMK_STATIC_ASSERT(counting_fits, sizeof(counting) <= PMK_SAMPLER_TAIL_BYTES);

/* A closed set's memory is the user's again, so only the context's list can tell. */
static bool is_running(const counting *self)
{
    const pmk_set *set = self->context->sets;
    while (set != NULL && set != self->events)
        set = set->next;
    return set != NULL && pmk_set_check(set) == 0 && !set->changing;
}

static uint32_t reload(counting *self)
{
    pmk_slot *slot = self->events->slots;
    uint32_t period = pmk_next_period(self->sampler);
    self->due = pmk_position(self->events, slot->lane) + period;
    slot->unit->fault = 0;
    slot->raw = (pmk_raw)pmk_overflow_after(slot, period);
    pmk_slot_restart(slot);
    return period;
}

/* If the counter had overflowed by the set's last reading, that has taken its flag: writes an entry
 * of that kind, and returns the next period. Otherwise returns 0. */
static uint32_t take_overflow(counting *self, uint32_t kind, uintptr_t address)
{
    if (pmk_position(self->events, self->events->slots->lane) < self->due)
        return 0;
    pmk_put_sample(self->sampler, kind, address);
    return reload(self);
}

static uint32_t on_overflow(pmk_sampler *sampler, uintptr_t address)
{
    counting *self = sampler->tail;
    uint32_t period = 0;
    uintptr_t lock = pmk_lock();
    if (is_running(self) && pmk_fold(self->events) == 0)
        period = take_overflow(self, PMK_TAG_SAMPLE, address);
    /* Another counter's interrupt that came with ours comes again, on most units. */
    bool may_be_anothers = period == 0 || pmk_takes_all_flags(self->events->slots);
    pmk_unlock(lock);
    if (may_be_anothers)
        (void)pmk_poll(self->context);
    return period;
}

/* A poll that came between the overflow and its handler has taken the interrupt away. */
static void after_poll(pmk_follower *follower)
{
    counting *self = (counting *)(void *)follower;
    uintptr_t lock = pmk_lock();
    if (is_running(self))
        (void)take_overflow(self, PMK_TAG_LOST_SAMPLE, 0);
    pmk_unlock(lock);
}

static int check(const pmk_sampler *sampler, const pmk_set *events)
{
    const counting *self = sampler->tail;
    int error = pmk_set_check(events);
    if (error != 0)
        return error;
    if (events->changing || (sampler->on_overflow != NULL && self->context != events->context))
        return PMK_E_STATE;
    if (events->slots->dead != 0)
        return events->slots->dead;
    return pmk_can_overflow(events->slots, sampler->shortest + sampler->spread - 1)
               ? 0
               : PMK_WHY(NO_OVERFLOW);
}

int pmk_sampler_use_counter(pmk_sampler *sampler, pmk_set *events)
{
    if (sampler == NULL)
        return PMK_E_ARGUMENT;
    pmk_ring *ring = pmk_ring_of_sampler(sampler);
    counting *self = sampler->tail;
    int error = check(sampler, events);
    ring->failure = error != 0 && sampler->on_overflow == NULL ? PMK_RING_NO_COUNTER : 0;
    if (error != 0)
        return error;
    uintptr_t lock = pmk_lock();
    if (sampler->on_overflow == NULL) {
        pmk_zero(self, sizeof *self);
        self->sampler = sampler;
        self->context = events->context;
        self->follower.poll = after_poll;
        self->follower.next = self->context->followers;
        self->context->followers = &self->follower;
        sampler->on_overflow = on_overflow;
    }
    self->events = events;
    pmk_ring_describe(pmk_ring_events(ring), events, 0);
    ring->flags |= PMK_RING_COUNTS_EVENT | (self->context->config.emulated != 0);
    error = pmk_fold(events);
    (void)reload(self);
    pmk_unlock(lock);
    return error;
}

#endif
