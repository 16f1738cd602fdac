/* Choosing how a set of the full build is read at an edge or in a hook.
 *
 * A set on the chip's own counters is bound if they fit port/bound.h. Any other set on one unit
 * uses its route's snapshot. The rest are `careful`, and ask the drivers every time. */
#include "core/reading.h"

#if PMK_BOUND && !PMK_LEAN
uint32_t pmk_sample_bound(pmk_set *set)
{
    return pmk_bound_read(&set->bound, set->now);
}
#endif

#if !PMK_LEAN

enum {
    /* A counter that is narrower could wrap at each of a begin's readings. */
    NARROWEST_USUAL_COUNTER = 16,
    /* Above that, there is room for PMK_GAP_ALLOWANCE. */
    NARROWEST_WITH_ALLOWANCE = 24
};

bool pmk_read_unbound(pmk_set *set, bool objection)
{
    return pmk_check_unbound(set, objection);
}

#if PMK_BOUND
/* Gives the slots the lanes of the bound reading. Returns how many of those are used, or 0. */
static size_t bind(pmk_set *set)
{
    size_t used = 0;
    /* Those that always move come first, as only the first lanes are checked for that. */
    for (int moving = 1; moving >= (PMK_BOUND_LANES == 1); moving--) {
        PMK_EACH_SLOT (slot, set) {
            if (slot->dead != 0 || (PMK_BOUND_LANES > 1 && slot->must_move != moving))
                continue;
            int lane = pmk_bound_place(&set->bound, slot->counter);
            if (lane < 0 || slot->unit != set->context->units ||
                (!PMK_BOUND_WHOLE && slot->chain != PMK_CHAIN_NONE))
                return 0;
            slot->lane = (uint16_t)lane;
            used |= PMK_BOUND_LANES == 1 ? 1 : lane < 2 ? 2 : 6;
        }
    }
    if (PMK_BOUND_WHOLE && used == 0)
        return PMK_BOUND_LANES == 1 ? 1 : 2;
    if (!PMK_BOUND_WHOLE && (set->context->units->counters & 1) == 0)
        return 0;
    return used > PMK_BOUND_LANES ? PMK_BOUND_LANES : used;
}
#endif

int pmk_set_lay_out(pmk_set *set)
{
    size_t tallies = set->count;
    size_t lanes = tallies;
#if PMK_BOUND
    size_t used = bind(set);
    set->bindable = used != 0;
    if (set->bindable) {
        tallies = used;
        lanes = PMK_BOUND_LANES;
    }
#endif
    set->lanes = pmk_take(
        &set->spare, sizeof(pmk_region) + 5 * sizeof(pmk_step) + 1 +
                         lanes * (sizeof(pmk_lane) + sizeof(pmk_tally) + 5 * sizeof(pmk_step)) +
                         set->count * (sizeof(pmk_count) + 1));
    if (set->lanes == NULL)
        return PMK_E_STORAGE;
    set->lane_count = tallies;
    set->captured = (pmk_count *)(void *)(set->lanes + lanes);
    set->other = (pmk_region *)(void *)(set->captured + set->count);
    set->last = (pmk_step *)(void *)&set->other->tallies[lanes];
    set->least = set->last + lanes + 1;
    set->since = set->least + lanes + 1;
    set->nesting = set->since + lanes + 1;
    set->now = set->nesting + lanes + 1;
    if (!PMK_BOUND_WHOLE)
        set->counters = (uint8_t *)(set->now + lanes + 1);
    pmk_accounts_start(set);
    for (size_t index = 0; !set->bindable && index < lanes; index++)
        set->slots[index].lane = (uint16_t)index;
    return 0;
}

pmk_word pmk_snapshot_by_drivers(pmk_set *set, pmk_word *values)
{
    PMK_EACH_SLOT (slot, set) {
        if (slot->dead == 0) {
            slot->unit->fault = 0;
            values[slot->lane] = (pmk_word)slot->unit->type->driver->read(slot);
        }
    }
    return 1;
}

#if !PMK_BOUND_WHOLE
void pmk_set_map_counters(pmk_set *set)
{
    const pmk_unit *only = NULL;
    uint8_t *counter = set->counters;
    bool direct = set->count < UINT8_MAX;
    set->counter_limit = 0;
    for (unsigned index = 0; index < PMK_MAX_COUNTERS; index++)
        ((volatile uint8_t *)set->cells)[index] = (uint8_t)set->lane_count;
    PMK_EACH_SLOT (slot, set) {
        *counter++ = slot->dead == 0 ? slot->counter : PMK_DEAD_COUNTER;
        if (slot->dead != 0)
            continue;
        direct &= (only == NULL || only == slot->unit) && slot->chain == PMK_CHAIN_NONE;
        only = slot->unit;
        set->cells[slot->counter] = (uint8_t)slot->lane;
        if (slot->counter >= set->counter_limit && slot->counter < PMK_MAX_COUNTERS - 1)
            set->counter_limit = slot->counter + 1U;
    }
    *counter = PMK_END_OF_COUNTERS;
    set->snapshot = only != NULL && direct ? only->route->snapshot : NULL;
#if PMK_HOSTED
    set->peek_first = NULL;
    if (only != NULL && direct && only->route->choose_snapshot != NULL)
        set->snapshot = only->route->choose_snapshot(set);
#endif
    if (set->snapshot == NULL)
        set->snapshot = pmk_snapshot_by_drivers;
}
#endif

