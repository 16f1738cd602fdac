/* Counts per task and per interrupt. Each hook takes a reading, charges the account that was
 * running, and then changes accounts. */
#include "core/reading.h"
#include "core/text.h"

/* A task is an account under another name, so that the compiler keeps handles apart. */
static pmk_region *account_of(pmk_task *task)
{
    return (pmk_region *)(void *)task;
}

/* Returns 0. */
PMK_INLINE int change_over(pmk_set *set, pmk_region *running, pmk_region *next)
{
    pmk_region *innermost = running->has.innermost = set->innermost;
    innermost->detour = true;
    set->innermost = next->has.innermost;
    int result = PMK_TRACE_ENTRY(set, next, PMK_ENTRY_HAND_OVER);
    set->charged = next;
    return result;
}

static PMK_NOINLINE int settle(pmk_set *set, pmk_region *next, pmk_step flags)
{
    int error = pmk_settle(set, flags, false);
    if (PMK_LEAN && error != 0)
        return error;
    /* After a failed reading, events that belong to the running account will go to the next. */
    if (error != 0)
        next->doubt = PMK_WHY(NO_ANSWER);
    return change_over(set, set->charged, next);
}

#if !PMK_LEAN
/* Returns as hand_over() does, or 1 if the bound reading is still to be taken. */
static PMK_NOINLINE int hand_over_gated(pmk_set *set, pmk_region *next)
{
    int error = set->gated ? pmk_set_check(set) : 0;
    if (error != 0)
        return error;
    if (!set->gated || pmk_pass_gate(set) == 0) {
        if (PMK_BOUND && set->is_bound)
            return 1;
        if (PMK_BOUND_WHOLE || !pmk_check_unbound(set, false))
            return settle(set, next, set->alarm);
        for (size_t lane = 0; lane < set->lane_count; lane++) {
            set->charged->tallies[lane].live.sum += set->last[lane] - set->since[lane];
            set->since[lane] = set->last[lane];
        }
    }
    return change_over(set, set->charged, next);
}
#endif

/* Charges the running account up to now, and lets `next` take over. Returns 0, or with nothing
 * changed the code for a set that is closed or another core's. */
static PMK_NOINLINE int hand_over(pmk_set *set, pmk_region *next)
{
#if !PMK_BOUND
    return hand_over_gated(set, next);
#else
    pmk_reading reading;
#if !PMK_LEAN
    int result;
    if (PMK_UNLIKELY(set->gated) && (result = hand_over_gated(set, next)) <= 0)
        return result;
#endif
    if (!pmk_read_bound(set, &reading, PMK_AT_HOOK, false))
        return settle(set, next, reading.flags);
    pmk_region *running = set->charged;
    PMK_BARRIER(); /* which frees their registers */
    PMK_EACH_BOUND_LANE (lane)
        pmk_add_whole(&pmk_bound_tally(running, lane)->live.sum, reading.steps[lane]);
    return change_over(set, running, next);
#endif
}

#if !PMK_LEAN
static PMK_NOINLINE int tell_each(pmk_follower *each, bool entering)
{
    do {
        if (each->on_interrupt != NULL)
            each->on_interrupt(each, entering);
    } while ((each = each->next) != NULL);
    return 0;
}
#endif

/* Unless the hook has failed. Returns `error`. */
PMK_INLINE int tell_followers(const pmk_set *set, bool entering, int error)
{
#if PMK_LEAN
    (void)set;
    (void)entering;
#else
    if (error == 0 && set->context->followers != NULL)
        return tell_each(set->context->followers, entering);
#endif
    return error;
}

static int add(pmk_task **task, pmk_set *set, const char *name, unsigned kind)
{
    pmk_region *account;
    if (task == NULL)
        return PMK_E_ARGUMENT;
    size_t size = name != NULL ? pmk_length_of(name) + 1 : 0;
    int error = pmk_account_add(&account, set, name, (size + 7) / 8 * 8 + kind);
    *task = (pmk_task *)(void *)account;
    if (error != 0)
        return error;
    set->has_tasks = true;
    /* A new account gets a copy of the name, as an RTOS frees that with the task. */
    if (account->name == name && account->next != NULL) {
        volatile char *copy = (char *)account;
        while (size > 0)
            *--copy = name[--size];
        account->name = (const char *)copy;
    }
    return 0;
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
    if (set == NULL ||
        (account != NULL && (account->set != set || account->kind != PMK_ACCOUNT_TASK)))
        return PMK_E_ARGUMENT;
    if (account == NULL) {
        if (set->failure != 0) /* one that failed to open has no accounts */
            return set->failure;
        account = PMK_OTHER(set);
    }
    uintptr_t lock = pmk_lock();
    pmk_region *running = set->charged;
    bool must_wait = running->kind == PMK_ACCOUNT_INTERRUPT;
    /* Also to the same account, since the reading may be what keeps the promised gap. */
    int error = hand_over(set, must_wait ? running : account);
    if (must_wait && error == 0) {
        while (running->parent->kind == PMK_ACCOUNT_INTERRUPT)
            running = running->parent;
        running->parent = account;
    }
    pmk_unlock(lock);
    return error;
}

