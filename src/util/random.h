/* Random numbers for jitter, not for secrets. The state may start as anything, such as the time. */
#ifndef PMK_UTIL_RANDOM_H
#define PMK_UTIL_RANDOM_H

#include <stdint.h>

/* SplitMix64. */
static inline uint64_t next_random(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

/* From half to one and a half times `mean`, so that nothing periodic stays in step with it. */
static inline uint64_t jittered(uint64_t mean, uint64_t *state)
{
    return mean / 2 + next_random(state) % (mean + 1);
}

#endif
