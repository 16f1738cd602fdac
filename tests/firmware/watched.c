/* Firmware for top to watch: two regions, a task, an interrupt and a load of one quarter. */
#include <pmukit/live.h>
#include <pmukit/load.h>

#include "firmware/known_loop.h"

static uint64_t context_memory[PMK_CONTEXT_WORDS(0)];
static uint64_t set_memory[PMK_SET_WORDS(1, 4)];
static uint64_t load_memory[PMK_LOAD_WORDS];
static uint64_t milliseconds;

static uint64_t read_clock(void *user)
{
    (void)user;
    return milliseconds;
}

/* Apart, so that each handle is in a register and costs one move to pass. */
__attribute__((noinline)) static void work(pmk_region *filter, pmk_region *update)
{
    pmk_begin(filter);
    KNOWN_LOOP(1000);
    pmk_end(filter);
    pmk_begin(update);
    KNOWN_LOOP(100);
    pmk_end(update);
    __asm__ volatile("");
}

int main(void)
{
    static const pmk_config config = {.size = sizeof config, .clock = read_clock, .clock_hz = 1000};
    pmk_context *context;
    pmk_set *set;
    pmk_load *load;
    pmk_region *filter;
    pmk_region *update;
    pmk_task *control;
    pmk_task *timer;
    pmk_init(&context, &config, context_memory, sizeof context_memory);
    pmk_open(&set, context, "instructions", set_memory, sizeof set_memory);
    pmk_longest_gap(set, 10000000);
    pmk_load_open(&load, context, NULL, load_memory, sizeof load_memory);
    pmk_region_add(&filter, set, "filter");
    pmk_region_add(&update, set, "update");
    pmk_task_add(&control, set, "control");
    pmk_interrupt_add(&timer, set, "timer");
    for (;;) {
        pmk_task_switch(set, control);
        work(filter, update);
        PMK_INTERRUPT(timer, KNOWN_LOOP(10));
        pmk_task_switch(set, NULL);
        milliseconds += 1;
        pmk_idle_enter(load);
        milliseconds += 3;
        pmk_idle_exit(load);
        PMK_LIVE(set, 2048);
    }
}
