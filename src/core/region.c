/* A region's edges.
 *
 * The library's own cost is subtracted exactly, so the instructions after begin's last reading,
 * before end's first and after end's last must be the same on every path. Whatever varies lies
 * between two readings, and is hidden from the enclosing regions by their difference. */
#include "core/reading.h"

enum {
    MOST_RETRIES = 5
};

PMK_INLINE uint64_t base_for(const pmk_region *region, const pmk_lane *lane, size_t index)
{
#if !PMK_LEAN
    if (PMK_UNLIKELY(region->own_work))
        return region->set->own_base(region->set, index);
#else
    (void)region;
    (void)index;
#endif
    return lane->base;
}

PMK_INLINE void add_sample(pmk_region *region, pmk_tally *tally, uint64_t value)
{
    tally->live.sum += value;
#if PMK_STEP_IS_NARROW
    uint32_t top = (uint32_t)(value >> 32);
    if (value < ((uint64_t)tally->live.low_top << 32 | tally->live.low)) {
        tally->live.low = (uint32_t)value;
        tally->live.low_top = top;
    }
    if (value > ((uint64_t)tally->live.high_top << 32 | tally->live.high)) {
        tally->live.high = (uint32_t)value;
        tally->live.high_top = top;
        if (top != 0)
            region->state |= PMK_REGION_WIDE;
    }
#else
    (void)region;
    pmk_sums_spread(&tally->live, value);
#endif
}

/* Takes on a doubt that fell in the pass. Returns whether its count is lost. */
PMK_INLINE bool is_spoiled(const pmk_region *region, const pmk_lane *lane, pmk_tally *tally)
{
#if !PMK_LEAN
    if (lane->doubt == 0)
        return false;
    PMK_BARRIER();
    uint32_t epoch = region->set->epoch;
    if (epoch - lane->doubted_at >= epoch - region->at.epoch)
        return false;
    tally->doubt = lane->doubt;
    if (lane->doubt == PMK_WHY(STATE_LOST) || lane->slot->stale != 0) {
        tally->dropped++;
        return true;
    }
#else
    (void)region;
    (void)lane;
    (void)tally;
#endif
    return false;
}

/* Passes the hidden costs on to the enclosing region and, if it `counts`, records the pass in 64
 * bits. A begin that was repeated has left its first reading there, which its last completes. */
static PMK_NOINLINE void wind_up(pmk_region *region, bool counts)
{
    const pmk_set *set = region->set;
    pmk_tally *outer = pmk_is_region(region->parent) ? region->parent->tallies : NULL;
    pmk_tally *tally = region->tallies;
    const pmk_lane *lane = set->lanes;
    size_t index = 0;
    do {
        uint64_t from = tally->origin + PMK_START(region, index) + tally->of.hidden;
        if (outer != NULL)
            outer++->of.hidden += region->state >= PMK_REGION_RETRY ? from : tally->of.hidden;
        tally->of.hidden = 0;
        if (!counts)
            continue;
        uint64_t value = base_for(region, lane, index) + set->last[index] - from;
        /* On a real core, the inner regions may have cost less than they were found to. */
        if (value >> 63 != 0) {
            PMK_BARRIER(); /* as a branch is shorter */
            value = 0;
        }
        if (is_spoiled(region, lane, tally)) {
            value = 0;
            region->state |= PMK_REGION_WIDE; /* it may still have no first sample */
        } else {
            add_sample(region, tally, value);
        }
        if (region->has.watcher != NULL)
            tally->of.hidden = value;
    } while (tally++, lane++, ++index != PMK_LANES(set));
    region->detour = region->state &= PMK_REGION_LASTING;
#if !PMK_LEAN
    if (region->own_work)
        region->at.epoch = 0;
#endif
}

/* What leads to an open region: the set, a task that was switched out, or a region inside it. */
static pmk_region **find_link(pmk_region *region)
{
    pmk_region *owner = region;
    while (pmk_is_region(owner))
        owner = owner->parent;
    pmk_region **link =
        owner == region->set->charged ? &region->set->innermost : &owner->has.innermost;
    while (*link != region)
        link = &(*link)->parent;
    return link;
}

