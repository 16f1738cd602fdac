/* Reading accounts: where the overhead is subtracted and a count gets its status. */
#include "core/figures.h"

#include "core/reading.h"

static PMK_NOINLINE void subtract(uint64_t *figure, uint64_t cost)
{
    *figure = *figure > cost ? *figure - cost : 0;
}

/* Why the event did not count, or else why its total is in doubt; or 0. */
PMK_INLINE int reason_of_total(const pmk_set *set, size_t event)
{
    size_t lane = PMK_LANE_OF(set, event);
    if (PMK_DEAD(set, event) != 0)
        return PMK_DEAD(set, event);
#if PMK_LEAN
    return pmk_position(set, lane) == 0 && (set->ticking >> lane & 1) != 0 ? PMK_WHY(STUCK)
                                                                           : set->taint;
#else
    const pmk_slot *slot = &set->slots[event];
    int reason = slot->doubt != 0 ? slot->doubt : slot->stale;
    if (reason == 0 && slot->unguarded)
        return PMK_WHY(MAY_HAVE_WRAPPED);
    if (reason == 0 && (slot->must_move || slot->unproven) && pmk_position(set, lane) == 0)
        return slot->must_move ? PMK_WHY(STUCK) : PMK_WHY(UNPROVEN);
    return reason;
#endif
}

/* The figures with the overhead still in them. Until finish(), the status holds their
 * scale. */
static PMK_NOINLINE void take_figures(const pmk_region *account, size_t event, pmk_count *count)
{
    pmk_set *set = account->set;
    size_t lane = PMK_LANE_OF(set, event);
    const pmk_tally *tally = &account->tallies[lane];
    count->value = tally->live.sum;
    count->samples = account->passes;
    count->min = tally->live.low;
    count->max = tally->live.high;
    count->overhead = 0;
    count->dropped = account->misused;
#if !PMK_LEAN
    count->status = set->lanes[lane].shift;
    count->dropped += tally->dropped;
    count->samples -= tally->dropped;
#endif
    PMK_BARRIER(); /* working in memory is much the shorter on a 32-bit core */
    if (pmk_is_region(account)) {
        count->overhead = PMK_EDGE(set, lane);
#if PMK_STEP_IS_NARROW
        count->min |= (uint64_t)tally->live.low_top << 32;
        count->max |= (uint64_t)tally->live.high_top << 32;
#endif
    }
}

static PMK_NOINLINE void take_reason(const pmk_region *account, size_t event, pmk_count *count,
                                     pmk_view view)
{
    pmk_set *set = account->set;
    size_t lane = PMK_LANE_OF(set, event);
    int reason = reason_of_total(set, event);
    PMK_OPAQUE(reason); /* or each of its cases gets code of its own */
    count->reason = reason;
    if (pmk_means_unavailable(reason) || (!PMK_LEAN && PMK_DEAD(set, event) != 0)) {
        count->samples = 0;
        return;
    }
#if !PMK_LEAN
    const pmk_tally *tally = &account->tallies[lane];
    /* An account shares only some of the total's doubts. */
    if (set->lanes[lane].taint != 0 || tally->doubt != 0)
        count->reason = set->lanes[lane].taint != 0 ? set->lanes[lane].taint : tally->doubt;
    else if (reason != PMK_WHY(UNPROVEN) && !set->slots[event].unguarded)
        count->reason = 0;
#endif
    if (count->reason == 0)
        count->reason = account->doubt;
    if (view != NULL)
        view(account, lane, count, reason);
}

/* In two steps, which takes less stack. Call with interrupts masked. */
PMK_INLINE void take_raw(const pmk_region *account, size_t event, pmk_view view, pmk_count *count)
{
    take_figures(account, event, count);
    take_reason(account, event, count, view);
}

void pmk_view_total(const pmk_region *other, size_t lane, pmk_count *count, int total_reason)
{
    pmk_set *set = other->set;
    count->reason = total_reason;
    count->value = PMK_OFFSET(set, lane) + (set->running ? pmk_position(set, lane) : 0);
}

/* An interrupt's present run is one of its samples. */
static void view_running(const pmk_region *account, size_t lane, pmk_count *count, int total_reason)
{
    (void)total_reason;
    if (account->state != 0) {
        pmk_sums with_run;
        with_run.low = (pmk_step)count->min;
        with_run.high = (pmk_step)count->max;
        pmk_sums_spread(&with_run, (pmk_step)(count->value - account->tallies[lane].origin));
        count->min = with_run.low;
        count->max = with_run.high;
    }
}

static void view_frozen(const pmk_region *account, size_t lane, pmk_count *count, int total_reason)
{
    if (pmk_is_region(account)) {
        if (account->has.watcher != NULL)
            account->has.watcher->capture(account, lane);
        return;
    }
    count->value = account->tallies[lane].of.frozen;
    count->samples -= (uint32_t)count->samples - account->at.frozen_samples;
    view_running(account, lane, count, total_reason);
}

#if !PMK_LEAN
static PMK_NOINLINE void scale(uint64_t *figure, const pmk_count *count)
{
    *figure *= PMK_BIT(count->status);
}
#endif

