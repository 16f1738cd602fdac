/* What reading and regions cost in the arm64 guest, in instructions of all modes. Each figure is
 * the least of several tries, which leaves out timer interrupts. */
#include <pmukit/pmukit.h>
#include <stdio.h>

enum {
    TRIES = 9,
    CALLS = 1000
};

static uint64_t memory[PMK_SET_WORDS(1, 1)];

/* Instructions for each round of a loop around the statement. */
#define COST(result, statement)                                                                    \
    for (int attempt = 0; attempt < TRIES; attempt++) {                                            \
        uint64_t before;                                                                           \
        uint64_t after;                                                                            \
        failed |= pmk_peek(set, &before, 1);                                                       \
        for (int call = 0; call < CALLS; call++) {                                                 \
            statement;                                                                             \
        }                                                                                          \
        failed |= pmk_peek(set, &after, 1);                                                        \
        if (attempt == 0 || after - before < (result))                                             \
            (result) = after - before;                                                             \
    }

int main(void)
{
    pmk_set *set;
    pmk_region *region;
    uint64_t value;
    uint64_t loop = 0;
    uint64_t read = 0;
    uint64_t pass = 0;
    int failed = pmk_open(&set, NULL, "instructions", memory, sizeof memory);
    failed |= pmk_region_add(&region, set, "empty");
    COST(loop, __asm__ volatile(""))
    COST(read, pmk_peek(set, &value, 1))
    COST(pass, pmk_begin(region); pmk_end(region))
    printf("%.1f %.1f\n", (double)(read - loop) / CALLS, (double)(pass - loop) / CALLS);
    return failed != 0;
}
