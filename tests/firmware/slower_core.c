/* A region of 10 ms by the clock, on a core whose top rate is TOP_HZ. QEMU's RISC-V board runs it
 * at 1 GHz. */
#include <pmukit/pmukit.h>

#include "boards/board.h"

#ifndef TOP_HZ
#define TOP_HZ 2000000000
#endif

#define MTIME (*(volatile uint32_t *)0x200BFF8)
#define MTIME_HZ 10000000

static uint64_t read_clock(void *user)
{
    (void)user;
    return MTIME;
}

int main(void)
{
    static const pmk_config config = {.size = sizeof config,
                                      .clock = read_clock,
                                      .clock_hz = MTIME_HZ,
                                      .clock_bits = 32,
                                      .cycles_hz = TOP_HZ};
    static uint64_t context_memory[PMK_CONTEXT_WORDS(0)];
    static uint64_t memory[PMK_SET_WORDS(1, 1)];
    pmk_context *context;
    pmk_set *set;
    pmk_region *region;
    pmk_init(&context, &config, context_memory, sizeof context_memory);
    pmk_open(&set, context, "cycles", memory, sizeof memory);
    pmk_region_add(&region, set, "work");
    pmk_begin(region);
    for (uint32_t start = MTIME; MTIME - start < MTIME_HZ / 100;)
        __asm__ volatile(".rept 100\n nop\n .endr");
    pmk_end(region);
    return pmk_report_records(set, board_write, NULL) != 0;
}
