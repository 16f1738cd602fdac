/* A region's edges.
 *
 * The library's own cost is subtracted exactly, so the instructions after begin's last reading,
 * before end's first and after end's last must be the same on every path. Whatever varies lies
 * between two readings, and is hidden from the enclosing regions by their difference. */
#include "core/reading.h"

enum {
    MOST_RETRIES = 5
};

/* Passes the hidden costs on to the enclosing region, and returns where the pass counts from. A
 * begin that was repeated has left its first reading there, which its last one now completes. */
static uint64_t hand_up(pmk_region *region, size_t lane)
{
    pmk_tally *tally = &region->tallies[lane];
    uint64_t hidden = tally->of.pass.hidden;
    uint64_t from = tally->origin + pmk_start_of(region, PMK_LANES(region->set))[lane] + hidden;
    tally->of.pass.hidden = 0;
    if (pmk_is_region(region->parent))
        region->parent->tallies[lane].of.pass.hidden +=
            region->state >= PMK_REGION_RETRY ? from : hidden;
    return from;
}

static void forget_detours(pmk_region *region)
{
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
        for (size_t lane = 0; lane < PMK_LANES(region->set); lane++)
            (void)hand_up(region, lane);
        *find_link(region) = region->parent;
        region->parent->detour = true;
        region->parent = NULL;
        forget_detours(region);
    }
#if !PMK_LEAN
    region->strayed = false;
#endif
    region->misused++;
    region->doubt = PMK_WHY(MISUSED);
}

/* The lane's base. For own work it leaves out what other accounts were charged. */
PMK_INLINE uint64_t base_for(const pmk_region *region, size_t index)
{
    const pmk_set *set = region->set;
#if !PMK_LEAN
    if (region->own_work) {
        const pmk_tally *own = &set->charged->tallies[index];
        return own->live.sum - own->origin - set->lanes[index].since;
    }
#endif
    return set->lanes[index].base;
}

#if !PMK_LEAN
static PMK_NOINLINE int check_gate(const pmk_set *set)
{
    return set->changing ? PMK_E_STATE : pmk_set_check(set);
}
#endif

/* ---- Begin ---- */

/* Whether a begin has more to do than keep its reading. */
PMK_INLINE bool needs_preparing(const pmk_set *set, const pmk_region *region)
{
    return ((region->at.epoch ^ set->epoch) | (uintptr_t)region->parent) != 0;
}

PMK_INLINE void enter(pmk_set *set, pmk_region *region)
{
    region->parent = set->innermost;
    set->innermost = region;
}

/* Settles a begin's reading. Returns 1 if the begin must take another, and otherwise its result. */
static PMK_NOINLINE int prepare(pmk_region *region, pmk_step flags)
{
    pmk_set *set = region->set;
#if !PMK_LEAN
    if (region->strayed) /* its last pass is merely over */
        pmk_region_abandon(region);
#endif
    bool first = region->state < PMK_REGION_RETRY;
    int error = pmk_settle(set, flags, first);
    if (region->parent != NULL) {
        /* Begun twice, neither pass can be trusted. */
        pmk_region_abandon(region);
        return PMK_E_STATE;
    }
    pmk_region *parent = set->innermost;
    for (size_t lane = 0; lane < PMK_LANES(set); lane++) {
        uint64_t origin = region->tallies[lane].origin = base_for(region, lane);
        pmk_step start = pmk_start_of(region, PMK_LANES(set))[lane] = set->last[lane];
        if (first && pmk_is_region(parent))
            parent->tallies[lane].of.pass.hidden -= origin + start;
    }
    region->at.epoch = set->epoch;
    region->detour = region->state += PMK_REGION_RETRY;
    if (error == 0 && region->state < MOST_RETRIES * PMK_REGION_RETRY)
        return 1;
    /* No usual reading is to be had, so the pass begins at the last one, and shares its doubt. */
    enter(set, region);
    region->at.epoch--;
    region->doubt = PMK_WHY(GAP_EXCEEDED);
    if (error != 0)
        pmk_region_abandon(region);
    return error;
}

#if !PMK_LEAN

/* A careful set's pass begins at a snapshot just after the drivers' reading. */
static PMK_NOINLINE void begin_carefully(pmk_set *set, pmk_region *region)
{
    (void)set->route_snapshot(set, set->now);
    for (size_t lane = 0; lane < set->lane_count; lane++)
        region->tallies[lane].origin +=
            pmk_events_between(&set->lanes[lane], set->last[lane], set->now[lane]);
}

