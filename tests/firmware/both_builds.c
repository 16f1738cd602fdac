/* Known loops through the calls that both builds have, on cycles and instructions. */
#include <pmukit/pmukit.h>

#include "boards/board.h"
#include "firmware/known_loop.h"

#ifndef WATCHED
#define WATCHED 0
#endif

static uint64_t memory[PMK_SET_WORDS(2, 6) + PMK_WATCH_WORDS(2)];

/* Apart, so that each handle is in a register and costs one move to pass. */
__attribute__((noinline)) static void nested(pmk_region *outer, pmk_region *inner,
                                             pmk_region *watched)
{
    pmk_begin(outer);
    KNOWN_LOOP(100);
    pmk_begin(inner);
    KNOWN_LOOP(1000);
    pmk_end(inner);
    pmk_begin(watched);
    KNOWN_LOOP(50);
    pmk_end(watched);
    pmk_end(outer);
    __asm__ volatile("");
}

int main(void)
{
    static const uint32_t events[] = {PMK_INSTRUCTIONS, PMK_CYCLES};
    static const pmk_watch_options watch = {.size = sizeof watch, .event = WATCHED, .budget = 100};
    pmk_set *set;
    pmk_region *outer;
    pmk_region *inner;
    pmk_region *watched;
    pmk_task *worker;
    pmk_task *timer;
    int error = pmk_open_codes(&set, NULL, events, 2, memory, sizeof memory);
    error |= pmk_longest_gap(set, 100000000);
    error |= pmk_region_add(&outer, set, "outer") | pmk_region_add(&inner, set, "inner");
    error |= pmk_region_add(&watched, set, "a \"watched\" one") | pmk_region_watch(watched, &watch);
    error |= pmk_task_add(&worker, set, "worker") | pmk_interrupt_add(&timer, set, "timer");
    nested(outer, inner, watched);
    error |= pmk_task_switch(set, worker) | pmk_reset(set);
    for (int pass = 0; pass < 10; pass++) {
        nested(outer, inner, watched);
        PMK_INTERRUPT(timer, KNOWN_LOOP(500));
    }
    error |= pmk_report_records(set, board_write, NULL) | pmk_report(set, board_write, NULL);
    return (error | pmk_close(set)) != 0 || pmk_begin(outer) != PMK_E_STATE ||
           pmk_task_switch(set, worker) != PMK_E_STATE;
}
