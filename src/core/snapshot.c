/* Choosing how a set of the full build is read at an edge or in a hook.
 *
 * A set on the chip's own counters is bound if they fit port/bound.h. Any other set on one unit
 * uses its route's snapshot. The rest are `careful`, and ask the drivers every time. */
#include "core/reading.h"

#if PMK_BOUND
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
    NARROWEST_WITH_ALLOWANCE = 24,
    TICK_TRIALS = 3
};

bool pmk_read_unbound(pmk_set *set, bool objection)
{
    return pmk_check_unbound(set, objection);
}

#if PMK_BOUND
/* Gives the slots the lanes of the bound reading. A single event has no room for further lanes. */
static bool bind(pmk_set *set)
{
    uint32_t lanes = 0;
    /* Those that always move come first, as only the first lanes are checked for that. */
    for (int moving = 1; moving >= 0; moving--) {
        PMK_EACH_SLOT (slot, set) {
            if (slot->dead != 0 || slot->must_move != moving)
                continue;
            int lane = pmk_bound_place(&set->bound, slot->counter);
            if (lane < 0 || slot->unit != set->context->units || slot->chain != PMK_CHAIN_NONE)
                return false;
            slot->lane = (uint16_t)lane;
            lanes |= PMK_BIT(lane);
        }
    }
    return (lanes & 1) != 0 && (PMK_BOUND_LANES == 1 || lanes > 1) &&
           set->context->units->route->snapshot != NULL;
}
#endif

int pmk_set_lay_out(pmk_set *set)
{
    size_t count = set->count;
#if PMK_BOUND
    set->bindable = bind(set);
    count = set->bindable ? PMK_BOUND_LANES : count;
#endif
    set->lanes = pmk_take(&set->spare,
                          count * sizeof *set->lanes + set->count * (sizeof *set->captured + 1) +
                              1 + PMK_ACCOUNT_SIZE(count) + 2 * (count + 1) * sizeof *set->now);
    if (set->lanes == NULL)
        return PMK_E_STORAGE;
    set->lane_count = count;
    set->captured = (pmk_count *)(void *)(set->lanes + count);
    set->other = (pmk_region *)(void *)(set->captured + set->count);
    set->last = pmk_start_of(set->other, count);
    set->now = set->last + count + 1;
    set->counters = (uint8_t *)(set->now + count + 1);
    pmk_accounts_start(set);
    for (size_t index = 0; !set->bindable && index < count; index++)
        set->slots[index].lane = (uint16_t)index;
    return 0;
}

static pmk_word snapshot_by_driver(pmk_set *set, pmk_word *values)
{
    PMK_EACH_SLOT (slot, set) {
        if (slot->dead == 0) {
            slot->unit->fault = 0;
            values[slot->lane] = (pmk_word)slot->unit->type->driver->read(slot);
        }
    }
    return 1;
}

/* Sets what a usual step of the slot's counter is. */
static void set_limit(pmk_slot *slot)
{
    const pmk_set *set = slot->set;
    pmk_lane *lane = &set->lanes[slot->lane];
    pmk_step half = (pmk_step)slot->top >> 1;
    /* The other half of the range is what tells a counter that went back. */
    uint64_t gap = set->gap >> slot->shift;
    bool promised = set->gap != 0 && gap < half >> slot->rate;
    pmk_step steps = (pmk_step)gap + 1;
    if (slot->width >= NARROWEST_WITH_ALLOWANCE)
        steps += PMK_GAP_ALLOWANCE;
    lane->limit = promised ? steps << slot->rate : PMK_NO_LIMIT;
    if (slot->width == 64 && !PMK_STEP_IS_NARROW)
        lane->limit = half;
    slot->promised = promised;
}

/* Whether a reading must look at the slot's overflow flag. Somebody else's may stay up. */
static bool needs_flag(const pmk_slot *slot)
{
    if (slot->flag == PMK_FLAG_PEEKED)
        return !slot->promised && slot->set->context->config.clock == NULL;
    return slot->flag == PMK_FLAG_OWNED && slot->width <= 8 * sizeof(pmk_word) && slot->width < 64;
}

