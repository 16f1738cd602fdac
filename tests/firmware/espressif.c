/* A known loop on an ESP32-C3 whose counter starts as MPCER, MPCMR and MPCCR say. The exit status
 * is minus the result of opening, or 100 if the settings are not as found afterwards. */
#include <pmukit/pmukit.h>

#include "boards/board.h"
#include "firmware/known_loop.h"

__attribute__((noinline)) static void pass(pmk_region *region)
{
    pmk_begin(region);
    KNOWN_LOOP(1000);
    pmk_end(region);
    __asm__ volatile("");
}

#ifndef EVENT
#define EVENT PMK_CYCLES
#define MPCER 0
#define MPCMR 3
#define MPCCR 0
#endif

int main(void)
{
    static uint64_t memory[PMK_SET_WORDS(1, 1)];
    static const uint32_t event = EVENT;
    pmk_set *set;
    pmk_region *region;
    uint32_t events;
    uint32_t mode;
    __asm__ volatile("csrw 0x7E0, %0\n csrw 0x7E1, %1\n csrw 0x7E2, %2"
                     :
                     : "r"(MPCER), "r"(MPCMR), "r"(MPCCR));
    int error = pmk_open_codes(&set, NULL, &event, 1, memory, sizeof memory);
    pmk_longest_gap(set, 100000000);
    pmk_region_add(&region, set, "loop");
    for (int round = 0; round < 50; round++)
        pass(region);
    pmk_report_records(set, board_write, NULL);
    pmk_close(set);
    __asm__ volatile("csrr %0, 0x7E0\n csrr %1, 0x7E1" : "=r"(events), "=r"(mode));
    return events != MPCER || mode != MPCMR ? 100 : -error;
}
