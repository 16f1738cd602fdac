/* A control loop with planted overruns, for the tests of `pmukit trace`. The program that includes
 * this has spin(), and calls control_pass() once a period. Options:
 *
 *   BUDGET  in cycles; with 0 the ring never freezes, and the log gets the whole trace at the end
 *   BYTES   of the ring
 *   PASSES  0 for no end, and no log */
#ifndef TESTS_FIRMWARE_LATE_PASSES_H
#define TESTS_FIRMWARE_LATE_PASSES_H

#include <pmukit/trace.h>

#include "boards/board.h"

#ifndef BUDGET
#define BUDGET 20000
#endif
#ifndef BYTES
#define BYTES 32768
#endif
#ifndef PASSES
#define PASSES 60
#endif

/* Which pass of each round gets what. Each adds about 20,000 cycles to a usual 8,000 to 11,000. */
enum {
    SLOW_PATH = 10,
    INTERRUPT = 20,
    MISSES = 30,
    TASK = 40,
    ROUND = 50
};

static uint64_t memory[PMK_SET_WORDS(3, 8) + PMK_WATCH_WORDS(3)];
static pmk_set *set;
static pmk_region *loop, *filter;
static pmk_task *tick, *uart;

static void raise_interrupt(unsigned pass);
static void stage_misses(uint32_t misses, uint32_t cycles);

static int start_tracing(const uint32_t *events, size_t count)
{
    static const pmk_watch_options watch = {.size = sizeof watch, .budget = BUDGET};
    int error = pmk_open_codes(&set, NULL, events, count, memory, sizeof memory);
    error |= pmk_longest_gap(set, 120000000);
    error |= pmk_interrupt_add(&tick, set, "tick") | pmk_interrupt_add(&uart, set, "uart");
    error |= pmk_region_add(&loop, set, "loop") | pmk_region_add(&filter, set, "filter");
    error |= pmk_region_watch(loop, &watch);
    PMK_TRACE(set, BYTES);
    return error;
}

static void control_pass(unsigned number)
{
    unsigned pass = number % ROUND;
    uint32_t misses = pass == MISSES ? 400 : 20;
    uint32_t rounds = pass == SLOW_PATH ? 13000 : 3000;
    pmk_begin(loop);
    spin(500);
    stage_misses(misses, 50 * misses);
    raise_interrupt(pass);
    pmk_begin(filter);
    spin(rounds);
    pmk_end(filter);
    pmk_end(loop);
}

static int is_over(unsigned passes)
{
    return PASSES != 0 && passes == PASSES;
}

/* Each overrun freezes the ring, and writing it to the log lets it go on. */
static void log_if_frozen(void)
{
    if (PASSES != 0 && pmk_trace_is_frozen(set) == 1)
        pmk_trace_report_records(set, board_write, NULL);
}

/* Writing takes long, so this reads the set to keep the promised gap. It does so no more often than
 * it must: now and then Renode repeats its last reading, which the library takes for a stop. */
static int write_and_read(void *user, const char *text, size_t length)
{
    uint64_t cycles;
    if (text[length - 1] == '\n')
        pmk_peek(set, &cycles, 1);
    return board_write(user, text, length);
}

/* With interrupts masked. */
static int finish(int error)
{
    error |= pmk_trace_report_records(set, write_and_read, NULL);
    return (pmk_report_records(set, write_and_read, NULL) | error) != 0;
}

#endif
