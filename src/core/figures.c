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

/* Fills in the reason, and the figures with the overhead still in them. Until finish(), the status
 * holds their scale. Call with interrupts masked. */
static PMK_NOINLINE void take_raw(const pmk_region *account, size_t event, pmk_view view,
                                  pmk_count *count)
{
    pmk_set *set = account->set;
    size_t lane = PMK_LANE_OF(set, event);
    const pmk_tally *tally = &account->tallies[lane];
    int reason = reason_of_total(set, event);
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
        count->min |= (uint64_t)tally->low_top << 32;
        count->max |= (uint64_t)tally->high_top << 32;
#endif
    }
    bool is_total = view != NULL && view(account, lane, count);
    if (pmk_means_unavailable(reason) || (!PMK_LEAN && PMK_DEAD(set, event) != 0)) {
        count->samples = 0;
    } else if (!is_total) {
#if !PMK_LEAN
        /* An account shares only some of the total's doubts. */
        if (set->lanes[lane].taint != 0 || tally->doubt != 0)
            reason = set->lanes[lane].taint != 0 ? set->lanes[lane].taint : tally->doubt;
        else if (reason != PMK_WHY(UNPROVEN) && !set->slots[event].unguarded)
            reason = 0;
#endif
        if (reason == 0)
            reason = account->doubt;
    }
    count->reason = reason;
}

bool pmk_view_total(const pmk_region *other, size_t lane, pmk_count *count)
{
    pmk_set *set = other->set;
    count->value = PMK_OFFSET(set, lane) + (set->running ? pmk_position(set, lane) : 0);
    return true;
}

/* An interrupt's present run is one of its samples. */
static bool view_running(const pmk_region *account, size_t lane, pmk_count *count)
{
    if (account->state != 0) {
        pmk_sums with_run = {0, (pmk_step)count->min, (pmk_step)count->max};
        pmk_sums_spread(&with_run, (pmk_step)(count->value - account->tallies[lane].origin));
        count->min = with_run.low;
        count->max = with_run.high;
    }
    return false;
}

static bool view_frozen(const pmk_region *account, size_t lane, pmk_count *count)
{
    if (pmk_is_region(account)) {
        if (account->has.watcher != NULL)
            account->has.watcher->capture(account, lane);
        return false;
    }
    count->value = account->tallies[lane].of.frozen;
    count->samples -= (uint32_t)count->samples - account->at.frozen_samples;
    return view_running(account, lane, count);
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

/* All of one instant. */
static PMK_NOINLINE void take_counts(pmk_region *account, pmk_view view, pmk_count *counts,
                                     size_t count)
{
    uintptr_t lock = pmk_lock();
#if !PMK_LEAN
    if (account->strayed)
        pmk_region_abandon(account);
#endif
    for (size_t event = 0; event < count; event++)
        take_raw(account, event, view, counts++);
    pmk_unlock(lock);
    while (count-- > 0)
        finish(--counts);
}

PMK_INLINE int read_counts(pmk_region *account, pmk_view view, pmk_count *counts, size_t count)
{
    if (counts == NULL || count > account->set->count)
        return PMK_E_ARGUMENT;
    int error = pmk_fold(account->set);
    take_counts(account, view, counts, count);
    return error;
}

int pmk_read(pmk_set *set, pmk_count *counts, size_t count)
{
    int error = pmk_set_check(set);
    return error != 0 ? error : read_counts(PMK_OTHER(set), pmk_view_total, counts, count);
}

int pmk_region_read(pmk_region *region, pmk_count *counts, size_t count)
{
    int error = region != NULL ? pmk_set_check(region->set) : PMK_E_ARGUMENT;
    return error != 0 ? error : read_counts(region, NULL, counts, count);
}

int pmk_task_read(pmk_task *task, pmk_count *counts, size_t count)
{
    pmk_region *account = (pmk_region *)(void *)task;
    int error = account != NULL ? pmk_set_check(account->set) : PMK_E_ARGUMENT;
    return error != 0 ? error : read_counts(account, view_running, counts, count);
}

#if !PMK_LEAN
void pmk_slot_count(const pmk_slot *slot, pmk_count *count)
{
    pmk_event_count(slot->set->other, (size_t)(slot - slot->set->slots), pmk_view_total, count);
}
#endif

/* ---- Reports ---- */

void pmk_freeze(pmk_set *set, const void *reader)
{
    set->reader = reader;
    for (pmk_region *account = set->accounts; account != NULL; account = account->next) {
        if (pmk_is_region(account))
            continue;
        uintptr_t lock = pmk_lock();
        account->at.frozen_samples = (uint32_t)account->passes;
        for (size_t lane = 0; lane < PMK_LANES(set); lane++)
            account->tallies[lane].of.frozen = account->tallies[lane].live.sum;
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

void pmk_capture(pmk_set *set, pmk_region *account)
{
    pmk_count *counts = PMK_CAPTURED(set);
    take_counts(account != NULL ? account : PMK_OTHER(set),
                account != NULL ? view_frozen : pmk_view_total, counts, PMK_EVENTS(set));
    /* Hooks went on while the accounts were frozen one by one, so the totals are made their sum. */
    for (size_t event = 0; account == NULL && !set->paused && event < PMK_EVENTS(set); event++)
        counts[event].value = pmk_frozen_total(set, event);
}
