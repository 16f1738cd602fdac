/* The instructions in one pass of an empty region on a Cortex-R5, with cycles and three events:
 * through the library, and by hand. QEMU's cycle counter counts instructions under -icount. */
#include <pmukit/pmukit.h>

#include "boards/board.h"

#define READ(crm, op2, out) __asm__ volatile("mrc p15, 0, %0, c9, c" #crm ", " #op2 : "=r"(out))
#define SELECT(counter) __asm__ volatile("mcr p15, 0, %0, c9, c12, 5\n isb" : : "r"(counter))

enum {
    EVENTS = 4,
    PASSES = 1000
};

/* The floor: the same 64-bit sum, lowest and highest, with no checks of any kind. */
typedef struct by_hand {
    uint32_t start[EVENTS], min[EVENTS], max[EVENTS];
    uint64_t sum[EVENTS];
    uint32_t passes;
} by_hand;

static inline void read_all(uint32_t *values)
{
    READ(13, 0, values[0]);
#pragma GCC unroll 4
    for (unsigned counter = 0; counter < EVENTS - 1; counter++) {
        SELECT(counter);
        READ(13, 2, values[counter + 1]);
    }
}

__attribute__((noinline)) static void hand_begin(by_hand *region)
{
    read_all(region->start);
}

__attribute__((noinline)) static void hand_end(by_hand *region)
{
    uint32_t now[EVENTS];
    read_all(now);
#pragma GCC unroll 4
    for (unsigned event = 0; event < EVENTS; event++) {
        uint32_t value = now[event] - region->start[event];
        region->sum[event] += value;
        if (value < region->min[event])
            region->min[event] = value;
        if (value > region->max[event])
            region->max[event] = value;
    }
    region->passes++;
}

static void print(uint32_t value)
{
    char text[11];
    size_t at = sizeof text;
    text[--at] = '\n';
    do
        text[--at] = (char)('0' + value % 10);
    while ((value /= 10) != 0);
    board_write(NULL, text + at, sizeof text - at);
}

#define TIME(pass)                                                                                 \
    do {                                                                                           \
        uint32_t before;                                                                           \
        uint32_t after;                                                                            \
        READ(13, 0, before);                                                                       \
        for (unsigned left = PASSES; left > 0; left--) {                                           \
            pass;                                                                                  \
            __asm__ volatile("" ::: "memory");                                                     \
        }                                                                                          \
        READ(13, 0, after);                                                                        \
        print((after - before) / PASSES);                                                          \
    } while (0)

static uint64_t memory[PMK_SET_WORDS(EVENTS, 2)];
by_hand hand;

int main(void)
{
    /* Three events that QEMU counts: a dead one would cost less. */
    static const uint32_t events[] = {PMK_CYCLES, PMK_INSTRUCTIONS, PMK_INSTRUCTIONS, PMK_RAW(0)};
    pmk_count counts[EVENTS];
    pmk_set *set;
    pmk_region *region;
    pmk_region *outer;
    pmk_open_codes(&set, NULL, events, EVENTS, memory, sizeof memory);
    pmk_region_add(&region, set, "empty");
    pmk_region_add(&outer, set, "outer");
    TIME((void)0);
    TIME((hand_begin(&hand), hand_end(&hand)));
    TIME((pmk_begin(region), pmk_end(region)));
    pmk_begin(outer);
    TIME((pmk_begin(region), pmk_end(region)));
    int error = pmk_end(outer) | pmk_region_read(region, counts, EVENTS);
    for (unsigned event = 0; event < EVENTS; event++)
        error |= counts[event].status != PMK_OK || counts[event].samples != 2 * (uint64_t)PASSES;
    return error != 0;
}
