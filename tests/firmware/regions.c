/* Regions of known lengths, alone and nested. EVENTS and GAP come from the command line. */
#include <pmukit/pmukit.h>

#include "boards/board.h"
#include "firmware/known_loop.h"

#ifndef EVENTS
#define EVENTS "instructions,cycles"
#endif
#ifndef GAP
#define GAP 0
#endif

static uint64_t memory[PMK_SET_WORDS(4, 6) + PMK_WATCH_WORDS(4)];

/* Apart, so that each handle is in a register and costs one move to pass. */
__attribute__((noinline)) static void flat(pmk_region *empty, pmk_region *loop)
{
    pmk_begin(empty);
    pmk_end(empty);
    pmk_begin(loop);
    KNOWN_LOOP(1000);
    pmk_end(loop);
    __asm__ volatile("");
}

__attribute__((noinline)) static void nested(pmk_region *outer, pmk_region *middle,
                                             pmk_region *inner, pmk_region *watched)
{
    pmk_begin(outer);
    KNOWN_LOOP(100);
    pmk_begin(middle);
    pmk_begin(inner);
    KNOWN_LOOP(1000);
    pmk_end(inner);
    KNOWN_LOOP(10);
    pmk_end(middle);
    pmk_begin(watched);
    KNOWN_LOOP(50);
    pmk_end(watched);
    pmk_end(outer);
    __asm__ volatile("");
}

int main(void)
{
    static const char *const names[] = {"empty", "loop", "outer", "middle", "inner", "watched"};
    static const pmk_watch_options watch = {.size = sizeof watch, .budget = 100};
    pmk_region *regions[6];
    pmk_set *set;
    int error = pmk_open(&set, NULL, EVENTS, memory, sizeof memory);
    error |= pmk_longest_gap(set, GAP);
    for (int index = 0; index < 6; index++)
        error |= pmk_region_add(&regions[index], set, names[index]);
    (void)pmk_region_watch(regions[5], &watch);
    for (int pass = 0; pass < 10; pass++) {
        flat(regions[0], regions[1]);
        nested(regions[2], regions[3], regions[4], regions[5]);
    }
    return (pmk_report_records(set, board_write, NULL) | error) != 0;
}