/* Returns the longest usual step of the slot's counter. */
static PMK_NOINLINE pmk_step find_limit(pmk_slot *slot)
{
    /* The other half of the range is what tells a counter that went back. */
    pmk_step half = (pmk_step)slot->top >> 1;
    uint64_t gap = slot->set->gap >> slot->shift;
    slot->promised = slot->set->gap != 0 && gap < half >> slot->rate;
    if (slot->width == 64 && !PMK_STEP_IS_NARROW)
        return half;
    pmk_step allowance = slot->width >= NARROWEST_WITH_ALLOWANCE ? PMK_GAP_ALLOWANCE : 1;
    return slot->promised ? ((pmk_step)gap + allowance) << slot->rate : PMK_NO_LIMIT;
}

/* Whether a reading must look at the slot's overflow flag. Somebody else's may stay up. */
static PMK_NOINLINE bool needs_flag(const pmk_slot *slot)
{
    if (slot->flag == PMK_FLAG_PEEKED)
        return !slot->promised && slot->set->context->config.clock == NULL;
    return slot->flag == PMK_FLAG_OWNED &&
           (PMK_BOUND_WHOLE || slot->width <= (sizeof(pmk_word) < 8 ? 8 * sizeof(pmk_word) : 63));
}

void pmk_set_tune(pmk_set *set)
{
    const pmk_context *context = set->context;
    bool careful = PMK_BOUND_WHOLE ? !set->bindable : set->snapshot == pmk_snapshot_by_drivers;
    uint32_t flags = 0;
#if PMK_BOUND
    uint32_t lowest = PMK_BOUND_NO_LIMIT;
    uint32_t counters = 0;
#endif
    PMK_EACH_SLOT (slot, set) {
        if (slot->dead != 0)
            continue;
        pmk_step limit = set->lanes[slot->lane].limit = find_limit(slot);
        if ((!PMK_BOUND_WHOLE || PMK_BOUND_HAS_FLAGS) && needs_flag(slot))
            flags |= PMK_BIT(slot->counter);
        slot->unguarded = slot->flag == PMK_FLAG_NONE && !slot->promised && slot->width < 64 &&
                          context->config.clock == NULL;
        /* In the second case, nothing would tell that the half in a snapshot has gone round. */
        if (!PMK_BOUND_WHOLE)
            careful |= slot->width < NARROWEST_USUAL_COUNTER ||
                       (slot->width > 8 * sizeof(pmk_word) && !slot->promised);
#if PMK_BOUND
        if (PMK_BOUND_HAS_FLAGS)
            set->needs_drivers |= slot->width != 32;
        /* A flag alone cannot tell one wrap from two. */
        set->lanes[slot->lane].wrap_doubt = slot->promised ? 0
                                            : context->config.clock != NULL ||
                                                    slot->unit->interrupts ||
                                                    slot->flag == PMK_FLAG_PEEKED
                                                ? PMK_TO_BE_JUDGED
                                                : PMK_WHY(MAY_HAVE_WRAPPED);
        limit >>= slot->lane == 0 ? 0 : PMK_BOUND_RATE;
        counters |= PMK_BIT(slot->counter);
        lowest = limit < lowest ? limit : lowest;
#else
        (void)limit;
#endif
    }
    bool clocked = context->timing != NULL && context->timing->tune(set);
    uintptr_t lock = pmk_lock();
    set->careful = careful;
    set->clocked = clocked;
    set->flag_mask = flags;
    set->changing = context->suspended;
    set->epoch++;
#if PMK_BOUND
    set->limit = lowest;
    set->bound_counters = counters;
    pmk_bound_watch(&set->bound, flags);
    set->is_bound = set->bindable && !careful && !set->changing;
#endif
    set->gated =
        (PMK_BOUND ? !set->is_bound : set->changing) || clocked || context->config.cpu != NULL;
    pmk_unlock(lock);
}

int pmk_pass_gate(pmk_set *set)
{
    int error = set->changing ? PMK_E_STATE : pmk_set_check(set);
    if (error == 0 && set->clocked)
        set->context->timing->stamp(set, false);
    return error;
}

void pmk_expect_ticks(pmk_set *set)
{
    for (size_t index = 0; index < set->lane_count; index++) {
        pmk_lane *lane = &set->lanes[index];
        set->least[index] = lane->slot != NULL && lane->slot->ticks;
    }
}

int pmk_longest_gap(pmk_set *set, uint64_t cycles)
{
    int error = pmk_set_check(set);
    if (error != 0)
        return error;
    /* The promise can change the path of an edge, whose cost has been measured by then. */
    if (set->accounts != set->other)
        return PMK_E_STATE;
    set->gap = cycles;
    pmk_set_tune(set);
    PMK_TELL_TRACER(set, tuned(set));
    return 0;
}

#endif
