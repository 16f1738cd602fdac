/* Rounds of known regions, tasks and interrupts, under a trace. With -icount shift=10, a 32-bit
 * count of cycles wraps every four million instructions.
 *
 * LATE: that round overruns. LONG: the last round has a pass of several wraps. MISUSE: so is a
 * region ended out of order. MEDDLE: so is the promise broken. ROUNDS=0 runs for ever. */
#include <pmukit/trace.h>

#include "boards/board.h"
#include "firmware/known_loop.h"

#ifndef EVENTS
#define EVENTS PMK_CYCLES, PMK_INSTRUCTIONS
#endif
#ifndef ROUNDS
#define ROUNDS 60
#endif
#ifndef BYTES
#define BYTES 65536
#endif
#ifndef LATE
#define LATE 0
#endif
#ifndef REPORT_EVERY
#define REPORT_EVERY 0
#endif

static const uint32_t events[] = {EVENTS};
enum {
    COUNT = sizeof events / sizeof events[0]
};

static uint64_t memory[PMK_SET_WORDS(COUNT, 9) + PMK_WATCH_WORDS(COUNT)];
static pmk_set *set;
static pmk_region *outer, *inner, *watched, *whole, *own;
static pmk_task *worker, *other, *timer, *device;
volatile uint32_t rounds;

static void idle(unsigned thousands)
{
    uint64_t ignored;
    while (thousands-- > 0) {
        KNOWN_LOOP(496);
        if (thousands % 16 == 0)
            pmk_peek(set, &ignored, 1);
    }
}

static __attribute__((noinline)) void known_passes(void)
{
    pmk_region *const first = outer;
    pmk_region *const second = inner;
    pmk_begin(first);
    KNOWN_LOOP(100);
    pmk_begin(second);
    KNOWN_LOOP(1000);
    pmk_end(second);
    pmk_end(first);
    __asm__ volatile("");
}

static void one_round(void)
{
    pmk_task_switch(set, worker);
    known_passes();
    pmk_begin(watched);
    pmk_begin(own);
    pmk_interrupt_enter(timer);
    KNOWN_LOOP(200);
    PMK_INTERRUPT(device, KNOWN_LOOP(50));
    pmk_task_switch(set, other);
    pmk_interrupt_exit(timer);
    if (LATE != 0 && rounds % (LATE + !LATE) == 0)
        idle(20);
    pmk_task_switch(set, worker);
    pmk_end(own);
    pmk_end(watched);
    pmk_task_switch(set, NULL);
}

static int open_set(void)
{
    int error = pmk_open_codes(&set, NULL, events, COUNT, memory, sizeof memory);
    PMK_TRACE(set, BYTES);
    error |= pmk_longest_gap(set, 100000000);
    error |= pmk_region_add(&outer, set, "outer") | pmk_region_add(&inner, set, "inner");
    error |= pmk_region_add(&watched, set, "watched") | pmk_region_add(&whole, set, "whole");
    error |= pmk_region_add(&own, set, "own");
    error |= pmk_task_add(&worker, set, "worker") | pmk_task_add(&other, set, "a \"task\"");
    error |= pmk_interrupt_add(&timer, set, "timer") | pmk_interrupt_add(&device, set, "device");
#ifndef PMUKIT_LEAN
    error |= pmk_region_own_work(own);
#endif
    static const pmk_watch_options options = {sizeof options, COUNT - 1, 15000, NULL, NULL};
    return error | pmk_region_watch(watched, &options);
}

int main(void)
{
    int error = open_set();
    for (rounds = 1; ROUNDS == 0 || rounds <= ROUNDS; rounds++) {
        one_round();
        idle(ROUNDS == 0 ? 1 : 150);
        if (REPORT_EVERY != 0 && rounds % (REPORT_EVERY + !REPORT_EVERY) == 0)
            error |= pmk_trace_report_records(set, board_write, NULL);
    }
#ifdef LONG
    pmk_begin(whole);
    known_passes();
    idle(10000);
    pmk_end(whole);
#endif
#ifdef MISUSE
    error |= pmk_begin(whole) | pmk_begin(own) | (pmk_end(whole) != PMK_E_STATE) | pmk_end(own);
#endif
#ifdef MEDDLE
    pmk_begin(whole);
    for (unsigned thousands = 0; thousands < 600; thousands++)
        KNOWN_LOOP(496);
    pmk_end(whole);
#endif
    error |= pmk_trace_is_frozen(set) != (LATE != 0 && REPORT_EVERY == 0);
    /* Writing takes longer than the promised gap, so both must have their figures by then. */
    error |= pmk_trace_freeze(set);
    error |= pmk_report_records(set, board_write, NULL);
    return (pmk_trace_report_records(set, board_write, NULL) | error) != 0;
}
