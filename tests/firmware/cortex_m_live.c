/* Publishes a region of 2,000 cycles from a Cortex-M, for ever. */
#include <pmukit/live.h>

#include "firmware/known_loop.h"

static uint64_t memory[PMK_SET_WORDS(1, 1)];

int main(void)
{
    pmk_set *set;
    pmk_region *region;
    pmk_open(&set, NULL, "cycles", memory, sizeof memory);
    pmk_longest_gap(set, 100000000);
    pmk_region_add(&region, set, "control");
    for (;;) {
        pmk_begin(region);
        KNOWN_LOOP(1000);
        pmk_end(region);
        PMK_LIVE(set, 1024);
    }
}
