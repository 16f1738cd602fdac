/* A watched region's budget, histogram and worst pass. */
#ifndef PMK_CORE_WATCH_H
#define PMK_CORE_WATCH_H

#include "core/account.h"

/* Four buckets to an octave, up to 2^41; the last takes whatever is higher. */
enum {
    PMK_BUCKETS = 160
};

typedef struct pmk_watch_state {
    pmk_watcher watcher;
    uint64_t passes, overruns;
    /* 48 bits a bucket: 32 would overflow within a week in a 10 kHz loop. */
    uint32_t low[PMK_BUCKETS];
    uint16_t high[PMK_BUCKETS];
    uint64_t worst[];
} pmk_watch_state;

static inline pmk_watch_state *pmk_watch_of(const pmk_region *region)
{
    return (pmk_watch_state *)(void *)region->watcher;
}

static inline uint64_t pmk_bucket_passes(const pmk_watch_state *watch, unsigned bucket)
{
    return (uint64_t)watch->high[bucket] << 32 | watch->low[bucket];
}

/* The highest value that a pass in this bucket can have had. */
uint64_t pmk_bucket_limit(const pmk_watch_state *watch, unsigned bucket);

/* An upper bound, or 0 with no pass. */
uint64_t pmk_watch_percentile(const pmk_watch_state *watch, unsigned per_mille);

/* Reads one of the watch's figures whole, whatever an interrupt does. */
uint64_t pmk_watch_figure(const uint64_t *figure);

#endif
