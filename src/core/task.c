/* Counts per task and per interrupt. Each hook brings the totals up to date, which charges the
 * account that was running, and then changes accounts. */
#include "core/account.h"
#include "core/text.h"

/* A task is an account under another name, so that the compiler keeps handles apart. */
static pmk_region *account_of(pmk_task *task)
{
    return (pmk_region *)(void *)task;
}

/* A fold from one snapshot, where that can be trusted. */
static bool advance_quickly(pmk_set *set)
{
    const pmk_word *now = set->now;
    if (set->gated || set->snapshot(set, set->now) != 0)
        return false;
    PMK_EACH_SLOT (slot, set) {
        if (*now++ < (pmk_word)slot->last && slot->mask != 0)
            return false;
    }
    set->observer->before_fold(set);
    pmk_tally *tally = set->charged->tallies;
    now = set->now;
    PMK_EACH_SLOT (slot, set) {
        pmk_word steps = (*now++ - (pmk_word)slot->last) & slot->mask;
        uint64_t events = (uint64_t)steps * PMK_BIT(slot->shift);
        slot->last += steps;
        slot->total += events;
        tally++->sum += events;
    }
    return true;
}

/* Events that belong to one of the two accounts may have gone to the other. */
static void doubt_both(pmk_region *one, pmk_region *other, size_t event, int8_t reason)
{
    if (one->tallies[event].doubt == 0)
        one->tallies[event].doubt = reason;
    if (other->tallies[event].doubt == 0)
        other->tallies[event].doubt = reason;
}

static void doubt_order(pmk_region *one, pmk_region *other)
{
    for (size_t event = 0; event < one->set->count; event++)
        doubt_both(one, other, event, PMK_WHY(MISUSED));
}

/* Charges the running account up to now, before `next` takes over. */
static void advance(pmk_set *set, pmk_region *next)
{
    if (advance_quickly(set) || pmk_fold(set) == 0)
        return;
    for (size_t event = 0; event < set->count; event++) {
        int8_t stale = set->slots[event].stale;
        doubt_both(set->charged, next, event, stale);
        for (pmk_region *region = set->accounts; region != NULL; region = region->next) {
            if (region->own_work && region->open)
                doubt_both(region, next, event, stale);
        }
    }
}

static void charge(pmk_set *set, pmk_region *account)
{
    set->charged->innermost = set->innermost;
    set->innermost = account->innermost;
    account->innermost = NULL;
    set->charged = account;
}

static void tell_followers(const pmk_set *set, bool entering)
{
    for (pmk_follower *each = set->context->followers; each != NULL; each = each->next) {
        if (each->on_interrupt != NULL)
            each->on_interrupt(each, entering);
    }
}

static int add(pmk_task **task, pmk_set *set, const char *name, unsigned kind)
{
    pmk_region *account = NULL;
    if (task == NULL)
        return PMK_E_ARGUMENT;
    *task = NULL;
    int error = name == NULL ? PMK_E_ARGUMENT : pmk_set_check(set);
    if (error != 0)
        return error;
    /* The name is copied, as an RTOS frees it with the task. */
    size_t size = pmk_text_of(name).length + 1;
    uintptr_t lock = pmk_lock();
    error = pmk_account_add(&account, set, name, kind);
    if (error == 0 && account->name == name) {
        volatile char *copy = pmk_take(&set->spare, size);
        while (copy != NULL && size-- > 0)
            copy[size] = name[size];
        account->name = (const char *)copy;
        error = copy != NULL ? 0 : PMK_E_STORAGE;
    }
    pmk_unlock(lock);
    *task = error == 0 ? (pmk_task *)(void *)account : NULL;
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
    int error = pmk_set_check(set);
    if (error != 0)
        return error;
    if (account != NULL && (account->set != set || account->kind != PMK_ACCOUNT_TASK))
        return PMK_E_ARGUMENT;
    if (set->accounts == NULL)
        return 0;
    uintptr_t lock = pmk_lock();
    pmk_region *running = set->charged;
    account = account != NULL ? account : set->accounts;
    if (running->kind == PMK_ACCOUNT_INTERRUPT) {
        while (running->parent->kind == PMK_ACCOUNT_INTERRUPT)
            running = running->parent;
        running->parent = account;
    } else if (running != account) {
        advance(set, account);
        charge(set, account);
    }
    pmk_unlock(lock);
    return 0;
}

static int check_interrupt(const pmk_region *account)
{
    if (account == NULL || account->kind != PMK_ACCOUNT_INTERRUPT)
        return PMK_E_ARGUMENT;
    return pmk_set_check(account->set);
}

int pmk_interrupt_enter(pmk_task *handler)
{
    pmk_region *account = account_of(handler);
    int error = check_interrupt(account);
    if (error != 0)
        return error;
    pmk_set *set = account->set;
    uintptr_t lock = pmk_lock();
    if (account->open == UINT8_MAX) {
        /* No handler nests that deeply, so its exits are missing. */
        doubt_order(account, account->parent);
        error = PMK_E_STATE;
    } else if (account->open == 0) {
        advance(set, account);
        account->open = 1;
        tell_followers(set, true);
        account->parent = set->charged;
        charge(set, account);
    } else {
        /* An account that handlers share may be entered again before it exits: that is one run.
         * With another interrupt in between, that one is charged for it. */
        account->open++;
        if (set->charged != account)
            doubt_order(account, set->charged);
    }
    pmk_unlock(lock);
    return error;
}

static void finish_run(pmk_region *account)
{
    pmk_set *set = account->set;
    for (size_t event = 0; event < set->count; event++) {
        pmk_tally *tally = &account->tallies[event];
        pmk_tally_spread(tally, tally->sum - tally->origin);
        tally->origin = tally->sum;
    }
    account->passes++;
    account->open = 0;
    charge(set, account->parent);
    tell_followers(set, false);
}

int pmk_interrupt_exit(pmk_task *handler)
{
    pmk_region *account = account_of(handler);
    int error = check_interrupt(account);
    if (error != 0)
        return error;
    pmk_set *set = account->set;
    uintptr_t lock = pmk_lock();
    if (account->open == 0) {
        account->misused++;
        error = PMK_E_STATE;
    } else if (account->open > 1) {
        account->open--;
    } else {
        advance(set, account->parent);
        /* Inner runs that missed their exits end too, or no task would ever be charged again. */
        while (set->charged != account) {
            doubt_order(account, set->charged);
            finish_run(set->charged);
            error = PMK_E_STATE;
        }
        finish_run(account);
    }
    pmk_unlock(lock);
    return error;
}

int pmk_task_read(pmk_task *task, pmk_count *counts, size_t count)
{
    return pmk_account_read(account_of(task), counts, count);
}
