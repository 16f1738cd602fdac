/* The full build's unusual readings and folds: judging what a counter's step means. */
#include "core/reading.h"

#if !PMK_LEAN

/* Of the accounts, only the running one and the passes that are open as this epoch begins. */
PMK_INLINE void note_doubt(const pmk_set *set, pmk_lane *lane, pmk_tally *running, int reason)
{
    running->doubt = lane->doubt = (int8_t)reason;
    lane->doubted_at = set->epoch;
}

PMK_INLINE void doubt_total(const pmk_set *set, pmk_slot *slot, int reason)
{
    if (set->running && slot->doubt != PMK_WHY(STATE_LOST))
        slot->doubt = (int8_t)reason;
}

void pmk_slot_doubt(pmk_slot *slot, int reason)
{
    pmk_set *set = slot->set;
    pmk_lane *lane = &set->lanes[slot->lane];
    bool lost = reason == PMK_WHY(STATE_LOST);
    set->epoch++;
    note_doubt(set, lane, &set->charged->tallies[slot->lane], reason);
    set->innermost->detour = true;
    set->peekable = 0;
    /* The next reading makes up for one that failed, though not in the accounts. */
    if (reason == PMK_WHY(NO_ANSWER))
        slot->stale = (int8_t)reason;
    else
        doubt_total(set, slot, reason);
    if (lost)
        slot->doubt = (int8_t)reason;
    /* Whoever meddled may also have done what no reading showed. */
    if (lost || (lane->taint == 0 && pmk_doubts_every_count(reason))) {
        lane->taint = (int8_t)reason;
        set->tainted = true;
    }
    PMK_TELL_TRACER(set, settled(set));
}

static PMK_NOINLINE void lose_unit(pmk_set *set, const pmk_unit *unit)
{
    PMK_EACH_SLOT (slot, set) {
        if (pmk_slot_is_on(slot, unit))
            pmk_slot_doubt(slot, PMK_WHY(STATE_LOST));
    }
}

/* STATE_LOST for all of a unit's counters. */
#define UNIT_LOST 1

/* Returns 0, or why `steps`, the counter's movement within one lap to slot->raw, is in doubt. */
static PMK_NOINLINE int judge(pmk_slot *slot, pmk_raw steps, bool backwards)
{
    pmk_set *set = slot->set;
    bool owned = slot->flag == PMK_FLAG_OWNED;
    bool lapped = owned && slot->wrapped && !backwards;
    if (!lapped && (steps < set->least[slot->lane] || (owned && backwards && !slot->wrapped))) {
        /* A unit's counters are stopped together, and those of events are zeroed together. */
        return steps == 0 || slot->rate != 0 ? UNIT_LOST : PMK_WHY(STATE_LOST);
    }
    if (sizeof steps == 8 && slot->width == 64)
        return steps > slot->top >> 1 ? PMK_WHY(STATE_LOST) : 0;
    if (slot->promised) {
        if (steps <= set->lanes[slot->lane].limit && !lapped)
            return 0;
        return backwards && !owned ? PMK_WHY(STATE_LOST) : PMK_WHY(GAP_EXCEEDED);
    }
    if (slot->flag != PMK_FLAG_NONE && !slot->wrapped && !backwards)
        return 0;
    if (owned && slot->unit->interrupts && (slot->raw & slot->top) <= slot->top >> 1)
        return 0;
    if (set->context->config.clock != NULL && !lapped)
        return set->context->timing->judge(slot, steps, backwards && !owned);
    if (slot->flag == PMK_FLAG_PEEKED) {
        /* Somebody else's flag now stays up, and tells nothing more. */
        slot->flag = PMK_FLAG_NONE;
        slot->unguarded = true;
        set->flag_mask &= ~PMK_BIT(slot->counter);
#if PMK_BOUND
        pmk_bound_watch(&set->bound, set->flag_mask);
#endif
    }
    return PMK_WHY(MAY_HAVE_WRAPPED);
}

/* All the steps that the judged reading stands for. */
PMK_INLINE uint64_t count_steps(pmk_slot *slot, pmk_raw steps, bool backwards, int doubt)
{
    bool lapped = slot->wrapped && slot->flag == PMK_FLAG_OWNED && !backwards;
    slot->wrapped = false;
    if (doubt == PMK_WHY(STATE_LOST))
        return 0;
    return lapped ? (uint64_t)steps + slot->top + 1 : steps;
}