void pmk_region_abandon(pmk_region *region)
{
    if (region->parent != NULL) {
        wind_up(region, false);
        *find_link(region) = region->parent;
        region->detour = region->parent->detour = true;
        region->parent = NULL;
    }
#if !PMK_LEAN
    region->strayed = false;
#endif
    region->misused++;
    region->doubt = PMK_WHY(MISUSED);
}

PMK_INLINE bool has_strayed(const pmk_region *region)
{
#if PMK_LEAN
    (void)region;
    return false;
#else
    return region->strayed;
#endif
}

/* ---- Begin ---- */

/* Whether a begin has more to do than keep its reading. */
PMK_INLINE bool needs_preparing(const pmk_set *set, const pmk_region *region)
{
    uintptr_t parent = (uintptr_t)region->parent;
    uint32_t epoch = region->at.epoch;
    PMK_OPAQUE(parent); /* so that the two are loaded as a pair */
    PMK_OPAQUE(epoch);
    return ((epoch ^ set->epoch) | parent) != 0;
}

/* Returns 0. */
PMK_INLINE int enter(pmk_set *set, pmk_region *region, pmk_region *innermost)
{
    region->parent = innermost;
    set->innermost = region;
    return PMK_TRACE_ENTRY(set, region, PMK_ENTRY_BEGIN);
}

/* Settles a begin's reading. Returns 1 if the begin must take another, and otherwise its result. */
static PMK_NOINLINE int prepare(pmk_region *region, pmk_step flags)
{
    pmk_set *set = region->set;
    if (has_strayed(region)) /* its last pass is merely over */
        pmk_region_abandon(region);
    bool first = region->state < PMK_REGION_RETRY;
    int error = pmk_settle(set, flags, !PMK_LEAN && first);
    if (region->parent != NULL) {
        /* Begun twice, neither pass can be trusted. */
        pmk_region_abandon(region);
        return PMK_E_STATE;
    }
    if (error != 0 && (PMK_LEAN || first))
        return error;
    pmk_tally *outer = first && pmk_is_region(set->innermost) ? set->innermost->tallies : NULL;
    for (size_t lane = 0; lane < PMK_LANES(set); lane++) {
        uint64_t origin = region->tallies[lane].origin = base_for(region, &set->lanes[lane], lane);
        pmk_step start = set->last[lane];
        if (!PMK_LEAN)
            PMK_START(region, lane) = start;
        if (outer != NULL)
            outer++->of.hidden -= origin + start;
    }
    region->at.epoch = set->epoch;
    region->detour = region->state |= PMK_REGION_RETRY;
#if !PMK_LEAN
    /* A driver's alarm may last. Then the pass begins at the last reading, and shares its doubt. */
    region->state += PMK_REGION_RETRY * 2;
    if (region->state >= MOST_RETRIES * 2 * PMK_REGION_RETRY || set->careful) {
        (void)enter(set, region, set->innermost);
        if (set->careful)
            return 2;
        region->at.epoch--;
        region->doubt = PMK_WHY(GAP_EXCEEDED);
        return 0;
    }
#endif
    return 1;
}

#if !PMK_LEAN

#if PMK_BOUND && !PMK_BOUND_WHOLE
#define READ_UNBOUND pmk_read_unbound
#else
#define READ_UNBOUND pmk_check_unbound
#endif

int pmk_begin_unbound(pmk_region *region)
{
    pmk_set *set = region->set;
    while (!READ_UNBOUND(set, needs_preparing(set, region))) {
        int result = prepare(region, set->alarm);
        if (result <= 0)
            return result;
        if (PMK_BOUND_WHOLE || result == 2) {
            /* A careful set's pass begins at a snapshot just after the drivers' reading. */
            (void)pmk_take_snapshot(set, set->now);
            for (size_t lane = 0; lane < set->lane_count; lane++)
                region->tallies[lane].origin += pmk_steps_between(set, lane, false);
            return 0;
        }
    }
    size_t lane = 0;
    do
        PMK_START(region, lane) = ((volatile pmk_step *)set->last)[lane];
    while (++lane != set->lane_count);
    return enter(set, region, set->innermost);
}

