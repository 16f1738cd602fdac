/* Placement: matching events to the counters that can take them.
 *
 * Each half of an event is a node in a bipartite matching. Adjacent pairs are fixed one at a time
 * by backtracking, and the matching prunes each choice. */
#include "core/set.h"

#define EVEN_COUNTERS 0x55555555U

typedef struct matching {
    uint32_t taken;
    uint32_t visited;
    uint8_t *holder[PMK_MAX_COUNTERS]; /* the slot field that each counter's number went into */
    uint32_t wants[PMK_MAX_COUNTERS];  /* the counters that its holder could move to */
} matching;

/* Seats a node, moving others along an augmenting path if need be. */
static bool seat(matching *match, uint8_t *node, uint32_t wants, uint32_t preferred)
{
    for (unsigned round = 0; round < 3; round++) {
        for (unsigned counter = 0; counter < PMK_MAX_COUNTERS; counter++) {
            uint32_t bit = PMK_BIT(counter);
            if ((wants & bit & ~match->visited & (round == 0 ? preferred : bit)) == 0)
                continue;
            if ((match->taken & bit) != 0) {
                if (round < 2)
                    continue;
                match->visited |= bit;
                if (!seat(match, match->holder[counter], match->wants[counter], 0))
                    continue;
            }
            match->taken |= bit;
            match->holder[counter] = node;
            match->wants[counter] = wants;
            *node = (uint8_t)counter;
            return true;
        }
    }
    return false;
}

static pmk_slot *match_all(pmk_set *set, const pmk_unit *unit, uint32_t unusable)
{
    matching match;
    match.taken = 0;
    PMK_EACH_SLOT (slot, set) {
        if (!pmk_slot_is_on(slot, unit))
            continue;
        bool adjacent = slot->chain == PMK_CHAIN_ADJACENT;
        uint32_t low = slot->allowed & (adjacent ? EVEN_COUNTERS : UINT32_MAX);
        uint32_t high = (adjacent ? low << 1 : slot->allowed_high) & unit->counters;
        match.visited = unusable;
        if (!seat(&match, &slot->counter, low, slot->preferred))
            return slot;
        match.visited = unusable;
        if (slot->chain != PMK_CHAIN_NONE && !seat(&match, &slot->counter_high, high, 0))
            return slot;
    }
    return NULL;
}

static pmk_slot *fix_pairs(pmk_set *set, const pmk_unit *unit, uint32_t unusable)
{
    pmk_slot *unplaced = match_all(set, unit, unusable);
    if (unplaced != NULL)
        return unplaced;
    PMK_EACH_SLOT (slot, set) {
        if (slot->unit != unit || slot->dead != 0)
            continue;
        if (slot->chain == PMK_CHAIN_NONE)
            slot->counter_high = slot->counter;
        if (slot->chain != PMK_CHAIN_ADJACENT || slot->counter_high == slot->counter + 1)
            continue;
        uint32_t allowed = slot->allowed;
        unplaced = slot;
        for (uint32_t bit = 1; bit != 0 && unplaced != NULL; bit <<= 2) {
            slot->allowed = allowed & bit;
            if (slot->allowed != 0)
                unplaced = fix_pairs(set, unit, unusable);
        }
        slot->allowed = allowed;
        return unplaced;
    }
    return NULL;
}

pmk_slot *pmk_place(pmk_set *set, const pmk_unit *unit, uint32_t taken)
{
    return fix_pairs(set, unit, taken);
}
