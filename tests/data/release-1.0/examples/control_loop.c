/* Why does my control loop sometimes overrun? A watched region keeps every event's value in the
 * worst pass. Here the cause is more instructions, in one pass of each hundred. */
#include <pmukit/pmukit.h>

#include "boards/board.h"

static uint64_t memory[PMK_SET_WORDS(2, 2) + PMK_WATCH_WORDS(2)];
static volatile unsigned sink;

static void compute(unsigned steps)
{
    while (steps-- > 0)
        sink += steps;
}

static void count_overrun(pmk_region *region, uint64_t value, void *overruns)
{
    (void)region;
    (void)value;
    ++*(unsigned *)overruns;
}

int main(void)
{
    static unsigned overruns;
    static const pmk_watch_options watch = {
        .size = sizeof watch, .budget = 5000, .on_overrun = count_overrun, .user = &overruns};
    pmk_set *set;
    pmk_region *loop;
    pmk_region *filter;
    pmk_open(&set, NULL, "cycles,instructions", memory, sizeof memory);
    pmk_longest_gap(set, 100000000);
    pmk_region_add(&loop, set, "loop");
    pmk_region_add(&filter, set, "filter");
    pmk_region_watch(loop, &watch);

    for (unsigned pass = 1; pass <= 300; pass++) {
        pmk_begin(loop);
        compute(pass % 100 == 0 ? 2000 : 50);
        pmk_begin(filter);
        compute(100);
        pmk_end(filter);
        pmk_end(loop);
    }
    return pmk_report(set, board_write, NULL) != 0;
}
