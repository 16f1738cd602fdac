/* Firmware that runs for ever and publishes its results. Variants come from the command line. */
#include <pmukit/live.h>
#include <pmukit/load.h>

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
static uint64_t context_memory[PMK_CONTEXT_WORDS(0)];
static uint64_t load_memory[PMK_LOAD_WORDS];
static uint64_t milliseconds; /* made up, so that the load is exactly 30% */
static volatile int publishes = PUBLISHES;

static uint64_t read_clock(void *user)
{
    (void)user;
    return milliseconds;
}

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
    static const pmk_config config = {.size = sizeof config, .clock = read_clock, .clock_hz = 1000};
    pmk_context *context;
    pmk_load *load;
    pmk_set *set;
    pmk_region *first;
    pmk_region *second;
    pmk_task *task;
    pmk_task *interrupt;
    pmk_init(&context, &config, context_memory, sizeof context_memory);
    pmk_load_open(&load, context, NULL, load_memory, sizeof load_memory);
    pmk_open(&set, context, EVENTS, memory, sizeof memory);
    pmk_longest_gap(set, 10000000);
    pmk_region_add(&first, set, "first");
    pmk_region_add(&second, set, "second");
    pmk_task_add(&task, set, "control");
    pmk_interrupt_add(&interrupt, set, "timer");
    pmk_task_switch(set, task);
    for (;;) {
        work(first, second);
        PMK_INTERRUPT(interrupt, KNOWN_LOOP(10));
        milliseconds += 3;
        pmk_idle_enter(load);
        milliseconds += 7;
        pmk_idle_exit(load);
        if (publishes)
            PMK_LIVE(set, ROOM);
    }
}