void pmk_set_limits(pmk_set *set)
{
    bool careful = set->route_snapshot == snapshot_by_driver;
    bool needs_drivers = false;
    uint32_t flags = 0;
#if PMK_BOUND
    uint32_t limit = PMK_BOUND_NO_LIMIT;
#endif
    PMK_EACH_SLOT (slot, set) {
        if (slot->dead != 0)
            continue;
        set_limit(slot);
        if (needs_flag(slot)) {
            flags |= PMK_BIT(slot->counter);
            needs_drivers |= slot->flag == PMK_FLAG_PEEKED;
        }
        needs_drivers |= slot->width != 32;
        careful |= slot->width < NARROWEST_USUAL_COUNTER || slot->shift != 0;
        /* Nothing would tell that the half which a snapshot holds has gone round. */
        careful |= slot->width > 8 * sizeof(pmk_word) && !slot->promised;
#if PMK_BOUND
        pmk_step own = set->lanes[slot->lane].limit >> (slot->lane == 0 ? 0 : PMK_BOUND_RATE);
        limit = own < limit ? own : limit;
#endif
    }
    pmk_snapshot snapshot = set->route_snapshot;
    if (set->context->timing != NULL)
        snapshot = set->context->timing->choose_snapshot(set);
    uintptr_t lock = pmk_lock();
    set->snapshot = snapshot;
    set->careful = careful;
    set->needs_drivers = needs_drivers;
    set->flag_mask = flags;
    set->changing = set->context->suspended;
    set->gated = set->changing || set->context->config.cpu != NULL;
#if PMK_BOUND
    set->limit = limit;
    pmk_bound_watch(&set->bound, flags);
    set->is_bound = set->bindable && !careful && !set->gated && snapshot == set->route_snapshot &&
                    set->lanes[0].slot != NULL;
#endif
    pmk_unlock(lock);
}

/* Returns the unit whose snapshot can read all live slots, or null. */
static const pmk_unit *map_counters(pmk_set *set)
{
    const pmk_unit *only = NULL;
    uint8_t *counter = set->counters;
    bool direct = set->count < UINT8_MAX;
    set->counter_limit = 0;
    for (unsigned index = 0; index < PMK_MAX_COUNTERS; index++)
        ((volatile uint8_t *)set->cells)[index] = (uint8_t)set->lane_count;
    PMK_EACH_SLOT (slot, set) {
        pmk_lane *lane = &set->lanes[slot->lane];
        *counter++ = slot->dead == 0 ? slot->counter : PMK_DEAD_COUNTER;
        if (slot->dead != 0) {
            if (lane->slot == slot)
                lane->slot = NULL;
            continue;
        }
        lane->slot = slot;
        direct &= (only == NULL || only == slot->unit) && slot->chain == PMK_CHAIN_NONE;
        only = slot->unit;
        set->cells[slot->counter] = (uint8_t)slot->lane;
        if (slot->counter >= set->counter_limit && slot->counter < PMK_MAX_COUNTERS - 1)
            set->counter_limit = slot->counter + 1U;
    }
    *counter = PMK_END_OF_COUNTERS;
    return direct ? only : NULL;
}

/* Whether the counter moves between any two readings. Over a probe or a bus, or on an emulator with
 * coarse time, it may stand still with nobody at fault. */
static bool is_ticking(pmk_slot *slot)
{
    pmk_set *set = slot->set;
    if (slot->dead != 0 || !slot->must_move || slot->shift != 0 ||
        set->route_snapshot != slot->unit->route->snapshot)
        return false;
    pmk_step before = 0;
    for (unsigned trial = 0; trial <= TICK_TRIALS; trial++) {
        uintptr_t lock = pmk_lock();
        (void)set->route_snapshot(set, set->now);
        pmk_unlock(lock);
        if (trial != 0 && set->now[slot->lane] - before < PMK_CERTAIN_STEP)
            return false;
        before = set->now[slot->lane];
    }
    return true;
}

/* While `changing`, no edge or hook touches the lanes, so this need not mask interrupts. */
void pmk_set_tune(pmk_set *set)
{
    const pmk_unit *only = map_counters(set);
    set->route_snapshot = only != NULL ? only->route->snapshot : NULL;
#if PMK_HOSTED
    set->peek_first = NULL;
    if (only != NULL && only->route->choose_snapshot != NULL)
        set->route_snapshot = only->route->choose_snapshot(set);
#endif
    if (set->route_snapshot == NULL)
        set->route_snapshot = snapshot_by_driver;
    PMK_EACH_SLOT (slot, set)
        slot->ticks = is_ticking(slot);
    pmk_expect_ticks(set);
    set->epoch++;
    pmk_set_limits(set);
}

void pmk_expect_ticks(pmk_set *set)
{
    for (size_t index = 0; index < set->lane_count; index++) {
        pmk_lane *lane = &set->lanes[index];
        lane->least = lane->slot != NULL && lane->slot->ticks;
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
    pmk_set_limits(set);
    /* The accounts that are yet to come owe nothing to earlier readings. */
    for (size_t lane = 0; lane < set->lane_count; lane++)
        set->lanes[lane].taint = 0;
    return 0;
}

#endif
