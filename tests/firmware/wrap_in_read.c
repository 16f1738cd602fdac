/* The cycle counter wraps at one point after another of a read. Run with -icount shift=10. */
#include <pmukit/pmukit.h>

#include "boards/board.h"
#include "firmware/virt.h"

#define CYCLES_A_ROUND 2048 /* of spin() */
#define WRAPS 60
#define PROMISE 100000000

static uint32_t rounds_to_wrap(void)
{
    uint32_t cycles;
    __asm__ volatile("mrc p15, 0, %0, c9, c13, 0" : "=r"(cycles));
    return ~cycles / CYCLES_A_ROUND;
}

int main(void)
{
    static uint64_t memory[PMK_SET_WORDS(2, 1)];
    pmk_set *set;
    pmk_region *whole;
    pmk_count count;
    int error = pmk_open(&set, NULL, "cycles,instructions", memory, sizeof memory);
    error |= pmk_longest_gap(set, PROMISE);
    error |= pmk_region_add(&whole, set, "whole");
    error |= pmk_begin(whole);
    for (uint32_t ahead = 0; ahead < 10 * WRAPS; ahead += 10) {
        while (rounds_to_wrap() > PROMISE / CYCLES_A_ROUND * 3 / 4) {
            spin(PROMISE / CYCLES_A_ROUND / 2);
            error |= pmk_read(set, &count, 1);
        }
        spin(rounds_to_wrap() - ahead);
        error |= pmk_read(set, &count, 1);
        spin(10 * WRAPS);
    }
    error |= pmk_end(whole);
    return (pmk_report_records(set, board_write, NULL) | error) != 0;
}
