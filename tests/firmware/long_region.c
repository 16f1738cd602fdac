/* One region of LENGTH instructions, with no promise and no clock. */
#include <pmukit/pmukit.h>

#include "boards/board.h"

#ifndef EVENTS
#define EVENTS "cycles,instructions"
#endif
#ifndef LENGTH
#define LENGTH 4400000000
#endif

static uint64_t memory[PMK_SET_WORDS(2, 1)];

int main(void)
{
    pmk_set *set;
    pmk_region *region;
    uint32_t rounds = LENGTH / 100;
    int error = pmk_open(&set, NULL, EVENTS, memory, sizeof memory);
    error |= pmk_region_add(&region, set, "long");
    pmk_begin(region);
    __asm__ volatile("1: .rept 98\n nop\n .endr\n subs %0, %0, #1\n bne 1b"
                     : "+r"(rounds)
                     :
                     : "cc");
    pmk_end(region);
    return (pmk_report_records(set, board_write, NULL) | error) != 0;
}
