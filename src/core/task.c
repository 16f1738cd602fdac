/* Counts per task and per interrupt. Each hook takes a reading, charges the account that was
 * running, and then changes accounts. */
#include "core/reading.h"

/* A task is an account under another name, so that the compiler keeps handles apart. */
static pmk_region *account_of(pmk_task *task)
{
    return (pmk_region *)(void *)task;
}

PMK_INLINE void change_to(pmk_set *set, pmk_region *next)
{
    pmk_region *innermost = set->charged->has.innermost = set->innermost;
    innermost->detour = true;
    set->innermost = next->has.innermost;
    set->charged = next;
}

/* Returns 0, or the failure of a lean set that is closed. */
static PMK_NOINLINE int settle(pmk_set *set, pmk_region *next, pmk_step flags)
{
    int error = pmk_settle(set, flags, false);
#if !PMK_LEAN
    if (error != 0)
        pmk_doubt_hand_over(set, next);
    error = 0;
#endif
    change_to(set, next);
    return error;
}

PMK_INLINE void charge(pmk_tally *tally, pmk_lane *lane, pmk_step now)
{
    pmk_add_whole(&tally->live.sum, now - lane->since);
    lane->since = now;
}

#if !PMK_LEAN
static PMK_NOINLINE int hand_over_unbound(pmk_set *set, pmk_region *next)
{
    if (!set->changing) {
        if (!pmk_read_unbound(set, false))
            return settle(set, next, set->alarm);
        for (size_t lane = 0; lane < set->lane_count; lane++)
            charge(&set->charged->tallies[lane], &set->lanes[lane], set->last[lane]);
    }
    change_to(set, next);
    return 0;
}
#endif

/* Charges the running account up to now, and lets `next` take over. */
static PMK_NOINLINE int hand_over(pmk_set *set, pmk_region *next)
{
#if PMK_BOUND
    pmk_reading reading;
#if !PMK_LEAN
    if (PMK_UNLIKELY(!set->is_bound))
        return hand_over_unbound(set, next);
#endif
    if (!pmk_read_bound(set, &reading, false))
        return settle(set, next, reading.flags);
    pmk_tally *tallies = set->charged->tallies;
    pmk_lane *lanes = set->lanes;
    PMK_EACH_BOUND_LANE(lane)
    charge(&tallies[lane], &lanes[lane], reading.now[lane]);
    change_to(set, next);
    return 0;
#else
    return hand_over_unbound(set, next);
#endif
}

/* A lean set that is closed finds that out by its reading. */
PMK_INLINE int check(const pmk_set *set)
{
#if PMK_LEAN
    (void)set;
    return 0;
#else
    return PMK_UNLIKELY(set->gated) ? pmk_set_check(set) : 0;
#endif
}

PMK_INLINE void tell_followers(const pmk_set *set, bool entering)
{
#if PMK_LEAN
    (void)set;
    (void)entering;
#else
    for (pmk_follower *each = set->context->followers; each != NULL; each = each->next) {
        if (each->on_interrupt != NULL)
            each->on_interrupt(each, entering);
    }
#endif
}

static int add(pmk_task **task, pmk_set *set, const char *name, unsigned kind)
{
    pmk_region *account;
    if (task == NULL)
        return PMK_E_ARGUMENT;
    int error = pmk_account_add(&account, set, name, kind);
    if (error == 0)
        set->has_tasks = true;
    *task = (pmk_task *)(void *)account;
    return error;
}

int pmk_task_add(pmk_task **task, pmk_set *set, const char *name)
{
    return add(task, set, name, PMK_ACCOUNT_TASK);
}

int pmk_interrupt_add(pmk_task **handler, pmk_set *set, const char *name)
{
    return add(handler, set, name, PMK_ACCOUNT_INTERRUPT);
}

