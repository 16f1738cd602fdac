/* Firmware for a regression gate: it runs each region on fixed input, and prints records. */
#include <pmukit/pmukit.h>

#include "boards/board.h"

#ifndef TAPS
#define TAPS 32
#endif

enum {
    BLOCK = 64,
    PASSES = 20
};

static uint64_t context_memory[PMK_CONTEXT_WORDS(0)];
static uint64_t set_memory[PMK_SET_WORDS(1, 2)];
static volatile unsigned samples[BLOCK + TAPS];
static volatile unsigned sink;

static void filter(void)
{
    for (unsigned at = 0; at < BLOCK; at++) {
        for (unsigned tap = 0; tap < TAPS; tap++)
            sink += samples[at + tap] * tap;
    }
}

static void checksum(void)
{
    for (unsigned at = 0; at < BLOCK; at++)
        sink ^= samples[at];
}

int main(void)
{
    static const pmk_config config = {.size = sizeof config, .emulated = 1};
    pmk_context *context;
    pmk_set *set;
    pmk_region *filtering;
    pmk_region *summing;
    pmk_init(&context, &config, context_memory, sizeof context_memory);
    pmk_open(&set, context, "instructions", set_memory, sizeof set_memory);
    pmk_longest_gap(set, 100000000);
    pmk_region_add(&filtering, set, "filter");
    pmk_region_add(&summing, set, "checksum");

    for (unsigned pass = 0; pass < PASSES; pass++) {
        pmk_begin(filtering);
        filter();
        pmk_end(filtering);

        pmk_begin(summing);
        checksum();
        pmk_end(summing);
    }
    return pmk_report_records(set, board_write, NULL) != 0;
}
