/* Making accounts, keeping them in step with the set's totals, and reading them. */
#include "core/account.h"

#define WORDS(bytes) (((bytes) + 7) / 8)

PMK_STATIC_ASSERT(set_fits, WORDS(sizeof(pmk_set)) + 2 * WORDS(sizeof(pmk_region)) + 3 <=
                                PMK_SET_WORDS(0, 0) - PMK_CONTEXT_WORDS(0));
PMK_STATIC_ASSERT(slot_fits, WORDS(sizeof(pmk_slot) + 2 * sizeof(pmk_tally) + 3 * sizeof(pmk_word) +
                                   1) <= PMK_SET_WORDS(1, 0) - PMK_SET_WORDS(0, 0));
PMK_STATIC_ASSERT(account_fits,
                  WORDS(sizeof(pmk_region) + 32) + 1 <= PMK_SET_WORDS(0, 1) - PMK_SET_WORDS(0, 0));
PMK_STATIC_ASSERT(tally_fits, WORDS(sizeof(pmk_tally) + sizeof(pmk_word)) <=
                                  PMK_SET_WORDS(1, 1) - PMK_SET_WORDS(1, 0) -
                                      (PMK_SET_WORDS(0, 1) - PMK_SET_WORDS(0, 0)));

uint64_t pmk_events_between(const pmk_slot *slot, pmk_word from, pmk_word to)
{
    return (uint64_t)((to - from) & slot->mask) * PMK_BIT(slot->shift);
}

/* A snapshot means nothing once its counter may have wrapped, so the passes that still rely on one
 * get a 64-bit origin. Those of other tasks got theirs when they were switched out. */
static void anchor(pmk_set *set)
{
    pmk_region *region = set->innermost;
    for (; region != NULL && !(region->detours & PMK_PASS_ANCHORED); region = region->parent) {
        region->detours |= PMK_PASS_ANCHORED;
        for (size_t event = 0; event < set->count; event++) {
            const pmk_slot *slot = &set->slots[event];
            region->tallies[event].origin =
                pmk_account_position(region, event) +
                pmk_events_between(slot, (pmk_word)slot->last, region->start[event]);
        }
    }
}

static void progress(const pmk_slot *slot, uint64_t events, int doubt)
{
    const pmk_set *set = slot->set;
    size_t event = (size_t)(slot - set->slots);
    bool lost = doubt == PMK_WHY(STATE_LOST);
    set->charged->tallies[event].sum += events;
    if (doubt == 0)
        return;
    /* Short passes check no control register, so lost state may have touched any of them. */
    for (pmk_region *account = set->accounts; account != NULL; account = account->next) {
        pmk_tally *tally = &account->tallies[event];
        if (lost || (tally->doubt == 0 &&
                     (pmk_doubts_every_count(doubt) || account->open || account == set->charged)))
            tally->doubt = (int8_t)doubt;
        tally->spoiled |= lost && account->open;
    }
}

void pmk_account_clear(pmk_region *account)
{
    account->passes = account->misused = 0;
    for (size_t event = 0; event < account->set->count; event++) {
        pmk_tally *tally = &account->tallies[event];
        /* Like a region's open pass, an interrupt's present run is kept whole. */
        uint64_t gone = account->kind == PMK_ACCOUNT_INTERRUPT ? tally->origin : tally->sum;
        tally->sum -= gone;
        if (account->kind != PMK_ACCOUNT_REGION) {
            tally->hidden += gone;
            tally->origin = 0;
        }
        tally->max = tally->dropped = 0;
        tally->min = UINT64_MAX;
        tally->span = account->set->slots[event].dead != 0 ? (pmk_word)-1 : 0;
        if (!account->open) /* or the doubt may be about the pass that goes on */
            tally->doubt = 0;
    }
    if (account->watcher != NULL)
        account->watcher->reset(account);
}

static void reset(pmk_set *set)
{
    for (pmk_region *account = set->accounts; account != NULL; account = account->next)
        pmk_account_clear(account);
}

pmk_region *pmk_account_make(pmk_set *set, unsigned kind)
{
    size_t per_event = sizeof(pmk_tally) + sizeof(pmk_word);
    pmk_region *account =
        pmk_take(&set->spare, sizeof *account + sizeof(pmk_word) + set->count * per_event);
    if (account != NULL) {
        account->set = set;
        account->start = (pmk_word *)(void *)&account->tallies[set->count];
        account->kind = (uint8_t)kind;
        pmk_account_clear(account);
    }
    return account;
}

