/* The first program: the same file on bare metal and on Linux. */
#include <pmukit/pmukit.h>

#include "boards/board.h"

static uint64_t memory[PMK_SET_WORDS(2, 1)];
static volatile unsigned sink;

static void work(void)
{
    for (unsigned step = 0; step < 1000; step++)
        sink += step;
}

int main(void)
{
    pmk_set *set;
    pmk_region *region;
    pmk_open(&set, NULL, "cycles,instructions", memory, sizeof memory);
    pmk_longest_gap(set, 100000000); /* cycles; rules out an unseen wrap */
    pmk_region_add(&region, set, "work");

    pmk_begin(region);
    work();
    pmk_end(region);

    return pmk_report(set, board_write, NULL) != 0; /* also tells of a failure to open */
}