/* Makes slot->raw the lane's last reading, `steps` after the one before, and charges those. */
static PMK_NOINLINE void move_slot(pmk_slot *slot, uint64_t steps)
{
    pmk_set *set = slot->set;
    size_t lane = slot->lane;
    pmk_step now = (pmk_step)slot->raw;
    uint64_t reached = set->last[lane] + steps;
    if (sizeof slot->raw > sizeof now)
        slot->upper = slot->raw - now;
    set->charged->tallies[lane].live.sum += reached - set->since[lane];
    set->last[lane] = set->since[lane] = now;
    if (reached != now) {
        set->lanes[lane].base += reached - now;
        set->epoch++;
        PMK_TELL_TRACER(set, settled(set));
    }
}

void pmk_slot_restart(pmk_slot *slot)
{
    pmk_lane *lane = &slot->set->lanes[slot->lane];
    slot->wrapped = false;
    move_slot(slot, 0);
    /* After a power-down, a counter that is shared may come back without its owner's divider. */
    if (lane->slot != NULL && lane->shift != slot->shift)
        pmk_slot_doubt(slot, PMK_WHY(STATE_LOST));
    lane->shift = slot->shift;
}

/* Accounts for the reading in slot->raw. `doubt` is 0, or what the driver found. Returns whether
 * lose_unit() must follow, which then needs doing only once. */
static PMK_NOINLINE bool take_reading(pmk_slot *slot, int doubt)
{
    pmk_raw last = pmk_slot_last(slot);
    pmk_raw within_lap = (slot->raw - last) & slot->top;
    bool backwards = slot->raw < last;
    if (doubt == 0)
        doubt = judge(slot, within_lap, backwards);
    bool loses_unit = doubt == UNIT_LOST;
    if (loses_unit)
        doubt = PMK_WHY(STATE_LOST);
    /* It was zeroed, and has caught up since. */
    if (!PMK_BOUND_WHOLE && slot->went_back && (pmk_step)slot->raw >= (pmk_step)last && doubt == 0)
        doubt = PMK_WHY(STATE_LOST);
    /* One that still moves remains the witness that the others have not been stopped. */
    if (doubt == PMK_WHY(STATE_LOST) && within_lap == 0)
        slot->set->least[slot->lane] = 0;
    uint64_t steps = count_steps(slot, within_lap, backwards, doubt);
#if PMK_HOSTED
    if (slot->unit->route->discount != NULL) {
        uint64_t events = steps << slot->shift;
        int route_doubt = slot->unit->route->discount(slot, &events);
        steps = events >> slot->shift;
        doubt = doubt != 0 ? doubt : route_doubt;
    }
#endif
    slot->went_back = false;
    slot->stale = 0;
    move_slot(slot, steps);
    if (doubt != 0 && !loses_unit)
        pmk_slot_doubt(slot, doubt);
    return loses_unit;
}

/* ---- By the drivers ---- */

/* Counters first and flags second, then a flagged counter again: a wrap between the two reads is
 * then neither lost nor counted twice. Returns the unit's health. */
static int read_unit(pmk_set *set, pmk_unit *unit)
{
    uint32_t counters = 0;
    unit->fault = 0;
#if PMK_HOSTED
    bool any = false;
    PMK_EACH_SLOT (slot, set)
        any |= pmk_slot_is_on(slot, unit) && (slot->programmed || slot->foreign != NULL);
    if (!any)
        return 0;
    if (unit->route->begin_sample != NULL)
        unit->route->begin_sample(unit);
#endif
    PMK_EACH_SLOT (slot, set) {
        if (pmk_slot_is_on(slot, unit) && slot->programmed) {
            counters |= pmk_slot_counters(slot);
            slot->raw = (pmk_raw)unit->type->driver->read(slot);
        }
    }
    uint32_t wrapped = 0;
    int health = counters != 0 ? unit->type->driver->status(unit, counters, &wrapped) : 0;
    PMK_EACH_SLOT (slot, set) {
        if (pmk_slot_claims(slot, unit) && (wrapped & PMK_BIT(slot->counter_high)) != 0) {
            slot->wrapped = true;
            if (slot->flag == PMK_FLAG_OWNED)
                slot->raw = (pmk_raw)unit->type->driver->read(slot);
        }
    }
#if PMK_HOSTED
    PMK_EACH_SLOT (slot, set) {
        if (pmk_slot_is_on(slot, unit) && slot->foreign != NULL)
            slot->foreign->health = slot->foreign->read(slot);
    }
    if (unit->route->end_sample != NULL)
        unit->route->end_sample(unit);
#endif
    return unit->fault != 0 ? PMK_WHY(NO_ANSWER) : health;
}

