/* Firmware that runs for ever and publishes its results. Variants come from the command line. */
#include <pmukit/live.h>

#include "firmware/known_loop.h"

#ifndef EVENTS
#define EVENTS "instructions"
#endif
#ifndef ROOM
#define ROOM 2048
#endif
#ifndef PUBLISHES
#define PUBLISHES 1
#endif

static uint64_t memory[PMK_SET_WORDS(2, 4)];
static volatile int publishes = PUBLISHES;

/* Apart, so that each handle is in a register and costs one move to pass. */
__attribute__((noinline)) static void work(pmk_region *first, pmk_region *second)
{
    pmk_begin(first);
    KNOWN_LOOP(1000);
    pmk_end(first);
    pmk_begin(second);
    KNOWN_LOOP(100);
    pmk_end(second);
    __asm__ volatile("");
}

int main(void)
{
    pmk_set *set;
    pmk_region *first;
    pmk_region *second;
    pmk_task *task;
    pmk_task *interrupt;
    pmk_open(&set, NULL, EVENTS, memory, sizeof memory);
    pmk_longest_gap(set, 10000000);
    pmk_region_add(&first, set, "first");
    pmk_region_add(&second, set, "second");
    pmk_task_add(&task, set, "control");
    pmk_interrupt_add(&interrupt, set, "timer");
    pmk_task_switch(set, task);
    for (;;) {
        work(first, second);
        PMK_INTERRUPT(interrupt, KNOWN_LOOP(10));
        if (publishes)
            PMK_LIVE(set, ROOM);
    }
}