static PMK_NOINLINE void finish(pmk_count *count)
{
    /* In the second case, an interrupt has had a longer run since it was frozen. */
    if (count->samples == 1 || count->max > count->value)
        count->max = count->value;
    if (count->samples == 1)
        count->min = count->value;
    subtract(&count->value, count->samples * (pmk_step)count->overhead);
    subtract(&count->min, count->overhead);
    subtract(&count->max, count->overhead);
    /* Passes that came out below the overhead count as nothing, not as less. */
    if (count->value < count->max)
        count->value = count->max;
#if !PMK_LEAN
    scale(&count->value, count);
    scale(&count->min, count);
    scale(&count->max, count);
    scale(&count->overhead, count);
#endif
    count->status = count->reason != 0 ? PMK_SUSPECT : PMK_OK;
    PMK_BARRIER(); /* or each of the cases gets code of its own */
    if (count->samples == 0) {
        count->status = PMK_UNAVAILABLE;
        if (count->reason == 0)
            count->reason = PMK_WHY(NO_PASS);
        pmk_zero(count, offsetof(pmk_count, dropped));
    }
}

void pmk_event_count(pmk_region *account, size_t event, pmk_view view, pmk_count *count)
{
    uintptr_t lock = pmk_lock();
    take_raw(account, event, view, count);
    pmk_unlock(lock);
    finish(count);
}

/* All of one instant. Call with interrupts masked. */
PMK_INLINE void take_events(pmk_region *account, pmk_view view, pmk_count *counts, size_t count)
{
#if !PMK_LEAN
    if (account->strayed)
        pmk_region_abandon(account);
#endif
    for (size_t event = 0; event < count; event++)
        take_raw(account, event, view, counts++);
}

static PMK_NOINLINE int read_counts(pmk_region *account, pmk_count *counts, size_t count,
                                    pmk_view view)
{
    if (account == NULL)
        return PMK_E_ARGUMENT;
    int error = PMK_LEAN ? account->set->failure : pmk_set_check(account->set);
    if (error != 0)
        return error;
    if (counts == NULL || count > PMK_EVENTS(account->set))
        return PMK_E_ARGUMENT;
    error = pmk_fold(account->set);
    uintptr_t lock = pmk_lock();
    take_events(account, view, counts, count);
    pmk_unlock(lock);
    while (count-- > 0)
        finish(counts++);
    return PMK_LEAN ? 0 : error;
}

int pmk_read(pmk_set *set, pmk_count *counts, size_t count)
{
    int error = pmk_set_check(set);
    return error != 0 ? error : read_counts(PMK_OTHER(set), counts, count, pmk_view_total);
}

int pmk_region_read(pmk_region *region, pmk_count *counts, size_t count)
{
    return read_counts(region, counts, count, NULL);
}

int pmk_task_read(pmk_task *task, pmk_count *counts, size_t count)
{
    return read_counts((pmk_region *)(void *)task, counts, count, view_running);
}

#if !PMK_LEAN
void pmk_slot_count(const pmk_slot *slot, pmk_count *count)
{
    pmk_event_count(slot->set->other, (size_t)(slot - slot->set->slots), pmk_view_total, count);
}
#endif

/* ---- Reports ---- */

void pmk_freeze(pmk_set *set, const pmk_count *reader)
{
    set->reader = reader;
    for (pmk_region *account = set->accounts; account != NULL; account = account->next) {
        if (pmk_is_region(account))
            continue;
        uintptr_t lock = pmk_lock();
        if (set->reader == reader) {
            account->at.frozen_samples = (uint32_t)account->passes;
            for (size_t lane = 0; lane < PMK_LANES(set); lane++)
                account->tallies[lane].of.frozen = account->tallies[lane].live.sum;
        }
        pmk_unlock(lock);
    }
}

uint64_t pmk_frozen_total(const pmk_set *set, size_t event)
{
    uint64_t sum = 0;
    for (const pmk_region *account = set->accounts; account != NULL; account = account->next) {
        if (!pmk_is_region(account))
            sum += account->tallies[PMK_LANE_OF(set, event)].of.frozen;
    }
#if !PMK_LEAN
    sum <<= set->lanes[PMK_LANE_OF(set, event)].shift;
#endif
    return sum;
}

void pmk_capture(pmk_set *set, pmk_region *account, const pmk_count *reader)
{
    uintptr_t lock = pmk_lock();
    if (set->reader == reader)
        take_events(account != NULL ? account : PMK_OTHER(set),
                    account != NULL ? view_frozen : pmk_view_total, PMK_CAPTURED(set),
                    PMK_EVENTS(set));
    pmk_unlock(lock);
}

void pmk_copy_captured(const pmk_set *set, size_t event, pmk_count *count)
{
    const volatile unsigned char *from = (const unsigned char *)&PMK_CAPTURED(set)[event];
    for (size_t at = 0; at < sizeof *count; at++)
        ((unsigned char *)count)[at] = from[at];
    finish(count);
}
