/* The full build's unusual readings and folds: judging what a counter's step means. */
#include "core/reading.h"

#if !PMK_LEAN

void pmk_slot_move(pmk_slot *slot, pmk_raw raw, uint64_t events)
{
    pmk_set *set = slot->set;
    pmk_lane *lane = &set->lanes[slot->lane];
    pmk_step last = set->last[slot->lane];
    pmk_step now = (pmk_step)raw;
    uint64_t shift = events + last - now;
    set->charged->tallies[slot->lane].live.sum += events + (last - lane->since);
    set->last[slot->lane] = lane->since = now;
    if (sizeof raw > sizeof now)
        slot->upper = raw - now;
    if (shift != 0) {
        lane->base += shift;
        set->epoch++;
    }
}

static void doubt_accounts(pmk_slot *slot, int reason)
{
    pmk_set *set = slot->set;
    pmk_lane *lane = &set->lanes[slot->lane];
    pmk_tally *running = &set->charged->tallies[slot->lane];
    if (running->doubt == 0)
        running->doubt = (int8_t)reason;
    lane->doubt = (int8_t)reason;
    lane->doubted_at = ++set->epoch;
    set->innermost->detour = true;
}

static void taint(pmk_slot *slot, int reason)
{
    pmk_lane *lane = &slot->set->lanes[slot->lane];
    if (lane->taint != PMK_WHY(STATE_LOST))
        lane->taint = (int8_t)reason;
    slot->set->tainted = true;
}

void pmk_slot_doubt(pmk_slot *slot, int reason)
{
    pmk_set *set = slot->set;
    bool lost = reason == PMK_WHY(STATE_LOST);
    if (slot->doubt != PMK_WHY(STATE_LOST) && (set->running || lost))
        slot->doubt = (int8_t)reason;
    set->peekable = 0;
    doubt_accounts(slot, reason);
    /* Whoever meddled may also have done what no reading showed. */
    if (lost || pmk_doubts_every_count(reason))
        taint(slot, reason);
    if (lost) {
        set->lanes[slot->lane].lost_at = set->epoch;
        set->lanes[slot->lane].least = 0;
    }
}

static PMK_NOINLINE void lose_unit(pmk_set *set, const pmk_unit *unit)
{
    PMK_EACH_SLOT (slot, set) {
        if (pmk_slot_is_on(slot, unit))
            pmk_slot_doubt(slot, PMK_WHY(STATE_LOST));
    }
}

static int ask_clock(const pmk_slot *slot, pmk_raw steps, bool backwards)
{
    const pmk_timing *timing = slot->set->context->timing;
    return timing != NULL ? timing->judge(slot, steps, backwards) : PMK_WHY(MAY_HAVE_WRAPPED);
}

/* Returns 0, or why `steps`, the counter's movement within one lap, is in doubt. */
PMK_INLINE int judge(pmk_slot *slot, const pmk_lane *lane, pmk_raw steps, bool backwards)
{
    bool owned = slot->flag == PMK_FLAG_OWNED;
    bool lapped = owned && slot->wrapped && !backwards;
    if (steps < lane->least && !lapped)
        return PMK_WHY(STATE_LOST);
    if (sizeof steps == 8 && slot->width == 64)
        return steps > slot->top >> 1 ? PMK_WHY(STATE_LOST) : 0;
    if (owned && backwards && !slot->wrapped)
        return PMK_WHY(STATE_LOST);
    if (slot->promised) {
        if (steps <= lane->limit && !lapped)
            return 0;
        return backwards && !owned ? PMK_WHY(STATE_LOST) : PMK_WHY(GAP_EXCEEDED);
    }
    if (slot->flag != PMK_FLAG_NONE && !slot->wrapped && !backwards)
        return 0;
    if (owned && slot->unit->interrupts && (slot->raw & slot->top) <= slot->top >> 1)
        return 0;
    if (!owned && slot->set->context->config.clock == NULL) {
        /* Edges cannot see a lap either, and somebody else's flag now stays up. */
        taint(slot, PMK_WHY(MAY_HAVE_WRAPPED));
        slot->flag = PMK_FLAG_NONE;
        slot->set->flag_mask &= ~PMK_BIT(slot->counter);
#if PMK_BOUND
        pmk_bound_watch(&slot->set->bound, slot->set->flag_mask);
#endif
    }
    return lapped ? PMK_WHY(MAY_HAVE_WRAPPED) : ask_clock(slot, steps, backwards && !owned);
}