static bool is_called(const pmk_region *account, const char *name)
{
    const char *own = account->name;
    for (; own != NULL && *own == *name; own++, name++) {
        if (*own == '\0')
            return true;
    }
    return false;
}

int pmk_account_add(pmk_region **account, pmk_set *set, const char *name, unsigned kind)
{
    static const pmk_observer observer = {anchor, progress, reset};
    if (account == NULL)
        return PMK_E_ARGUMENT;
    *account = NULL;
    int error = name == NULL ? PMK_E_ARGUMENT : pmk_set_check(set);
    if (error != 0)
        return error;
    uintptr_t lock = pmk_lock();
    if (set->accounts == NULL)
        set->accounts = set->charged = pmk_account_make(set, PMK_ACCOUNT_TASK);
    if (set->accounts != NULL) {
        pmk_region **link = &set->accounts;
        set->observer = &observer;
        /* Two accounts of one name would replace each other's records. */
        while (*link != NULL && !((*link)->kind == kind && is_called(*link, name)))
            link = &(*link)->next;
        if (*link == NULL && (*link = pmk_account_make(set, kind)) != NULL)
            (*link)->name = name;
        *account = *link;
    }
    pmk_unlock(lock);
    return *account != NULL ? 0 : PMK_E_STORAGE;
}

void pmk_tally_spread(pmk_tally *tally, uint64_t value)
{
    if (value < tally->min)
        tally->min = value;
    if (value > tally->max)
        tally->max = value;
}

void pmk_region_abandon(pmk_region *region)
{
    pmk_set *set = region->set;
    for (pmk_region *other = set->accounts; region->open && other != NULL; other = other->next) {
        if (other->parent == region)
            other->parent = region->parent;
        if (other->innermost == region)
            other->innermost = region->parent;
    }
    if (set->innermost == region)
        set->innermost = region->parent;
    for (size_t event = 0; event < set->count; event++) {
        region->tallies[event].hidden = 0;
        region->tallies[event].spoiled = false;
    }
    region->detours &= PMK_PASS_ALWAYS;
    region->open = region->strayed = false;
    region->misused++;
}

void pmk_account_count(pmk_region *account, size_t event, pmk_count *count)
{
    const pmk_tally *tally = &account->tallies[event];
    const pmk_slot *slot = &account->set->slots[event];
    if (account->strayed)
        pmk_region_abandon(account);
    uint64_t samples = account->passes - tally->dropped;
    if (account->kind != PMK_ACCOUNT_REGION)
        samples += account->kind == PMK_ACCOUNT_TASK || account->open;
    pmk_slot_count(slot, count);
    count->dropped = account->misused + tally->dropped;
    if (count->status == PMK_UNAVAILABLE)
        return;
    int reason = tally->doubt != 0 ? tally->doubt : slot->stale;
    if (reason == 0 && count->reason == PMK_WHY(UNPROVEN))
        reason = PMK_WHY(UNPROVEN);
    if (reason == 0 && account->misused != 0)
        reason = PMK_WHY(MISUSED);
    count->status = samples == 0 ? PMK_UNAVAILABLE : reason != 0 ? PMK_SUSPECT : PMK_OK;
    count->reason = reason == 0 && samples == 0 ? PMK_WHY(NO_PASS) : reason;
    count->samples = samples;
    count->overhead = account->kind == PMK_ACCOUNT_REGION ? slot->edge_cost : 0;
    count->value = count->min = count->max = tally->sum - samples * count->overhead;
    if (tally->min <= tally->max) {
        count->min = tally->min;
        count->max = tally->max;
    }
}

int pmk_account_read(pmk_region *account, pmk_count *counts, size_t count)
{
    if (account == NULL)
        return PMK_E_ARGUMENT;
    uintptr_t lock = pmk_lock();
    int error = pmk_read(account->set, counts, count);
    bool filled = error != PMK_E_STATE && error != PMK_E_ARGUMENT;
    for (size_t event = 0; filled && event < count; event++)
        pmk_account_count(account, event, &counts[event]);
    pmk_unlock(lock);
    return error;
}