#if PMK_BOUND
/* Returns pmk_begin()'s result, or 1 if the bound reading is still to be taken. */
static PMK_NOINLINE int begin_gated(pmk_region *region)
{
    pmk_set *set = region->set;
    int error = pmk_pass_gate(set);
    return error != 0 ? error : set->is_bound ? 1 : PMK_EXTRA(set, begin_unbound)(region);
}
#endif

#endif

PMK_NOINLINE int pmk_begin(pmk_region *region)
{
    if (region == NULL)
        return PMK_E_ARGUMENT;
    pmk_set *set = region->set;
    uintptr_t lock = pmk_lock();
    int result;
#if PMK_BOUND
    pmk_reading reading;
#if !PMK_LEAN
    if (PMK_UNLIKELY(set->gated) && (result = begin_gated(region)) <= 0)
        goto done;
#endif
    while (
        PMK_UNLIKELY(!pmk_read_bound(set, &reading, PMK_AT_BEGIN, needs_preparing(set, region)))) {
        if ((result = prepare(region, reading.flags)) <= 0)
            goto done;
    }
    PMK_EACH_BOUND_LANE (lane)
        PMK_START(region, lane) = reading.now[lane];
    result = enter(set, region, reading.innermost);
done:
#else
    result = PMK_UNLIKELY(set->gated) ? pmk_pass_gate(set) : 0;
    if (result == 0)
        result = pmk_begin_unbound(region);
#endif
    pmk_unlock(lock);
    return result;
}

/* ---- End ---- */

/* Whether an end has more to do than add one step. */
PMK_INLINE bool needs_concluding(const pmk_region *region, const pmk_region *innermost)
{
    uintptr_t differs = (uintptr_t)innermost ^ (uintptr_t)region;
    PMK_OPAQUE(differs); /* for one branch in place of two */
    return (differs | region->detour) != 0;
}

/* Unmasks interrupts, and returns pmk_end()'s result. */
PMK_INLINE int refuse_end(pmk_set *set, pmk_region *region, uintptr_t lock)
{
    (void)PMK_TRACE_ENTRY(set, region, PMK_ENTRY_DROP);
    set->innermost->detour = true;
    pmk_region_abandon(region);
    pmk_unlock(lock);
    return PMK_E_STATE;
}

/* All of an end but its last steps, for any pass that is more than one usual step. Returns 1 if
 * those steps are still due, and otherwise pmk_end()'s result with interrupts unmasked. */
static PMK_NOINLINE int conclude(pmk_region *region, uintptr_t lock)
{
    pmk_set *set = region->set;
    while (set->innermost != region || (PMK_LEAN && set->failure != 0)) {
        if (!has_strayed(set->innermost))
            return refuse_end(set, region, lock);
        pmk_region_abandon(set->innermost);
    }
    PMK_TELL_TRACER(set, concluding(region));
    wind_up(region, true);
    return region->has.watcher != NULL ? region->has.watcher->record(region, lock) : 1;
}

/* Returns the enclosing region, from which the rest of the end must be hidden, or null. */
PMK_INLINE pmk_region *leave(pmk_set *set, pmk_region *region)
{
    pmk_region *parent = set->innermost = region->parent;
    pmk_add_whole(&region->passes, 1);
    region->parent = NULL;
    return pmk_is_region(parent) ? parent : NULL;
}

