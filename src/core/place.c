/* Placement: matching events to the counters that can take them.
 *
 * It is a bipartite matching, except that chained pairs which must be adjacent are placed by
 * backtracking around it. */
#include "core/set.h"

#if !PMK_LEAN

/* A node is twice a slot's position, plus 1 for the high half of its chain. */
typedef struct matching {
    pmk_slot *slots;
    uint32_t taken;
    uint32_t visited;
    uint16_t holder[PMK_MAX_COUNTERS]; /* the node on each counter that is taken */
} matching;

/* Seats a node, moving others along an augmenting path if need be. */
static bool seat(matching *match, unsigned node, uint32_t preferred)
{
    pmk_slot *slot = &match->slots[node / 2];
    uint32_t wants = node % 2 != 0 ? slot->allowed_high & slot->unit->counters : slot->allowed;
    for (unsigned attempt = 0; attempt < 3 * PMK_MAX_COUNTERS; attempt++) {
        unsigned round = attempt / PMK_MAX_COUNTERS;
        unsigned counter = attempt % PMK_MAX_COUNTERS;
        uint32_t bit = PMK_BIT(counter);
        if ((wants & bit & ~match->visited & (round == 0 ? preferred : bit)) == 0)
            continue;
        if ((match->taken & bit) != 0) {
            if (round < 2)
                continue;
            match->visited |= bit;
            if (!seat(match, match->holder[counter], 0))
                continue;
        }
        match->taken |= bit;
        match->holder[counter] = (uint16_t)node;
        *(node % 2 != 0 ? &slot->counter_high : &slot->counter) = (uint8_t)counter;
        return true;
    }
    return false;
}

/* Matches everything but adjacent pairs, which hold `reserved`. */
static pmk_slot *match_rest(pmk_set *set, const pmk_unit *unit, uint32_t reserved)
{
    matching match;
    unsigned node = 0;
    match.slots = set->slots;
    match.taken = 0;
    PMK_EACH_SLOT (slot, set) {
        node += 2;
        if (!pmk_slot_claims(slot, unit) || slot->chain == PMK_CHAIN_ADJACENT)
            continue;
        match.visited = reserved;
        if (!seat(&match, node - 2, slot->preferred))
            return slot;
        match.visited = reserved;
        if (slot->chain == PMK_CHAIN_ANY && !seat(&match, node - 1, 0))
            return slot;
    }
    PMK_EACH_SLOT (slot, set) {
        if (slot->unit == unit && slot->chain == PMK_CHAIN_NONE)
            slot->counter_high = slot->counter;
    }
    return NULL;
}

/* Tries each place for the adjacent pairs from `slot` on. */
static pmk_slot *place_pairs(pmk_slot *slot, pmk_set *set, const pmk_unit *unit, uint32_t reserved,
                             const pmk_slot *previous)
{
    pmk_slot *end = set->slots + set->count;
    pmk_slot *unplaced = match_rest(set, unit, reserved);
    while (slot != end && !(pmk_slot_claims(slot, unit) && slot->chain == PMK_CHAIN_ADJACENT))
        slot++;
    if (slot == end || unplaced != NULL)
        return unplaced;
    /* Pairs that are alike go in rising order, as swapping them gives nothing new. */
    unsigned low = previous != NULL && previous->allowed == slot->allowed ? previous->counter : 0;
    for (; low < PMK_MAX_COUNTERS; low += 2) {
        uint32_t pair = (uint32_t)3 << low;
        if ((slot->allowed & PMK_BIT(low)) == 0 || (pair & (reserved | ~unit->counters)) != 0)
            continue;
        slot->counter = (uint8_t)low;
        slot->counter_high = (uint8_t)(low + 1);
        if (place_pairs(slot + 1, set, unit, reserved | pair, slot) == NULL)
            return NULL;
    }
    return slot;
}

pmk_slot *pmk_place(pmk_set *set, const pmk_unit *unit, uint32_t taken)
{
    return place_pairs(set->slots, set, unit, taken, NULL);
}

#endif