/* Accounts for the reading in slot->raw. `doubt` is 0, or what the driver found. */
static void take_reading(pmk_slot *slot, int doubt)
{
    pmk_set *set = slot->set;
    pmk_raw last = pmk_slot_last(slot);
    pmk_raw steps = (slot->raw - last) & slot->top;
    bool backwards = slot->raw < last;
    if (doubt == 0) {
        doubt = judge(slot, &set->lanes[slot->lane], steps, backwards);
        /* It was zeroed, and has caught up since. */
        if (slot->went_back && (pmk_step)slot->raw >= (pmk_step)last && doubt == 0)
            doubt = PMK_WHY(STATE_LOST);
        /* A unit's counters are stopped together, and those of events are zeroed together. */
        if (doubt == PMK_WHY(STATE_LOST) && (steps == 0 || slot->rate != 0) && set->lane_count > 1)
            lose_unit(set, slot->unit);
    }
    uint64_t events = steps;
    if (slot->wrapped && slot->flag == PMK_FLAG_OWNED && !backwards)
        events += (uint64_t)slot->top + 1;
    events *= doubt == PMK_WHY(STATE_LOST) ? 0 : PMK_BIT(slot->shift);
#if PMK_HOSTED
    const pmk_route *route = slot->unit->route;
    int route_doubt = route->discount != NULL ? route->discount(slot, &events) : 0;
    doubt = doubt != 0 ? doubt : route_doubt;
#endif
    slot->wrapped = slot->went_back = false;
    slot->stale = 0;
    pmk_slot_move(slot, slot->raw, events);
    if (doubt != 0)
        pmk_slot_doubt(slot, doubt);
}

/* ---- By the drivers ---- */

/* Takes the unit's flags into the slots, and returns its health. */
static int take_flags(pmk_set *set, pmk_unit *unit, uint32_t counters, bool read_again)
{
    uint32_t wrapped = 0;
    int health = unit->type->driver->status(unit, counters, &wrapped);
    PMK_EACH_SLOT (slot, set) {
        if (wrapped == 0)
            break;
        if (pmk_slot_claims(slot, unit) && (wrapped & PMK_BIT(slot->counter_high)) != 0) {
            slot->wrapped = true;
            if (slot->flag == PMK_FLAG_OWNED && read_again)
                slot->raw = (pmk_raw)unit->type->driver->read(slot);
        }
    }
    return health;
}

/* Counters first and flags second, then a flagged counter again: a wrap between the two reads is
 * then neither lost nor counted twice. */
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
    int health = counters != 0 ? take_flags(set, unit, counters, true) : 0;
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
    uint64_t started = context->timing != NULL ? context->timing->now(context) : 0;
    int error = 0;
    set->peekable = 0;
    set->innermost->detour = true;
    for (pmk_unit *unit = context->units; unit != NULL; unit = unit->next) {
        /* Also while the set is changing, or an overflow interrupt would come back for ever. */
        int health = read_unit(set, unit);
        PMK_EACH_SLOT (slot, set) {
            if (!pmk_slot_is_on(slot, unit) || set->changing)
                continue;
            if (health == PMK_WHY(NO_ANSWER)) {
                slot->stale = (int8_t)health;
                set->epoch++;
                error = unit->fault != 0 ? unit->fault : health;
            } else {
                const pmk_foreign *foreign = pmk_foreign_of(slot);
                take_reading(slot, foreign != NULL ? foreign->health : health);
            }
        }
    }
    if (error == 0)
        set->folded_at = set->read_at = started;
    return error;
}

