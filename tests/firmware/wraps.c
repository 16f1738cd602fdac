/* Totals past many wraps. Run with -icount shift=10: an instruction is 1024 cycles, so the cycle
 * counter wraps every four million. ATTEND is 0 for no attention, 1 for the overflow interrupt, and
 * 2 for a poll from a timer whose period drifts across every point of the reads below. */
#include <pmukit/pmukit.h>

#include "boards/board.h"
#include "firmware/virt.h"

#ifndef ATTEND
#define ATTEND 1
#endif

static uint64_t context_memory[PMK_CONTEXT_WORDS(0)];
static uint64_t memory[PMK_SET_WORDS(2, 3)];
static pmk_context *context;

void irq_handler(void);

__attribute__((interrupt("IRQ"), target("general-regs-only"))) void irq_handler(void)
{
    static uint32_t period;
    uint32_t interrupt = virt_acknowledge();
    pmk_poll(context);
    if (ATTEND == 2)
        virt_timer_in((20000 + period++ % 1000) * 1024 / NS_PER_TICK);
    virt_finish(interrupt);
}

int main(void)
{
    static const pmk_config config = {.size = sizeof config, .interrupt_units = ATTEND == 1};
    pmk_set *set;
    pmk_region *whole;
    pmk_region *busy;
    pmk_region *step;
    uint64_t before = 0;
    uint64_t now;
    int error = pmk_init(&context, &config, context_memory, sizeof context_memory);
    error |= pmk_open(&set, context, "cycles,instructions", memory, sizeof memory);
    error |= pmk_longest_gap(set, ATTEND == 2 ? 100000000 : 0);
    error |= pmk_region_add(&whole, set, "whole") | pmk_region_add(&busy, set, "busy") |
             pmk_region_add(&step, set, "step");
    if (ATTEND != 0)
        virt_enable(ATTEND == 1 ? PMU_INTERRUPT : TIMER_INTERRUPT);
    virt_timer_in(1);
    __asm__ volatile("cpsie i");

    pmk_begin(whole);
    spin(25000000);
    pmk_end(whole);

    pmk_begin(busy);
    for (unsigned pass = 0; ATTEND != 0 && pass < 20000; pass++) {
        error |= pmk_begin(step) | pmk_end(step) | pmk_peek(set, &now, 1);
        error |= now <= before || (pass > 0 && now - before > 100000000);
        before = now;
    }
    pmk_end(busy);
    return (pmk_report_records(set, board_write, NULL) | error) != 0;
}
