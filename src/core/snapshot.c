/* Choosing how a set is read at a region's edge or in a hook.
 *
 * The short path is one snapshot and differences in a machine word. It is right as long as no
 * counter wraps unseen: an overflow flag tells of that, or else the promised gap together with a
 * fold whenever a counter has gone a quarter of the way round. Otherwise the set is `careful`. */
#include "core/set.h"

static pmk_word snapshot_by_driver(pmk_set *set, pmk_word *values)
{
    pmk_word failed = 0;
    PMK_EACH_SLOT (slot, set) {
        if (slot->dead == 0) {
            slot->unit->fault = 0;
            *values = (pmk_word)slot->unit->type->driver->read(slot);
            failed |= slot->unit->fault != 0;
        }
        values++;
    }
    return failed;
}

static bool is_flagged(const pmk_slot *slot)
{
    return slot->flag == PMK_FLAG_OWNED && slot->width <= 8 * sizeof(pmk_word) && slot->width < 64;
}

void pmk_set_tune(pmk_set *set)
{
    const pmk_context *context = set->context;
    const pmk_unit *only = NULL;
    uint8_t *counter = set->counters;
    bool direct = set->count < UINT8_MAX;
    bool unflagged = false;
    set->flag_mask = set->counter_limit = 0;
    for (unsigned index = 0; index < PMK_MAX_COUNTERS; index++)
        set->cells[index] = (uint8_t)set->count;
    PMK_EACH_SLOT (slot, set) {
        *counter++ = slot->dead == 0 ? slot->counter : PMK_DEAD_COUNTER;
        slot->mask = slot->dead == 0 ? (pmk_word)slot->top : 0;
        if (slot->dead != 0)
            continue;
        direct &= (only == NULL || only == slot->unit) && slot->chain == PMK_CHAIN_NONE;
        only = slot->unit;
        set->cells[slot->counter] = (uint8_t)(slot - set->slots);
        if (slot->counter >= set->counter_limit && slot->counter < PMK_MAX_COUNTERS - 1)
            set->counter_limit = slot->counter + 1U;
        bool promised = slot->reach != 0;
        if (is_flagged(slot)) {
            set->flag_mask |= PMK_BIT(slot->counter);
            /* A clock rules out a second wrap only if it is read at every edge. */
            set->careful |= context->config.clock != NULL && !promised && !only->interrupts;
        } else if (slot->width < 64 || sizeof(pmk_word) < 8) {
            unflagged = true;
            set->careful |= !promised;
        }
    }
    *counter = PMK_END_OF_COUNTERS;
    set->route_snapshot = only != NULL && direct ? only->route->snapshot : NULL;
#if PMK_HOSTED
    set->peek_first = NULL;
    if (only != NULL && direct && only->route->choose_snapshot != NULL)
        set->route_snapshot = only->route->choose_snapshot(set);
#endif
    if (set->route_snapshot == NULL) {
        set->route_snapshot = snapshot_by_driver;
        set->careful = true;
    }
    set->snapshot = unflagged && !set->careful ? set->distance_snapshot : set->route_snapshot;
    set->gated = set->careful || context->suspended || context->config.cpu != NULL;
}

static pmk_word snapshot_with_distance(pmk_set *set, pmk_word *values)
{
    pmk_word distant = set->route_snapshot(set, values);
    PMK_EACH_SLOT (slot, set)
        distant |= (*values++ - (pmk_word)slot->last) & (slot->mask ^ slot->mask >> 2);
    return distant;
}

int pmk_longest_gap(pmk_set *set, uint64_t cycles)
{
    int error = pmk_set_check(set);
    if (error != 0)
        return error;
    /* The promise changes the path of an edge, whose cost has been measured by then. */
    if (set->accounts != NULL)
        return PMK_E_STATE;
    uintptr_t lock = pmk_lock();
    PMK_EACH_SLOT (slot, set) {
        /* Edges read without folding, so the gap may use only half of the range. */
        uint64_t steps = (cycles >> slot->shift) + 1;
        bool suffices = cycles != 0 && steps <= slot->mask >> 1 >> slot->rate;
        slot->reach = suffices ? (pmk_raw)(steps << slot->rate) : 0;
    }
    set->distance_snapshot = snapshot_with_distance;
    set->careful = false;
    pmk_set_tune(set);
    pmk_unlock(lock);
    return 0;
}
