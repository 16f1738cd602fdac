/* Reads a chained e500 counter over and over, on the board of tests/unicorn, where an instruction
 * is one tick of the time base and 2^20 cycles. So the low half carries every 4096 instructions,
 * at every point of the read sooner or later. Exits with 0 if each value fits the time base. */
#include <pmukit/pmukit.h>

static uint64_t memory[PMK_SET_WORDS(1, 0)];

static uint64_t cycles_now(void)
{
    uint32_t ticks = 0;
#if defined(__powerpc__)
    __asm__ volatile("mfspr %0, 268" : "=r"(ticks) : : "memory");
#endif
    return (uint64_t)ticks << 20;
}

int main(void)
{
    static pmk_count count;
    pmk_set *set;
    if (pmk_open(&set, NULL, "cycles,chain=1", memory, sizeof memory) != 0)
        return 1;
    uint64_t earliest_zero = cycles_now();
    pmk_reset(set);
    uint64_t latest_zero = cycles_now();
    for (unsigned reads = 0; reads < 4000; reads++) {
        for (volatile unsigned pause = 0; pause < reads % 7; pause++) {
        }
        uint64_t before = cycles_now();
        pmk_read(set, &count, 1);
        uint64_t after = cycles_now();
        if (count.status != PMK_OK || count.value < before - latest_zero ||
            count.value > after - earliest_zero)
            return 2;
        /* A torn read is off by 2^32, which these bounds must be tight enough to show. */
        if (after - before + latest_zero - earliest_zero >= UINT64_C(1) << 32)
            return 3;
    }
    return 0;
}