#if PMK_BOUND
PMK_INLINE void leave_bound(pmk_set *set, pmk_region *region)
{
    uint32_t later[PMK_BOUND_LANES];
    uint32_t row[PMK_BOUND_LANES];
    pmk_region *parent = leave(set, region);
    if (parent == NULL)
        return;
    parent->detour = true;
    pmk_bound_count(&set->bound, later);
    const uint32_t *last = set->last;
    /* A row at a time, or every end would pay for the registers that both take. */
    pmk_load_row(row, last);
    PMK_EACH_BOUND_LANE (lane) {
        later[lane] -= row[lane];
        PMK_IN_ORDER(later[lane]);
    }
    pmk_load_row(row, PMK_ROW(set, last, nesting));
    PMK_EACH_BOUND_LANE (lane) {
        later[lane] += row[lane];
        PMK_IN_ORDER(later[lane]);
    }
    PMK_EACH_BOUND_LANE (lane)
        pmk_add_whole(&pmk_bound_tally(parent, lane)->of.hidden, later[lane]);
}
#endif

#if !PMK_LEAN

PMK_INLINE void leave_unbound(pmk_set *set, pmk_region *region)
{
    pmk_region *parent = leave(set, region);
    if (parent == NULL)
        return;
    parent->detour = true;
    (void)pmk_take_snapshot(set, set->now);
    for (size_t lane = 0; lane < set->lane_count; lane++)
        parent->tallies[lane].of.hidden += pmk_steps_between(set, lane, false) + set->nesting[lane];
}

int pmk_end_unbound(pmk_region *region, uintptr_t lock)
{
    pmk_set *set = region->set;
    if (PMK_UNLIKELY(!READ_UNBOUND(set, false)))
        (void)pmk_settle(set, set->alarm, true);
    if (PMK_BOUND_WHOLE || PMK_UNLIKELY(needs_concluding(region, set->innermost))) {
        int result = conclude(region, lock);
        if (result <= 0)
            return result;
    } else {
        size_t lane = 0;
        do
            pmk_sums_add(&region->tallies[lane].live, set->last[lane] - set->now[lane]);
        while (++lane != set->lane_count);
    }
    leave_unbound(set, region);
    (void)PMK_TRACE_ENTRY(set, region, PMK_ENTRY_END);
    pmk_unlock(lock);
    return 0;
}

/* Returns pmk_end()'s result with interrupts unmasked, or 1 if the bound reading is to be taken. */
static PMK_NOINLINE int end_gated(pmk_region *region, uintptr_t lock)
{
    pmk_set *set = region->set;
    if (pmk_pass_gate(set) == 0)
        return PMK_BOUND && set->is_bound ? 1 : PMK_EXTRA(set, end_unbound)(region, lock);
    region->strayed = true;
    pmk_unlock(lock);
    return PMK_E_STATE;
}

#endif

void pmk_region_leave(pmk_region *region, uintptr_t lock)
{
    pmk_set *set = region->set;
#if PMK_LEAN
    leave_bound(set, region);
#else
#if PMK_BOUND
    if (set->is_bound)
        leave_bound(set, region);
    else
#endif
        leave_unbound(set, region);
#endif
    (void)PMK_TRACE_ENTRY(set, region, PMK_ENTRY_END);
    pmk_unlock(lock);
}

PMK_NOINLINE int pmk_end(pmk_region *region)
{
    if (region == NULL)
        return PMK_E_ARGUMENT;
    uintptr_t lock = pmk_lock();
#if PMK_BOUND
    pmk_set *set = region->set;
    pmk_reading reading;
    int result;
#if !PMK_LEAN
    if (PMK_UNLIKELY(set->gated) && (result = end_gated(region, lock)) <= 0)
        return result;
#endif
    bool usual = pmk_read_bound(set, &reading, PMK_AT_END, false);
    if (PMK_UNLIKELY(!usual || needs_concluding(region, reading.innermost))) {
        if (!usual)
            (void)pmk_settle(set, reading.flags, true);
        if ((result = conclude(region, lock)) <= 0)
            return result;
    } else {
        PMK_EACH_BOUND_LANE (lane)
            pmk_sums_add(&pmk_bound_tally(region, lane)->live, reading.steps[lane]);
    }
    leave_bound(set, region);
    result = PMK_TRACE_ENTRY(set, region, PMK_ENTRY_END);
    pmk_unlock(lock);
    return result;
#else
    return PMK_UNLIKELY(region->set->gated) ? end_gated(region, lock)
                                            : pmk_end_unbound(region, lock);
#endif
}
