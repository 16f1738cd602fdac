/* Placement, held against trying every assignment. */
#include <string.h>

#include "core/set.h"
#include "support/check.h"

enum {
    COUNTERS = 7,
    MOST_EVENTS = 6
};

static uint32_t seed;

static uint32_t next_random(void)
{
    seed = seed * 1664525U + 1013904223U;
    return seed >> 12;
}

/* Each bit is set with a chance of one in 2^draws. */
static uint32_t sparse_bits(unsigned draws)
{
    uint32_t bits = UINT32_MAX;
    while (draws-- > 0)
        bits &= next_random();
    return bits;
}

static bool may_use(const pmk_slot *slot, unsigned low, unsigned high, uint32_t taken)
{
    if ((slot->allowed >> low & 1) == 0 || (taken & (1U << low | 1U << high)) != 0)
        return false;
    if (slot->chain == PMK_CHAIN_ADJACENT)
        return low % 2 == 0 && high == low + 1;
    return slot->chain == PMK_CHAIN_ANY ? high != low && (slot->allowed_high >> high & 1) != 0
                                        : high == low;
}

static bool fits_somehow(const pmk_slot *slot, size_t left, uint32_t taken)
{
    for (unsigned low = 0; left > 0 && low < COUNTERS; low++) {
        for (unsigned high = 0; high < COUNTERS; high++) {
            if (may_use(slot, low, high, taken) &&
                fits_somehow(slot + 1, left - 1, taken | 1U << low | 1U << high))
                return true;
        }
    }
    return left == 0;
}

TEST(an_assignment_is_found_whenever_one_exists)
{
    static pmk_slot slots[MOST_EVENTS];
    pmk_unit unit = {.counters = (1U << COUNTERS) - 1};
    pmk_set set = {.slots = slots};
    unsigned possible = 0;
    seed = 1;
    for (unsigned trial = 0; trial < 20000; trial++) {
        uint32_t taken = sparse_bits(3) & unit.counters;
        set.count = 1 + next_random() % MOST_EVENTS;
        memset(slots, 0, sizeof slots);
        PMK_EACH_SLOT (slot, &set) {
            uint32_t chain = next_random() % 8;
            slot->unit = &unit;
            slot->allowed = (next_random() | (trial % 2 ? next_random() : 0)) & unit.counters;
            slot->allowed_high = next_random() & unit.counters;
            slot->preferred = sparse_bits(2);
            slot->chain = (uint8_t)(chain <= PMK_CHAIN_ANY ? chain : PMK_CHAIN_NONE);
        }
        bool exists = fits_somehow(slots, set.count, taken);
        assert_int_equal(pmk_place(&set, &unit, taken) == NULL, exists);
        possible += exists;
        for (size_t index = 0; exists && index < set.count; index++) {
            assert_true(
                may_use(&slots[index], slots[index].counter, slots[index].counter_high, taken));
            taken |= pmk_slot_counters(&slots[index]);
        }
    }
    assert_in_range(possible, 5000, 15000);
}

TEST(an_impossible_set_of_many_pairs_is_refused_quickly)
{
    static pmk_slot slots[16];
    pmk_unit unit = {.counters = 0x7FFFFFFF};
    pmk_set set = {.slots = slots, .count = 16};
    PMK_EACH_SLOT (slot, &set)
        *slot = (pmk_slot){.unit = &unit, .allowed = unit.counters, .chain = PMK_CHAIN_ADJACENT};
    /* 14 pairs would fit by numbers, but two pinned events break up two of the 15 places. */
    slots[14] = (pmk_slot){.unit = &unit, .allowed = 1U << 0};
    slots[15] = (pmk_slot){.unit = &unit, .allowed = 1U << 3};
    assert_non_null(pmk_place(&set, &unit, 0));
}

TEST(a_preferred_counter_is_taken_if_free)
{
    pmk_unit unit = {.counters = 0x80000007};
    pmk_slot slots[] = {{.unit = &unit, .allowed = 0x80000007, .preferred = 0x80000000}};
    pmk_set set = {.slots = slots, .count = 1};
    assert_null(pmk_place(&set, &unit, 0));
    assert_int_equal(slots[0].counter, 31);
    assert_null(pmk_place(&set, &unit, 0x80000000));
    assert_int_equal(slots[0].counter, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_assignment_is_found_whenever_one_exists),
        cmocka_unit_test(an_impossible_set_of_many_pairs_is_refused_quickly),
        cmocka_unit_test(a_preferred_counter_is_taken_if_free),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
