/* Has tests/unicorn/rig.c measure named cases, which tests/support/costs.py reads. */
#ifndef BENCH_FIRMWARE_CASES_H
#define BENCH_FIRMWARE_CASES_H

#include "firmware/on_rig.h"

/* So that no caller knows more of a function than a user's would. */
#define APART __attribute__((noipa)) /* NOLINT(clang-diagnostic-unknown-attributes) */

static uint64_t ticks; /* of a clock, for the cycles of work() */

static APART void work(uint32_t cycles)
{
    RIG(PASS) = cycles;
    ticks += cycles / RIG_CYCLES_A_TICK;
}

/* Each has one call of work(), whose cost is that of `bare`. */
#define CASE(name, before, after)                                                                  \
    static APART void name(uint32_t cycles)                                                        \
    {                                                                                              \
        (void)(before);                                                                            \
        work(cycles);                                                                              \
        (void)(after);                                                                             \
        __asm__ volatile("");                                                                      \
    }

static void measure(const char *name, void (*function)(uint32_t), uint32_t cycles)
{
    rig_print("\ncase ");
    rig_print(name);
    rig_print("\n");
    RIG(MEASURE) = (uintptr_t)function;
    function(cycles);
}

#endif
