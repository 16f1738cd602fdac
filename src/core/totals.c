/* Stopping, starting, zeroing and peeking at a set's totals: all arithmetic on its lanes. */
#include "core/reading.h"

static int run(pmk_set *set, bool running)
{
    int error = pmk_set_check(set);
    if (error == 0 && set->running != running)
        error = pmk_fold(set);
    uintptr_t lock = pmk_lock();
    if (error == 0 && set->running != running) {
        for (size_t lane = 0; lane < PMK_LANES(set); lane++)
            PMK_OFFSET(set, lane) +=
                running ? 0 - pmk_position(set, lane) : pmk_position(set, lane);
        set->running = running;
        set->paused = true;
#if !PMK_LEAN
        set->peekable = 0;
#endif
    }
    pmk_unlock(lock);
    return error;
}

int pmk_start(pmk_set *set)
{
    return run(set, true);
}

int pmk_stop(pmk_set *set)
{
    return run(set, false);
}

void pmk_set_rebase(pmk_set *set)
{
    for (size_t lane = 0; lane < PMK_LANES(set); lane++)
        PMK_OFFSET(set, lane) = set->running ? 0 - pmk_position(set, lane) : 0;
    set->paused = !set->running || (set->has_tasks && set->charged->kind == PMK_ACCOUNT_INTERRUPT);
#if !PMK_LEAN
    PMK_EACH_SLOT (slot, set)
        slot->doubt = 0;
#endif
}

void pmk_account_clear(pmk_region *account)
{
    const pmk_set *set = account->set;
    bool is_region = pmk_is_region(account);
    /* A pass or run that is under way is kept whole, and with it any doubt that may be about it. */
    bool goes_on = is_region ? account->parent != NULL : account->state != 0;
    account->passes = account->kind == PMK_ACCOUNT_TASK || (!is_region && goes_on);
    account->misused = 0;
    account->detour = true; /* for its first sample */
    if (!goes_on || account->doubt == PMK_WHY(LONG_RUN) ||
        (is_region && account->doubt == PMK_WHY(MISUSED)))
        account->doubt = 0;
#if PMK_LEAN
    if (goes_on && set->taint != 0)
        account->doubt = set->taint;
#endif
    if (is_region)
        account->state &= (uint8_t)~PMK_REGION_WIDE;
    for (size_t lane = 0; lane < PMK_LANES(set); lane++) {
        pmk_tally *tally = &account->tallies[lane];
        uint64_t gone = account->kind == PMK_ACCOUNT_INTERRUPT ? tally->origin : tally->live.sum;
        tally->live.sum -= gone;
        pmk_forget_lowest(tally);
        tally->live.high = 0;
        /* Own work counts from the origin. The lean build has none, and other uses for it. */
        if (account->kind == PMK_ACCOUNT_INTERRUPT || (!PMK_LEAN && !is_region))
            tally->origin -= gone;
#if PMK_STEP_IS_NARROW
        if (is_region)
            tally->live.high_top = 0;
#endif
#if !PMK_LEAN
        tally->dropped = 0;
        /* A region's end will look at the doubts of its epochs, but a loss may precede those. */
        if (!goes_on || (is_region && tally->doubt != PMK_WHY(STATE_LOST)))
            tally->doubt = 0;
        if (goes_on && tally->doubt == 0)
            tally->doubt = set->lanes[lane].taint;
#endif
    }
}

/* Accounts are cleared one by one, so what held for all of them holds until the last is. Returns
 * whether there was any such doubt. */
static bool lift_taints(pmk_set *set)
{
    int any = 0;
    uintptr_t lock = pmk_lock();
#if PMK_LEAN
    any = set->taint;
    if (!set->tainted)
        set->taint = 0;
#else
    for (size_t lane = 0; lane < set->lane_count; lane++) {
        any |= set->lanes[lane].taint;
        if (!set->tainted)
            set->lanes[lane].taint = 0;
    }
#endif
    set->reader = NULL;
    PMK_SEQUENCE(set) = 0;
    pmk_unlock(lock);
    return any != 0;
}

