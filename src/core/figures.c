/* Reading accounts: where the overhead is subtracted and a count gets its status. */
#include "core/figures.h"

#include "core/reading.h"

static uint64_t less(uint64_t value, uint64_t cost)
{
    return value > cost ? value - cost : 0;
}

#if PMK_LEAN

static int find_reason(const pmk_set *set, const pmk_region *account, size_t event)
{
    (void)account;
    return set->events[event].dead != 0 ? set->events[event].dead : set->taint;
}

#else

/* Why the event did not count, or is in doubt in the account or the totals; or else 0. */
static int find_reason(const pmk_set *set, const pmk_region *account, size_t event)
{
    const pmk_slot *slot = &set->slots[event];
    if (slot->dead != 0)
        return slot->dead;
    bool never_moved = pmk_position(set, slot->lane) == 0;
    int reason = slot->doubt != 0 ? slot->doubt : slot->stale;
    if (never_moved && reason == 0 && (slot->must_move || slot->unproven))
        return slot->must_move ? PMK_WHY(STUCK) : PMK_WHY(UNPROVEN);
    if (account == NULL)
        return reason;
    reason = set->lanes[slot->lane].taint;
    if (reason == 0)
        reason = account->tallies[slot->lane].doubt;
    return reason != 0 ? reason : slot->stale;
}

#endif

/* A task has one sample, and an interrupt's present run is one. */
static uint64_t count_samples(const pmk_region *account)
{
    return account->passes + (account->kind == PMK_ACCOUNT_TASK ||
                              (account->kind == PMK_ACCOUNT_INTERRUPT && account->state != 0));
}

static void take_sums(const pmk_region *account, const pmk_tally *tally, pmk_sums *sums)
{
    sums->sum = tally->live.sum;
    sums->low = tally->live.low;
    sums->high = tally->live.high;
    if (account->kind == PMK_ACCOUNT_INTERRUPT && account->state != 0)
        pmk_sums_spread(sums, (pmk_step)(sums->sum - tally->origin));
}

void pmk_event_count(pmk_set *set, pmk_region *account, size_t event, bool frozen, pmk_count *count)
{
    size_t lane = PMK_LANE_OF(set, event);
    int reason = find_reason(set, account, event);
    uint64_t samples = 1;
    uint64_t sum = 0;
    uint64_t low = 0;
    uint64_t high = 0;
    pmk_step edge = 0;
    count->dropped = 0;
    if (account != NULL) {
#if !PMK_LEAN
        if (account->strayed)
            pmk_region_abandon(account);
#endif
        const pmk_tally *tally = &account->tallies[lane];
        pmk_sums live;
        const pmk_sums *sums = &live;
        take_sums(account, tally, &live);
        samples = count_samples(account);
        count->dropped = account->misused;
#if !PMK_LEAN
        count->dropped += tally->dropped;
        samples -= tally->dropped;
#endif
        if (pmk_is_region(account)) {
            edge = set->lanes[lane].edge;
#if PMK_STEP_IS_NARROW
            low = (uint64_t)tally->of.pass.low_top << 32;
            high = (uint64_t)tally->of.pass.high_top << 32;
#endif
        } else if (frozen) {
            sums = &tally->of.frozen;
            samples -= (uint32_t)samples - account->at.frozen_samples;
        }
        sum = sums->sum;
        low |= sums->low;
        high |= sums->high;
        if (reason == 0)
            reason = account->doubt != 0 || samples != 0 ? account->doubt : PMK_WHY(NO_PASS);
    } else if (!pmk_means_unavailable(reason)) {
        sum = PMK_OFFSET(set, lane) + (set->running ? pmk_position(set, lane) : 0);
    }
    count->reason = reason;
    count->status = reason != 0 ? PMK_SUSPECT : PMK_OK;
    if (samples == 0 || pmk_means_unavailable(reason) || PMK_DEAD(set, event) != 0) {
        count->status = PMK_UNAVAILABLE;
        samples = sum = edge = 0;
    }
    if (samples <= 1)
        low = high = sum;
    count->samples = samples;
    count->overhead = edge;
    count->min = less(low, edge);
    count->max = high = less(high, edge);
    /* Passes that came out below the overhead count as nothing, not as less. */
    count->value = high + less(sum, samples * edge + high);
}

static int read_counts(pmk_set *set, pmk_region *account, pmk_count *counts, size_t count)
{
    int error = pmk_set_check(set);
    if (error != 0)
        return error;
    if (counts == NULL || count > set->count)
        return PMK_E_ARGUMENT;
    error = pmk_fold(set);
    uintptr_t lock = pmk_lock();
    for (size_t event = 0; event < count; event++)
        pmk_event_count(set, account, event, false, &counts[event]);
    pmk_unlock(lock);
    return error;
}

int pmk_read(pmk_set *set, pmk_count *counts, size_t count)
{
    return read_counts(set, NULL, counts, count);
}

int pmk_region_read(pmk_region *region, pmk_count *counts, size_t count)
{
    return region != NULL ? read_counts(region->set, region, counts, count) : PMK_E_ARGUMENT;
}

#if !PMK_LEAN
void pmk_slot_count(const pmk_slot *slot, pmk_count *count)
{
    pmk_event_count(slot->set, NULL, (size_t)(slot - slot->set->slots), false, count);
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
        account->at.frozen_samples = (uint32_t)count_samples(account);
        for (size_t lane = 0; lane < PMK_LANES(set); lane++)
            take_sums(account, &account->tallies[lane], &account->tallies[lane].of.frozen);
        pmk_unlock(lock);
    }
}

uint64_t pmk_frozen_total(const pmk_set *set, size_t event)
{
    uint64_t sum = 0;
    for (const pmk_region *account = set->accounts; account != NULL; account = account->next) {
        if (!pmk_is_region(account))
            sum += account->tallies[PMK_LANE_OF(set, event)].of.frozen.sum;
    }
    return sum;
}

void pmk_capture(pmk_set *set, pmk_region *account)
{
    pmk_count *counts = PMK_CAPTURED(set);
    uintptr_t lock = pmk_lock();
    for (size_t event = 0; event < set->count; event++)
        pmk_event_count(set, account, event, true, &counts[event]);
    if (pmk_is_watched(account))
        account->has.watcher->capture(account);
    pmk_unlock(lock);
    /* Hooks went on while the accounts were frozen one by one, so the totals are made their sum. */
    for (size_t event = 0; account == NULL && !set->paused && event < set->count; event++)
        counts[event].value = pmk_frozen_total(set, event);
}
