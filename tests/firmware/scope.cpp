// The scope guard beside the calls that it stands for.
#include <pmukit/scope.hpp>

#include "boards/board.h"
#include "firmware/known_loop.h"

namespace
{
uint64_t memory[PMK_SET_WORDS(1, 3)];

__attribute__((noinline)) void nest(pmk_region *outer, pmk_region *inner)
{
    {
        PMK_SCOPE(outer);
        PMK_SCOPE(inner);
        KNOWN_LOOP(1000);
    }
    __asm__ volatile("");
}

__attribute__((noinline)) void leave(pmk_region *region, bool early)
{
    PMK_SCOPE(region);
    if (early)
        return;
    KNOWN_LOOP(1000);
}
} // namespace

extern "C" int main()
{
    pmk_set *set;
    pmk_region *outer, *inner, *left;
    pmk_open(&set, nullptr, "instructions", memory, sizeof memory);
    pmk_longest_gap(set, 100000000);
    pmk_region_add(&outer, set, "outer");
    pmk_region_add(&inner, set, "inner");
    pmk_region_add(&left, set, "left");
    for (int pass = 0; pass < 4; pass++) {
        nest(outer, inner);
        leave(left, pass % 2 != 0);
    }
    return pmk_report_records(set, board_write, nullptr) != 0;
}