/* Events that belong to one of the two accounts have gone to the other. */
PMK_INLINE void doubt_order(pmk_region *one, pmk_region *other)
{
    one->doubt = other->doubt = PMK_WHY(MISUSED);
}

/* An account that handlers share may be entered again before it exits: that is one run. With
 * another interrupt in between, that one is charged for it. Unmasks interrupts. */
static PMK_NOINLINE int enter_again(pmk_region *account, uintptr_t lock)
{
    pmk_region *running = account->set->charged;
    int error = hand_over(account->set, running);
    /* No handler nests that deeply, so its exits are missing. */
    if (error == 0 && account->state == UINT8_MAX) {
        running = account->parent;
        error = PMK_E_STATE;
    }
    if (running != account)
        doubt_order(account, running);
    if (error == 0)
        account->state++;
    pmk_unlock(lock);
    return error;
}

int pmk_interrupt_enter(pmk_task *handler)
{
    pmk_region *account = account_of(handler);
    if (account == NULL || account->kind != PMK_ACCOUNT_INTERRUPT)
        return PMK_E_ARGUMENT;
    uintptr_t lock = pmk_lock();
    if (PMK_UNLIKELY(account->state != 0))
        return enter_again(account, lock);
    pmk_set *set = account->set;
    account->parent = set->charged;
    int error = hand_over(set, account);
    if (error == 0) {
        account->state = 1;
        pmk_add_whole(&account->passes, 1);
    }
    pmk_unlock(lock);
    return tell_followers(set, true, error);
}

/* Records the run of an interrupt that has just been charged for the last time. */
PMK_INLINE void record_run(const pmk_set *set, pmk_region *account)
{
    pmk_tally *tally = account->tallies;
    size_t left = PMK_LANES(set);
    (void)set;
    account->state = 0;
    do {
        uint64_t sum = tally->live.sum;
        uint64_t run = sum - tally->origin;
        tally->origin = sum;
        if (PMK_UNLIKELY(run > PMK_HIGHEST_STEP))
            account->doubt = PMK_WHY(LONG_RUN);
        pmk_sums_spread(&tally->live, (pmk_step)run);
        tally++;
    } while (--left != 0);
}

/* An exit that ends no run, or more than one. Unmasks interrupts. */
static PMK_NOINLINE int exit_oddly(pmk_region *account, uintptr_t lock)
{
    pmk_region *running = account->set->charged;
    int error = hand_over(account->set, running);
    bool ends_others = error == 0 && account->state == 1;
    if (ends_others) {
        /* An inner run that missed its exit ends too, or no task would ever be charged again. */
        doubt_order(account, running);
        running->state = 1;
    } else if (error == 0 && account->state != 0) {
        account->state--;
    } else if (error == 0) {
        account->misused++;
        account->doubt = PMK_WHY(MISUSED);
        error = PMK_E_STATE;
    }
    pmk_unlock(lock);
    if (!ends_others)
        return error;
    (void)pmk_interrupt_exit((pmk_task *)(void *)running);
    (void)pmk_interrupt_exit((pmk_task *)(void *)account);
    return PMK_E_STATE;
}

int pmk_interrupt_exit(pmk_task *handler)
{
    pmk_region *account = account_of(handler);
    if (account == NULL || account->kind != PMK_ACCOUNT_INTERRUPT)
        return PMK_E_ARGUMENT;
    pmk_set *set = account->set;
    uintptr_t lock = pmk_lock();
    if (PMK_UNLIKELY(account->state != 1 || set->charged != account))
        return exit_oddly(account, lock);
    int error = hand_over(set, account->parent);
    if (error == 0)
        record_run(set, account);
    pmk_unlock(lock);
    return tell_followers(set, false, error);
}
