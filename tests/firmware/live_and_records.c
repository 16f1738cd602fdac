/* Writes its records into RAM, and then publishes the same results for ever. */
#include <pmukit/live.h>

#include "firmware/known_loop.h"

static uint64_t memory[PMK_SET_WORDS(4, 5) + PMK_WATCH_WORDS(4)];
char written[8192];

static int keep(void *used, const char *text, size_t length)
{
    while (length-- > 0)
        written[(*(volatile size_t *)used)++] = *text++;
    return 0;
}

static int open_set(pmk_set **set)
{
#ifdef PMUKIT_LEAN
    static const uint32_t events[] = {PMK_INSTRUCTIONS, PMK_CYCLES, PMK_RAW(0x11)};
    return pmk_open_codes(set, NULL, events, 3, memory, sizeof memory);
#else
    static const pmk_config config = {.size = sizeof config, .cycles_hz = 1000000000, .build = "b"};
    static uint64_t context_memory[PMK_CONTEXT_WORDS(0)];
    pmk_context *context;
    (void)pmk_init(&context, &config, context_memory, sizeof context_memory);
    return pmk_open(set, context, "r08,cpu-cycles,r3f,counter=1,l2-misses", memory, sizeof memory);
#endif
}

int main(void)
{
    static const pmk_watch_options watch = {.size = sizeof watch, .budget = 1000};
    pmk_set *set;
    pmk_region *watched;
    pmk_region *misused;
    pmk_region *unused;
    pmk_task *task;
    pmk_task *timer;
    size_t used = 0;
    (void)open_set(&set);
    pmk_longest_gap(set, 100000000);
    pmk_region_add(&watched, set, "a \"watched\" one");
    pmk_region_add(&misused, set, "misused");
    pmk_region_add(&unused, set, "unused");
    pmk_region_watch(watched, &watch);
    pmk_task_add(&task, set, "task");
    pmk_interrupt_add(&timer, set, "timer");
    for (unsigned pass = 1; pass < 20; pass++) {
        pmk_begin(watched);
        for (unsigned round = 0; round < pass; round++)
            KNOWN_LOOP(50);
        pmk_end(watched);
        PMK_INTERRUPT(timer, KNOWN_LOOP(10));
    }
    pmk_begin(misused);
    pmk_end(misused);
    pmk_end(misused);
    pmk_stop(set);
    pmk_report_records(set, keep, &used);
    for (;;)
        PMK_LIVE(set, 2048);
}
