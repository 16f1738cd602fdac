/* The 80312's bus monitor on a bare IOP310, with its overflows counted from its interrupt. */
#include <asm-arm/arch-iop310/pmon.h>
#include <pmukit/pmukit.h>

#include "boards/board.h"

/* The board calls this for the external interrupt. */
void irq_handler(void);
void irq_handler(void)
{
    iop310_pmon_poll();
}

static void print_count(uint32_t overflows, uint32_t count)
{
    char line[17];
    for (unsigned digit = 0; digit < 16; digit++)
        line[digit] =
            "0123456789abcdef"[(digit < 8 ? overflows : count) >> (28 - digit % 8 * 4) & 15];
    line[16] = '\n';
    board_write(NULL, line, sizeof line);
}

int main(void)
{
    /* The bus monitor is the chip's unit 1. */
    static const pmk_config config = {.size = sizeof config, .interrupt_units = 1U << 1};
    static uint64_t memory[PMK_CONTEXT_WORDS(0)];
    pmk_context *context;
    iop310_pmon_res_t results;
    if (pmk_init(&context, &config, memory, sizeof memory) != 0 || iop310_pmon_use(context) != 0)
        return 1;
    __asm__ volatile("msr cpsr_c, #0x53"); /* supervisor mode, with IRQ unmasked */

    int claim = iop310_pmon_claim();
    if (claim < 0 || iop310_pmon_start(IOP310_PMU_MODE5) != 0)
        return 2;
    for (volatile int round = 0; round < 100000; round++)
        ;
    if (iop310_pmon_stop(&results) != 0)
        return 3;

    print_count(results.timestamp_overflow, results.timestamp);
    for (int index = 0; index < 14; index++)
        print_count(results.event_overflow[index], results.event_count[index]);
    return iop310_pmon_release(claim) != 0;
}
