/* Two million instructions on a board of tests/unicorn, whose slow instructions make the counters
 * wrap many times. The command line may give EVENTS, INTERRUPTS (a mask of units), POLLS
 * or DEVICE (the device monitor's address). Exits with the number of interrupts taken. */
#include <pmukit/pmukit.h>

#include "boards/board.h"
#include "firmware/known_loop.h"

#ifndef EVENTS
#define EVENTS "cycles"
#endif
#ifndef INTERRUPTS
#define INTERRUPTS 0
#endif

static uint64_t context_memory[PMK_CONTEXT_WORDS(0)];
static uint64_t set_memory[PMK_SET_WORDS(4, 1)];
static pmk_context *context;
static volatile int interrupts;

void irq_handler(void);
void irq_handler(void)
{
    interrupts++;
    pmk_poll(context);
}

static void unmask_interrupts(void)
{
#if defined(__powerpc__)
    uint32_t state;
    __asm__ volatile("mfmsr %0\n ori %0, %0, 0x8000\n mtmsr %0" : "=r"(state));
#elif defined(__arm__)
    __asm__ volatile("msr cpsr_c, #0x53");
#endif
}

int main(void)
{
    static const pmk_config config = {.size = sizeof config, .interrupt_units = INTERRUPTS};
    pmk_set *set;
    pmk_region *region;
    pmk_init(&context, &config, context_memory, sizeof context_memory);
#ifdef DEVICE
    pmk_add_unit(context, pmk_qoriq(), "device", (volatile void *)DEVICE);
#endif
    pmk_open(&set, context, EVENTS, set_memory, sizeof set_memory);
#ifdef POLLS
    pmk_longest_gap(set, 1U << 28);
#endif
    pmk_region_add(&region, set, "long");
    unmask_interrupts();
    pmk_begin(region);
    board_write(NULL, "begun\n", 6);
    for (int round = 0; round < 1000; round++) {
        KNOWN_LOOP(1000);
#ifdef POLLS
        pmk_poll(context);
#endif
    }
    pmk_end(region);
    int taken = interrupts;
    return pmk_report_records(set, board_write, NULL) != 0 || pmk_close(set) != 0 ? 255 : taken;
}