int pmk_reset(pmk_set *set)
{
    int error = pmk_set_check(set);
    if (error == 0)
        error = pmk_fold(set);
    if (error != 0)
        return error;
    uintptr_t lock = pmk_lock();
    pmk_set_rebase(set);
    pmk_expect_ticks(set);
    set->tainted = false;
    pmk_unlock(lock);
    for (pmk_region *account = set->accounts; account != NULL; account = account->next) {
        const pmk_watcher *watcher = pmk_is_watched(account) ? account->has.watcher : NULL;
        if (watcher != NULL)
            watcher->reset(account, false);
        lock = pmk_lock();
        pmk_account_clear(account);
        if (watcher != NULL)
            watcher->reset(account, true);
        pmk_unlock(lock);
    }
    /* The cause may last, as with a counter that is still stopped. */
    if (lift_taints(set))
        (void)pmk_fold(set);
    return 0;
}

static PMK_NOINLINE int peek_by_folding(pmk_set *set, uint64_t *values, size_t count)
{
    int error = pmk_set_check(set);
    if (error != 0)
        return error;
    if (values == NULL || count > set->count)
        return PMK_E_ARGUMENT;
    int worst = PMK_OK;
    error = pmk_fold(set);
    uint32_t epoch = set->epoch;
    for (size_t event = 0; event < count; event++) {
        pmk_count total;
        pmk_event_count(PMK_OTHER(set), event, pmk_view_total, &total);
        values[event] = total.value;
        worst = total.status > worst ? total.status : worst;
    }
#if PMK_LEAN
    (void)epoch;
#else
    const pmk_config *config = &set->context->config;
    /* An emulator may wrap a counter with no flag, which only its driver finds out. */
    bool needs_fold = config->cpu != NULL || (!PMK_HOSTED && config->emulated && set->gap == 0);
    uintptr_t lock = pmk_lock();
    needs_fold |= set->careful || set->clocked || set->changing;
    set->peekable =
        worst == PMK_OK && epoch == set->epoch && set->running && !needs_fold ? count : 0;
    pmk_unlock(lock);
#endif
    return error != 0 ? error : worst;
}

#if PMK_LEAN

int pmk_peek(pmk_set *set, uint64_t *values, size_t count)
{
    return peek_by_folding(set, values, count);
}

#else

/* Takes a reading, and returns whether it was usual. */
static bool advance(pmk_set *set)
{
    set->innermost->detour = true;
#if PMK_BOUND
    if (set->is_bound) {
        pmk_reading reading;
        if (pmk_read_bound(set, &reading, PMK_AT_PEEK, false))
            return true;
        (void)pmk_settle(set, reading.flags, false);
        return false;
    }
#endif
    if (PMK_BOUND_WHOLE)
        return false;
    if (pmk_read_unbound(set, false))
        return true;
    /* An alarm lasts until the fold, and on Linux it may be only another thread looking on. */
    if (set->alarm == 0)
        (void)pmk_settle(set, 0, false);
    return false;
}

static PMK_NOINLINE int peek_by_reading(pmk_set *set, uint64_t *values, size_t count)
{
    if (set == NULL)
        return PMK_E_ARGUMENT;
    if (values != NULL) {
        uintptr_t lock = pmk_lock();
        bool ok = count - 1 < set->peekable && advance(set);
        for (size_t event = 0; ok && event < count; event++) {
            size_t lane = PMK_LANE_OF(set, event);
            values[event] = (set->lanes[lane].offset + pmk_position(set, lane))
                            << set->lanes[lane].shift;
        }
        pmk_unlock(lock);
        if (ok)
            return PMK_OK;
    }
    return peek_by_folding(set, values, count);
}

int pmk_peek(pmk_set *set, uint64_t *values, size_t count)
{
#if PMK_HOSTED
    if (count == 1 && set != NULL && values != NULL && set->peekable != 0 &&
        set->peek_first != NULL)
        return set->peek_first(set, values);
#endif
    return peek_by_reading(set, values, count);
}

#endif
