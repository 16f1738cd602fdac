/* The public calls on a set's totals. */
#include "core/set.h"

void pmk_slot_count(const pmk_slot *slot, pmk_count *count)
{
    int reason = slot->dead;
    if (reason == 0 && slot->must_move && slot->total == 0 && slot->doubt == 0 && slot->stale == 0)
        reason = PMK_WHY(STUCK);
    count->status = PMK_UNAVAILABLE;
    count->value = count->samples = count->overhead = count->dropped = 0;
    if (reason == 0) {
        reason = slot->doubt != 0 ? slot->doubt : slot->stale;
        if (reason == 0 && slot->unproven && slot->total == 0)
            reason = PMK_WHY(UNPROVEN);
        count->status = reason != 0 ? PMK_SUSPECT : PMK_OK;
        count->value = slot->offset + (slot->set->running ? slot->total : 0);
        count->samples = 1;
    }
    count->min = count->max = count->value;
    count->reason = reason;
}

int pmk_read(pmk_set *set, pmk_count *counts, size_t count)
{
    int error = pmk_set_check(set);
    if (error != 0)
        return error;
    if (counts == NULL || count > set->count)
        return PMK_E_ARGUMENT;
    uintptr_t lock = pmk_lock();
    error = pmk_fold(set);
    for (size_t index = 0; index < count; index++)
        pmk_slot_count(&set->slots[index], &counts[index]);
    pmk_unlock(lock);
    return error;
}

static int run(pmk_set *set, bool running)
{
    int error = pmk_set_check(set);
    if (error != 0)
        return error;
    uintptr_t lock = pmk_lock();
    if (set->running != running)
        error = pmk_fold(set);
    if (error == 0 && set->running != running) {
        PMK_EACH_SLOT (slot, set)
            slot->offset += running ? 0 - slot->total : slot->total;
        set->running = running;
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
    PMK_EACH_SLOT (slot, set) {
        slot->offset = set->running ? 0 - slot->total : 0;
        slot->doubt = 0;
    }
}

int pmk_reset(pmk_set *set)
{
    int error = pmk_set_check(set);
    if (error != 0)
        return error;
    uintptr_t lock = pmk_lock();
    error = pmk_fold(set);
    if (error == 0)
        pmk_set_rebase(set);
    if (error == 0 && set->observer != NULL)
        set->observer->reset(set);
    pmk_unlock(lock);
    return error;
}

static PMK_NOINLINE int peek_by_folding(pmk_set *set, uint64_t *values, size_t count)
{
    int error = set != NULL ? pmk_set_check(set) : PMK_E_ARGUMENT;
    if (error != 0)
        return error;
    if (values == NULL || count > set->count)
        return PMK_E_ARGUMENT;
    uintptr_t lock = pmk_lock();
    int worst = PMK_OK;
    bool plain = set->running && !set->gated;
    error = pmk_fold(set);
    for (size_t index = 0; index < count; index++) {
        const pmk_slot *slot = &set->slots[index];
        pmk_count read;
        pmk_slot_count(slot, &read);
        values[index] = read.value;
        worst = read.status > worst ? read.status : worst;
        plain &= slot->dead == 0 && read.status == PMK_OK && slot->shift == 0;
    }
    set->peekable = plain ? count : 0;
    pmk_unlock(lock);
    return error != 0 ? error : worst;
}

#if PMK_HOSTED
static PMK_NOINLINE int peek_by_snapshot(pmk_set *set, uint64_t *values, size_t count)
#else
PMK_INLINE int peek_by_snapshot(pmk_set *set, uint64_t *values, size_t count)
#endif
{
    if (set != NULL && values != NULL) {
        uintptr_t lock = pmk_lock();
        if (count - 1 < set->peekable && set->snapshot(set, set->now) == 0) {
            const pmk_slot *slot = set->slots;
            const pmk_word *now = set->now;
            for (size_t index = 0; now[index] >= (pmk_word)slot->last; slot++) {
                values[index] = slot->offset + slot->total + (now[index] - (pmk_word)slot->last);
                if (++index == count) {
                    pmk_unlock(lock);
                    return PMK_OK;
                }
            }
        }
        pmk_unlock(lock);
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
    return peek_by_snapshot(set, values, count);
}
