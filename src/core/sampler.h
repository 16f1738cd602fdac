/* A sampler: the firmware's own part of a ring of samples. */
#ifndef PMK_CORE_SAMPLER_H
#define PMK_CORE_SAMPLER_H

#include "core/ring.h"
#include "pmukit/sampler.h"

/* At the end of the area, for pmk_sampler_use_counter(). */
#define PMK_SAMPLER_TAIL_BYTES 80U

/* It lies in pmk_ring.own. */
struct pmk_sampler {
    /* With pmk_sampler_use_counter(), what pmk_sample() does; otherwise null. */
    uint32_t (*on_overflow)(pmk_sampler *self, uintptr_t address);
    pmk_region *const *running;
    void *tail;
    uint32_t random;
    uint32_t shortest, spread; /* a period is the first, plus less than the second */
};

PMK_INLINE pmk_ring *pmk_ring_of_sampler(pmk_sampler *sampler)
{
    return (pmk_ring *)(void *)sampler;
}

/* By Marsaglia's xorshift. */
PMK_INLINE uint32_t pmk_next_period(pmk_sampler *sampler)
{
    uint32_t random = sampler->random;
    random ^= random << 13;
    random ^= random >> 17;
    random ^= random << 5;
    sampler->random = random;
    return sampler->shortest + (uint32_t)((uint64_t)random * sampler->spread >> 32);
}

PMK_INLINE void pmk_put_sample(pmk_sampler *sampler, uint32_t kind, uintptr_t address)
{
    pmk_ring *ring = pmk_ring_of_sampler(sampler);
    uint32_t head = ring->head;
    uint32_t *entry = pmk_ring_entry(ring, head);
    entry[0] = (uint32_t)(uintptr_t)*sampler->running + kind;
    entry[1] = (uint32_t)address;
    if (sizeof address > 4)
        entry[2] = (uint32_t)((uint64_t)address >> 32);
    PMK_RING_BARRIER();
    ring->head = head + 4 + (uint32_t)sizeof address;
}

#endif
