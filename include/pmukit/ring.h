/* The ring in RAM that trace.h and sampler.h share. Include one of those. */
#ifndef PMUKIT_RING_H
#define PMUKIT_RING_H

#include "pmukit.h"

/* Define this first to put the ring where a probe sees what the core wrote: in memory that no data
 * cache covers. For example, __attribute__((section(".dtcm"))). It need not be initialised. */
#ifndef PMK_RING_PLACEMENT
#define PMK_RING_PLACEMENT
#endif

#define PMK_RING_WORDS_(bytes, events) (PMK_RING_BYTES_(bytes) / 8 + 20 + (size_t)7 * (events))

/* The highest power of two that is not above `n`, up to 2^24. */
#define PMK_RING_BYTES_(n) ((n) >> 24 ? 1UL << 24 : PMK_RING_UP_((n) / 2UL) + 1)
#define PMK_RING_UP_(n) (PMK_RING_UP8_(n) | PMK_RING_UP8_((n) >> 8) | PMK_RING_UP8_((n) >> 16))
#define PMK_RING_UP8_(n)                                                                           \
    ((n) | (n) >> 1 | (n) >> 2 | (n) >> 3 | (n) >> 4 | (n) >> 5 | (n) >> 6 | (n) >> 7)

#endif