static PMK_NOINLINE int settle_by_drivers(pmk_set *set, pmk_step flags, bool hides)
{
    pmk_region *inside = set->innermost;
    PMK_EACH_SLOT (slot, set)
        slot->went_back = flags == 0 && set->now[slot->lane] < set->last[slot->lane];
    int error = fold_by_drivers(set);
    for (size_t index = 0; index < set->lane_count; index++) {
        pmk_lane *lane = &set->lanes[index];
        pmk_slot *slot = lane->slot;
        if (slot == NULL) {
            set->last[index] = set->now[index];
            continue;
        }
        if (hides && pmk_is_region(inside) && slot->stale == 0)
            inside->tallies[index].of.pass.hidden +=
                pmk_events_between(lane, set->now[index], set->last[index]);
#if PMK_HOSTED
        const pmk_route *route = slot->unit->route;
        int doubt = route->check_caller != NULL ? route->check_caller(slot) : 0;
        if (doubt != 0)
            pmk_slot_doubt(slot, doubt);
#endif
    }
    return error;
}

void pmk_doubt_hand_over(pmk_set *set, pmk_region *next)
{
    PMK_EACH_SLOT (slot, set) {
        if (slot->stale != 0) {
            doubt_accounts(slot, slot->stale);
            next->tallies[slot->lane].doubt = slot->stale;
        }
    }
}

#if PMK_BOUND

int pmk_settle(pmk_set *set, pmk_step flags, bool hides)
{
    if (!set->is_bound || set->needs_drivers)
        return settle_by_drivers(set, flags, hides);
    uint32_t taken = 0;
    set->innermost->detour = true;
    for (size_t lane = 0; lane < PMK_BOUND_LANES; lane++) {
        pmk_slot *slot = set->lanes[lane].slot;
        uint32_t now = set->now[lane];
        if (PMK_BOUND_LANES > 1 && slot == NULL) {
            set->last[lane] = now;
            continue;
        }
        uint32_t flag = pmk_bound_wrap(&set->bound, lane, flags, now < set->last[lane]);
        taken |= flag;
        slot->wrapped = flag != 0;
        slot->raw = now;
        take_reading(slot, 0);
    }
    pmk_bound_clear(taken);
    return 0;
}

/* A fold in short steps, for a set whose drivers have nothing to add but their checks. */
static void fold_bound(pmk_set *set)
{
    pmk_unit *unit = set->context->units;
    uint32_t counters = 0;
    uintptr_t lock = pmk_lock();
    if (set->context->timing != NULL)
        set->read_at = set->context->timing->now(set->context);
    pmk_unlock(lock);
    lock = pmk_lock();
    if (set->is_bound)
        (void)pmk_settle(set, pmk_sample_bound(set), false);
    pmk_unlock(lock);
    PMK_EACH_SLOT (slot, set) {
        lock = pmk_lock();
        if (slot->dead == 0 && set->is_bound) {
            counters |= PMK_BIT(slot->counter);
            (void)unit->type->driver->read(slot); /* which is where a changed event shows */
        }
        pmk_unlock(lock);
    }
    lock = pmk_lock();
    bool wrapped = false;
    if (set->is_bound && take_flags(set, unit, counters, false) != 0)
        lose_unit(set, unit);
    for (size_t lane = 0; PMK_BOUND_HAS_FLAGS && lane < PMK_BOUND_LANES; lane++) {
        const pmk_slot *slot = set->lanes[lane].slot;
        wrapped |= slot != NULL && slot->wrapped && slot->flag == PMK_FLAG_OWNED;
    }
    if (wrapped) /* in the few instructions since the reading */
        (void)fold_by_drivers(set);
    pmk_unlock(lock);
}

#else

int pmk_settle(pmk_set *set, pmk_step flags, bool hides)
{
    return settle_by_drivers(set, flags, hides);
}

#endif

int pmk_fold(pmk_set *set)
{
    const pmk_timing *timing = set->context->timing;
    int error = 0;
    if (set->count == 0) /* never started: MON has such sets, which only keep time */
        return 0;
#if PMK_BOUND
    if (set->is_bound && !set->needs_drivers) {
        fold_bound(set);
    } else
#endif
    {
        uintptr_t lock = pmk_lock();
        set->folded_at = set->read_at;
        error = fold_by_drivers(set);
        pmk_unlock(lock);
    }
    if (timing != NULL && error == 0)
        timing->check(set);
    return error;
}

#endif