#if PMK_BOUND
#define READ_UNBOUND pmk_read_unbound
static PMK_NOINLINE int begin_unbound(pmk_region *region, uintptr_t lock)
#else
#define READ_UNBOUND pmk_check_unbound
PMK_INLINE int begin_unbound(pmk_region *region, uintptr_t lock)
#endif
{
    pmk_set *set = region->set;
    int result = PMK_UNLIKELY(set->gated) ? check_gate(set) : 0;
    while (result == 0) {
        if (READ_UNBOUND(set, needs_preparing(set, region))) {
            size_t lane = set->lane_count;
            pmk_step *start = pmk_start_of(region, lane);
            do
                start[lane - 1] = ((volatile pmk_step *)set->last)[lane - 1];
            while (--lane != 0);
        } else if ((result = prepare(region, set->alarm)) <= 0) {
            break;
        } else if (set->careful) {
            begin_carefully(set, region);
        } else {
            result = 0;
            PMK_OPAQUE(result); /* or the compiler may copy the reading, at another length */
            continue;
        }
        enter(set, region);
        result = 0;
        break;
    }
    pmk_unlock(lock);
    return result;
}

#endif

PMK_NOINLINE int pmk_begin(pmk_region *region)
{
    if (region == NULL)
        return PMK_E_ARGUMENT;
    uintptr_t lock = pmk_lock();
#if PMK_BOUND
    pmk_set *set = region->set;
    pmk_reading reading;
#if !PMK_LEAN
    if (PMK_UNLIKELY(!set->is_bound))
        return begin_unbound(region, lock);
#endif
    while (PMK_UNLIKELY(!pmk_read_bound(set, &reading, needs_preparing(set, region)))) {
        int result = prepare(region, reading.flags);
        if (result <= 0) {
            pmk_unlock(lock);
            return result;
        }
    }
    PMK_EACH_BOUND_LANE(lane)
    pmk_start_of(region, PMK_BOUND_LANES)[lane] = reading.now[lane];
    enter(set, region);
    pmk_unlock(lock);
    return 0;
#else
    return begin_unbound(region, lock);
#endif
}

/* ---- End ---- */

static void add_sample(pmk_region *region, pmk_tally *tally, uint64_t value)
{
    tally->live.sum += value;
#if PMK_STEP_IS_NARROW
    uint64_t low = (uint64_t)tally->of.pass.low_top << 32 | tally->live.low;
    uint64_t high = (uint64_t)tally->of.pass.high_top << 32 | tally->live.high;
    if (value < low || low > high) {
        tally->live.low = (uint32_t)value;
        tally->of.pass.low_top = (uint32_t)(value >> 32);
    }
    if (value > high) {
        tally->live.high = (uint32_t)value;
        tally->of.pass.high_top = (uint32_t)(value >> 32);
    }
    if (value >> 32 != 0)
        region->state |= PMK_REGION_WIDE;
#else
    (void)region;
    pmk_sums_spread(&tally->live, value);
#endif
}

#if !PMK_LEAN
/* Takes on the doubts that fell in the pass. Returns whether its count is lost. */
PMK_INLINE bool is_spoiled(const pmk_region *region, const pmk_lane *lane, pmk_tally *tally)
{
    uint32_t began = region->at.epoch;
    uint32_t epochs = region->set->epoch - began;
    if (epochs == 0 || lane->slot == NULL)
        return false;
    bool spoiled = lane->lost_at - began - 1 < epochs;
    if (lane->doubted_at - began - 1 < epochs && tally->doubt == 0)
        tally->doubt = lane->doubt;
    if (lane->slot->stale != 0) {
        tally->doubt = lane->slot->stale;
        spoiled = true;
    }
    tally->dropped += spoiled;
    return spoiled;
}
#endif

/* Records the pass in 64 bits. */
static void record(pmk_region *region)
{
    const pmk_set *set = region->set;
    for (size_t lane = 0; lane < PMK_LANES(set); lane++) {
        pmk_tally *tally = &region->tallies[lane];
        uint64_t value = 0 - hand_up(region, lane);
        value += base_for(region, lane) + set->last[lane];
        /* On a real core, the inner regions may have cost less than they were found to. */
        if (value >> 63 != 0)
            value = 0;
#if !PMK_LEAN
        if (is_spoiled(region, &set->lanes[lane], tally))
            value = PMK_DROPPED;
        else
#endif
            add_sample(region, tally, value);
        if (region->has.watcher != NULL)
            tally->of.pass.hidden = value;
    }
    forget_detours(region);
}

