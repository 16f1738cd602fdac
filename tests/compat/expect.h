/* Checks for programs that also run in the guest, which has no cmocka. */
#ifndef TESTS_COMPAT_EXPECT_H
#define TESTS_COMPAT_EXPECT_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static inline void expect_at(int line, const char *text, int64_t value, int64_t lowest,
                             int64_t highest)
{
    if (value >= lowest && value <= highest)
        return;
    fprintf(stderr, "line %d: %s is %lld, not %lld to %lld\n", line, text, (long long)value,
            (long long)lowest, (long long)highest);
    _Exit(1);
}

static inline void expect_equal_at(int line, const char *text, int64_t value, int64_t wanted)
{
    expect_at(line, text, value, wanted, wanted);
}

#define EXPECT_WITHIN(value, lowest, highest)                                                      \
    expect_at(__LINE__, #value, (int64_t)(value), (int64_t)(lowest), (int64_t)(highest))
#define EXPECT(value, wanted) expect_equal_at(__LINE__, #value, (int64_t)(value), (int64_t)(wanted))

/* On arm64, two instructions in each round. */
static inline void *spin(void *rounds)
{
#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, #1\n\tb.ne 1b" : "+r"(rounds) : : "cc");
#else
    for (volatile uintptr_t left = (uintptr_t)rounds; left > 0; left--)
        ;
#endif
    return NULL;
}

#endif
