/* Why was that pass late? On a Cortex-M, one pass of this loop takes a slow path, and an interrupt
 * lands in another. `pmukit report` on its log tells them apart. */
#include <pmukit/trace.h>

#include "boards/board.h"

#define NVIC_ENABLE (*(volatile uint32_t *)0xE000E100U)
#define NVIC_PEND (*(volatile uint32_t *)0xE000E200U)

static uint64_t memory[PMK_SET_WORDS(1, 2) + PMK_WATCH_WORDS(1)];
static pmk_task *uart;
static volatile unsigned sink;

static void compute(unsigned steps)
{
    while (steps-- > 0)
        sink += steps;
}

void irq_handler(void);

void irq_handler(void)
{
    PMK_INTERRUPT(uart, compute(200000));
}

int main(void)
{
    static const uint32_t events[] = {PMK_CYCLES};
    static const pmk_watch_options watch = {.size = sizeof watch, .budget = 20000};
    pmk_set *set;
    pmk_region *loop;
    pmk_open_codes(&set, NULL, events, 1, memory, sizeof memory);
    pmk_longest_gap(set, 10000000);
    pmk_region_add(&loop, set, "loop");
    pmk_region_watch(loop, &watch);
    pmk_interrupt_add(&uart, set, "uart");
    PMK_TRACE(set, 4096);
    NVIC_ENABLE = 1;

    for (unsigned pass = 1; pass <= 100; pass++) {
        pmk_begin(loop);
        NVIC_PEND = pass == 70; /* stands in for a byte that arrives just then */
        compute(pass == 30 ? 202000 : 2000);
        pmk_end(loop);
        /* Shortly after an overrun the ring freezes. Leave this out to let a probe read it. */
        if (pmk_trace_is_frozen(set) == 1)
            pmk_trace_report_records(set, board_write, NULL);
    }
    return 0;
}
