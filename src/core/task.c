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

static int advance(pmk_set *set)
{
    if (set->failure != 0 || pmk_is_foreign_core(set->context))
        return PMK_E_STATE;
    /* After a failed read the accounts still change hands; the slots are stale and say so. */
    if (!advance_quickly(set))
        (void)pmk_fold(set);
    return 0;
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
        if (each->interrupt != NULL)
            each->interrupt(each, entering);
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

int pmk_interrupt_add(pmk_task **interrupt, pmk_set *set, const char *name)
{
    return add(interrupt, set, name, PMK_ACCOUNT_INTERRUPT);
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
    if (pmk_is_foreign_core(set->context)) {
        error = PMK_E_STATE;
    } else if (running->kind == PMK_ACCOUNT_INTERRUPT) {
        while (running->parent->kind == PMK_ACCOUNT_INTERRUPT)
            running = running->parent;
        running->parent = account;
    } else if (running != account && (error = advance(set)) == 0) {
        charge(set, account);
    }
    pmk_unlock(lock);
    return error;
}

int pmk_interrupt_enter(pmk_task *interrupt)
{
    pmk_region *account = account_of(interrupt);
    if (account == NULL || account->kind != PMK_ACCOUNT_INTERRUPT)
        return PMK_E_ARGUMENT;
    pmk_set *set = account->set;
    uintptr_t lock = pmk_lock();
    int error = account->open == UINT8_MAX ? PMK_E_STATE : advance(set);
    /* An account that handlers share may be entered again before it exits: that is one run. */
    if (error == 0 && account->open++ == 0) {
        tell_followers(set, true);
        account->parent = set->charged;
        charge(set, account);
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
    charge(set, account->parent);
    tell_followers(set, false);
}

int pmk_interrupt_exit(pmk_task *interrupt)
{
    pmk_region *account = account_of(interrupt);
    if (account == NULL || account->kind != PMK_ACCOUNT_INTERRUPT)
        return PMK_E_ARGUMENT;
    pmk_set *set = account->set;
    uintptr_t lock = pmk_lock();
    int error = advance(set);
    if (error == 0 && (account->open == 0 || (account->open == 1 && set->charged != account))) {
        account->misused++;
        error = PMK_E_STATE;
    }
    if (error == 0 && --account->open == 0)
        finish_run(account);
    pmk_unlock(lock);
    return error;
}

int pmk_task_read(pmk_task *task, pmk_count *counts, size_t count)
{
    return pmk_account_read(account_of(task), counts, count);
}