static PMK_NOINLINE int fold_by_drivers(pmk_set *set)
{
    pmk_context *context = set->context;
    int error = 0;
    set->peekable = 0;
    set->innermost->detour = true;
    for (pmk_unit *unit = context->units; unit != NULL; unit = unit->next) {
        /* Also while the set is changing, or an overflow interrupt would come back for ever. */
        int health = read_unit(set, unit);
        bool is_lost = false;
        PMK_EACH_SLOT (slot, set) {
            if (!pmk_slot_is_on(slot, unit) || set->changing)
                continue;
            if (health == PMK_WHY(NO_ANSWER)) {
                pmk_slot_doubt(slot, health);
                error = unit->fault != 0 ? unit->fault : health;
            } else {
                const pmk_foreign *foreign = pmk_foreign_of(slot);
                is_lost |= take_reading(slot, foreign != NULL ? foreign->health : health);
            }
        }
        if (is_lost)
            lose_unit(set, unit);
    }
    set->missed = error != 0;
    return error;
}

int pmk_settle_unbound(pmk_set *set, pmk_step flags, bool hides)
{
    pmk_region *inside = set->innermost;
    PMK_EACH_SLOT (slot, set) {
        if (!PMK_BOUND_WHOLE)
            slot->went_back = flags == 0 && set->now[slot->lane] < set->last[slot->lane];
    }
    int error = fold_by_drivers(set);
    for (size_t lane = 0; lane < set->lane_count; lane++) {
        if (hides && error == 0 && pmk_is_region(inside))
            inside->tallies[lane].of.hidden += pmk_steps_between(set, lane, true);
#if PMK_HOSTED
        pmk_slot *slot = set->lanes[lane].slot;
        const pmk_route *route = slot != NULL ? slot->unit->route : NULL;
        int doubt = route != NULL && route->check_caller != NULL ? route->check_caller(slot) : 0;
        if (doubt != 0)
            pmk_slot_doubt(slot, doubt);
#endif
    }
    return error;
}

#if PMK_BOUND

/* ---- Bound ---- */

/* Has the driver check the unit and take its flags, which it returns. */
static PMK_NOINLINE uint32_t ask_driver(pmk_set *set)
{
    pmk_unit *unit = set->context->units;
    uint32_t wrapped = 0;
    if (set->bound_counters != 0 &&
        unit->type->driver->status(unit, set->bound_counters, &wrapped) != 0)
        lose_unit(set, unit);
    return wrapped & set->flag_mask;
}

/* On an emulator the driver writes a counter that has wrapped, so it must have seen every wrap that
 * the reading does. Returns their flags. */
PMK_INLINE uint32_t sample_after_driver(pmk_set *set)
{
    uint32_t flags = 0;
    do {
        flags |= ask_driver(set);
        (void)pmk_sample_bound(set);
    } while (set->needs_drivers && (pmk_bound_flags(&set->bound) & ~flags) != 0);
    return flags;
}

/* Replaces a reading in which the driver has yet to see a wrap. */
static PMK_NOINLINE uint32_t read_after_driver(pmk_set *set, bool hides)
{
    uint32_t first[PMK_BOUND_LANES];
    for (size_t lane = 0; lane < PMK_BOUND_LANES; lane++)
        first[lane] = ((volatile uint32_t *)set->now)[lane];
    uint32_t flags = sample_after_driver(set);
    for (size_t lane = 0; hides && pmk_is_region(set->innermost) && lane < set->lane_count; lane++)
        set->innermost->tallies[lane].of.hidden += (set->now[lane] - first[lane]) & INT32_MAX;
    return flags;
}

PMK_INLINE void end_settling(pmk_set *set, uint32_t flags)
{
    pmk_bound_clear(flags & set->flag_mask); /* which has lost any that is somebody else's */
    PMK_TELL_TRACER(set, settled(set));
}

/* The rest of settle_bound(). `odd` has a bit for each lane that is still to be judged, and one
 * above those if the unit is lost. */
static PMK_NOINLINE void settle_odd_lanes(pmk_set *set, uint32_t flags, uint32_t odd)
{
    for (size_t index = 0; index < PMK_BOUND_LANES; index++) {
        if ((odd >> index & 1) == 0)
            continue;
        pmk_slot *slot = set->lanes[index].slot;
        slot->raw = set->now[index];
        slot->wrapped = (flags & pmk_bound_flag_of(&set->bound, index)) != 0;
        odd |= (uint32_t)take_reading(slot, 0) << PMK_BOUND_LANES;
    }
    if (odd >> PMK_BOUND_LANES != 0)
        lose_unit(set, set->context->units);
    end_settling(set, flags);
}