int pmk_task_switch(pmk_set *set, pmk_task *next)
{
    pmk_region *account = account_of(next);
    int error = set != NULL ? check(set) : PMK_E_ARGUMENT;
    if (error != 0)
        return error;
    if (account == NULL)
        account = PMK_OTHER(set);
    else if (account->set != set || account->kind != PMK_ACCOUNT_TASK)
        return PMK_E_ARGUMENT;
    uintptr_t lock = pmk_lock();
    pmk_region *running = set->charged;
    if (running->kind == PMK_ACCOUNT_INTERRUPT) {
        pmk_region *outermost = running;
        while (outermost->parent->kind == PMK_ACCOUNT_INTERRUPT)
            outermost = outermost->parent;
        outermost->parent = account;
        account = running;
    }
    /* Also to the same account, since the reading may be what keeps the promised gap. */
    error = hand_over(set, account);
    pmk_unlock(lock);
    return error;
}

PMK_INLINE int check_interrupt(const pmk_region *account)
{
    if (account == NULL || account->kind != PMK_ACCOUNT_INTERRUPT)
        return PMK_E_ARGUMENT;
    return check(account->set);
}

/* Events that belong to one of the two accounts have gone to the other. */
static void doubt_order(pmk_region *one, pmk_region *other)
{
    one->doubt = other->doubt = PMK_WHY(MISUSED);
}

int pmk_interrupt_enter(pmk_task *handler)
{
    pmk_region *account = account_of(handler);
    int error = check_interrupt(account);
    if (error != 0)
        return error;
    pmk_set *set = account->set;
    uintptr_t lock = pmk_lock();
    pmk_region *next = set->charged;
    bool starts = account->state == 0;
    if (starts) {
        account->parent = next;
        next = account;
    } else if (next != account) {
        /* An account that handlers share may be entered again before it exits: that is one run.
         * With another interrupt in between, that one is charged for it. */
        doubt_order(account, next);
    }
    if (PMK_UNLIKELY(account->state == UINT8_MAX)) {
        /* No handler nests that deeply, so its exits are missing. */
        doubt_order(account, account->parent);
        error = PMK_E_STATE;
    } else {
        account->state++;
        error = hand_over(set, next);
    }
    pmk_unlock(lock);
    if (starts)
        tell_followers(set, true);
    return error;
}

PMK_INLINE uint32_t record_run(pmk_tally *tally)
{
    uint64_t sum = tally->live.sum;
    uint64_t run = sum - tally->origin;
    tally->origin = sum;
    pmk_sums_spread(&tally->live, (pmk_step)run);
    return PMK_STEP_IS_NARROW ? (uint32_t)(run >> 32) : 0;
}

/* Ends the run of the interrupt that is being charged. */
PMK_INLINE int finish_run(pmk_set *set, pmk_region *account)
{
    uint32_t beyond = 0;
    int error = hand_over(set, account->parent);
#if PMK_LEAN
    PMK_EACH_BOUND_LANE(lane)
    beyond |= record_run(&account->tallies[lane]);
#else
    pmk_tally *tally = account->tallies;
    const pmk_tally *end = tally + set->lane_count;
    do
        beyond |= record_run(tally);
    while (++tally != end);
#endif
    if (PMK_UNLIKELY(beyond != 0))
        account->doubt = PMK_WHY(LONG_RUN);
    account->passes++;
    account->state = 0;
    return error;
}

int pmk_interrupt_exit(pmk_task *handler)
{
    pmk_region *account = account_of(handler);
    int error = check_interrupt(account);
    if (error != 0)
        return error;
    pmk_set *set = account->set;
    pmk_region *ended;
    do {
        uintptr_t lock = pmk_lock();
        ended = set->charged;
        if (PMK_UNLIKELY(account->state != 1)) {
            if (account->state != 0) {
                account->state--;
                error = hand_over(set, ended);
            } else {
                account->misused++;
                account->doubt = PMK_WHY(MISUSED);
                error = PMK_E_STATE;
            }
            pmk_unlock(lock);
            break;
        }
        int closed = finish_run(set, ended);
        /* Inner runs that missed their exits end too, or no task would ever be charged again. */
        if (PMK_UNLIKELY(ended != account || closed != 0)) {
            doubt_order(account, ended);
            error = PMK_E_STATE;
        }
        pmk_unlock(lock);
        tell_followers(set, false);
    } while (ended != account);
    return error;
}

int pmk_task_read(pmk_task *task, pmk_count *counts, size_t count)
{
    return pmk_region_read(account_of(task), counts, count);
}