/* All of an end but its last steps, for any pass that is more than one usual step. Returns 1 if
 * those steps are still due, and otherwise pmk_end()'s result with interrupts unmasked. */
static PMK_NOINLINE int conclude(pmk_region *region, uintptr_t lock)
{
    pmk_set *set = region->set;
#if !PMK_LEAN
    while (set->innermost != region && set->innermost->strayed)
        pmk_region_abandon(set->innermost);
#endif
    if (set->innermost != region || (PMK_LEAN && set->failure != 0)) {
        set->innermost->detour = true;
        pmk_region_abandon(region);
        pmk_unlock(lock);
        return PMK_E_STATE;
    }
    record(region);
    return region->has.watcher == NULL || !region->has.watcher->record(region, lock);
}

/* Returns the enclosing region, from which the rest of the end must be hidden, or null. */
PMK_INLINE pmk_region *leave(pmk_set *set, pmk_region *region)
{
    pmk_region *parent = set->innermost = region->parent;
    pmk_add_whole(&region->passes, 1);
    region->parent = NULL;
    return pmk_is_region(parent) ? parent : NULL;
}

static void hide_from(pmk_region *parent)
{
    pmk_set *set = parent->set;
    parent->detour = true;
#if PMK_LEAN
    (void)pmk_sample_bound(set);
    for (size_t lane = 0; lane < PMK_LANES(set); lane++)
        parent->tallies[lane].of.pass.hidden +=
            set->now[lane] - set->last[lane] + set->lanes[lane].nesting;
#else
    (void)set->route_snapshot(set, set->now);
    for (size_t index = 0; index < set->lane_count; index++) {
        const pmk_lane *lane = &set->lanes[index];
        parent->tallies[index].of.pass.hidden +=
            pmk_events_between(lane, set->last[index], set->now[index]) + lane->nesting;
    }
#endif
}

void pmk_region_leave(pmk_region *region, uintptr_t lock)
{
    pmk_region *parent = leave(region->set, region);
    if (parent != NULL)
        hide_from(parent);
    pmk_unlock(lock);
}

#if !PMK_LEAN
#if PMK_BOUND
static PMK_NOINLINE int end_unbound(pmk_region *region, uintptr_t lock)
#else
PMK_INLINE int end_unbound(pmk_region *region, uintptr_t lock)
#endif
{
    pmk_set *set = region->set;
    if (PMK_UNLIKELY(set->gated) && check_gate(set) != 0) {
        region->strayed = true;
        pmk_unlock(lock);
        return PMK_E_STATE;
    }
    if (PMK_UNLIKELY(!READ_UNBOUND(set, false)))
        (void)pmk_settle(set, set->alarm, true);
    if (PMK_UNLIKELY(set->innermost != region || region->detour)) {
        int result = conclude(region, lock);
        if (result <= 0)
            return result;
    } else {
        size_t lane = 0;
        do
            pmk_sums_add(&region->tallies[lane].live, set->last[lane] - set->now[lane]);
        while (++lane != set->lane_count);
    }
    pmk_region_leave(region, lock);
    return 0;
}
#endif

PMK_NOINLINE int pmk_end(pmk_region *region)
{
    if (region == NULL)
        return PMK_E_ARGUMENT;
    uintptr_t lock = pmk_lock();
#if PMK_BOUND
    pmk_set *set = region->set;
    pmk_reading reading;
#if !PMK_LEAN
    if (PMK_UNLIKELY(!set->is_bound))
        return end_unbound(region, lock);
#endif
    bool usual = pmk_read_bound(set, &reading, false);
    if (PMK_UNLIKELY(!usual || set->innermost != region || region->detour)) {
        if (!usual)
            (void)pmk_settle(set, reading.flags, true);
        int result = conclude(region, lock);
        if (result <= 0)
            return result;
    } else {
        PMK_EACH_BOUND_LANE(lane)
        pmk_sums_add(&region->tallies[lane].live, reading.steps[lane]);
    }
    pmk_region *parent = leave(set, region);
    if (parent != NULL) {
        parent->detour = true;
        pmk_bound_count(&set->bound, reading.now);
        PMK_EACH_BOUND_LANE(lane)
        pmk_add_whole(&parent->tallies[lane].of.pass.hidden,
                      reading.now[lane] - set->last[lane] + set->lanes[lane].nesting);
    }
    pmk_unlock(lock);
    return 0;
#else
    return end_unbound(region, lock);
#endif
}