/* A step or a wrap that is as it should be takes no call, as interrupts are waiting. */
static PMK_NOINLINE void settle_bound(pmk_set *set, uint32_t flags)
{
    pmk_lane *lane = set->lanes;
    pmk_tally *running = set->charged->tallies;
    uint32_t *last = set->last;
    uint32_t odd = 0;
    set->innermost->detour = true;
    set->peekable = 0;
    /* Edges have not held the steps that are pending against the limit: see pmk_occasion. */
    uint32_t cycles =
        *PMK_ROW(set, last, least) != 0 ? *last - *PMK_ROW(set, last, since) : UINT32_MAX;
    for (size_t index = 0; index < PMK_BOUND_LANES; index++, lane++, running++, last++) {
        pmk_slot *slot = lane->slot;
        uint32_t now = *PMK_ROW(set, last, now);
        if (slot != NULL) {
            uint32_t pending = *last - *PMK_ROW(set, last, since);
            uint32_t step = (now - *last) & (uint32_t)slot->top;
            uint32_t flag = pmk_bound_flag_of(&set->bound, index);
            bool is_odd = (flags & flag) != 0;
            if (PMK_BOUND_HAS_WITNESS && PMK_UNLIKELY(pending > lane->limit) &&
                (pending - lane->limit) >> slot->rate > cycles)
                odd |= PMK_BIT(PMK_BOUND_LANES);
            if (now < *last) {
                /* One that wrapped just after its flag was read has gone backwards without one. */
                flags |= pmk_bound_flags(&set->bound) & flag;
                is_odd =
                    lane->wrap_doubt == PMK_TO_BE_JUDGED ||
                    (PMK_BOUND_HAS_FLAGS && (flags & flag) == 0 && slot->flag == PMK_FLAG_OWNED);
            }
            if (PMK_UNLIKELY(is_odd || step - *PMK_ROW(set, last, least) > lane->limit)) {
                odd |= PMK_BIT(index);
                continue;
            }
            running->live.sum = running->live.sum + pending + step;
            if (now < *last) {
                lane->base += (uint64_t)slot->top + 1;
                set->epoch++;
                if (lane->wrap_doubt != 0) {
                    note_doubt(set, lane, running, lane->wrap_doubt);
                    doubt_total(set, slot, lane->wrap_doubt);
                }
            }
        }
        *last = *PMK_ROW(set, last, since) = now;
    }
    if (odd != 0)
        settle_odd_lanes(set, flags, odd);
    else
        end_settling(set, flags);
}

int pmk_settle(pmk_set *set, pmk_step flags, bool hides)
{
    if (!set->is_bound)
        return PMK_EXTRA(set, settle_unbound)(set, flags, hides);
    if (PMK_BOUND_HAS_FLAGS && set->needs_drivers && pmk_bound_flags(&set->bound) != 0)
        flags = read_after_driver(set, hides);
    settle_bound(set, flags);
    return 0;
}

/* A fold in short steps. */
static void fold_bound(pmk_set *set)
{
    for (size_t event = 0; PMK_BOUND_LANES > 1 && event < set->count; event++) {
        pmk_slot *slot = &set->slots[event];
        if (slot->dead == 0) /* where a changed event shows */
            (void)slot->unit->type->driver->read(slot);
    }
    uintptr_t lock = pmk_lock();
    if (!PMK_BOUND_HAS_FLAGS && set->is_bound) {
        (void)ask_driver(set);
        pmk_unlock(lock);
        lock = pmk_lock();
    }
    if (set->is_bound)
        settle_bound(set, PMK_BOUND_HAS_FLAGS ? sample_after_driver(set) : pmk_sample_bound(set));
    pmk_unlock(lock);
}

#else

int pmk_settle(pmk_set *set, pmk_step flags, bool hides)
{
    return pmk_settle_unbound(set, flags, hides);
}

#endif

int pmk_fold(pmk_set *set)
{
    int error = 0;
    if (set->count == 0) /* never started: MON has such sets, which only keep time */
        return 0;
    if (set->context->timing != NULL) {
        uintptr_t lock = pmk_lock();
        set->context->timing->stamp(set, true);
        pmk_unlock(lock);
    }
#if PMK_BOUND
    if (set->is_bound) {
        fold_bound(set);
    } else
#endif
    {
        uintptr_t lock = pmk_lock();
#if PMK_BOUND_WHOLE
        /* With no extras, it is changing, and only its flags are of concern. */
        if (set->context->extras != NULL)
            error = set->context->extras->settle_unbound(set, 1, false);
        else if (set->context->units->acquired)
            (void)ask_driver(set);
#else
        error = fold_by_drivers(set);
#endif
        pmk_unlock(lock);
    }
    if (set->context->timing != NULL)
        set->context->timing->check(set);
    return error;
}

#endif
