/* Taking a reading, in line where the counters are bound. Call these with interrupts masked. */
#ifndef PMK_CORE_READING_H
#define PMK_CORE_READING_H

#include "core/account.h"

/* With one load and one store: GCC would otherwise move each half by itself on a 32-bit core. */
PMK_INLINE void pmk_add_whole(uint64_t *sum, pmk_step amount)
{
    uint64_t whole = *sum;
    PMK_OPAQUE(whole);
    whole += amount;
    PMK_OPAQUE(whole);
    *sum = whole;
}

PMK_INLINE void pmk_sums_spread(pmk_sums *sums, pmk_step sample)
{
    pmk_step low = sums->low;
    pmk_step high = sums->high;
    if (sample < low)
        sums->low = sample;
    if (sample > high)
        sums->high = sample;
}

PMK_INLINE void pmk_sums_add(pmk_sums *sums, pmk_step sample)
{
    pmk_add_whole(&sums->sum, sample);
    pmk_sums_spread(sums, sample);
}

#if PMK_BOUND

#define PMK_EACH_BOUND_LANE(lane)                                                                  \
    PMK_UNROLL for (size_t lane = 0; (lane) < PMK_BOUND_LANES; (lane)++)

/* The highest limit that a counter which stood still exceeds, in any lane. */
#define PMK_BOUND_NO_LIMIT ((UINT32_MAX >> PMK_BOUND_RATE) - 1)

typedef struct pmk_reading {
    uint32_t now[PMK_BOUND_LANES], steps[PMK_BOUND_LANES];
    uint32_t flags;
} pmk_reading;

/* Returns whether the reading is usual and there is no `objection`, and has then kept it. Otherwise
 * it is left in set->now, for pmk_settle(). */
PMK_INLINE bool pmk_read_bound(pmk_set *set, pmk_reading *reading, bool objection)
{
    uint32_t *last = set->last;
    uint32_t widest = 0;
    reading->flags = pmk_bound_read(&set->bound, reading->now);
    if (PMK_UNLIKELY(reading->flags != 0 || objection))
        goto unusual;
    PMK_EACH_BOUND_LANE(lane)
    {
        if (PMK_UNLIKELY(reading->now[lane] < last[lane]))
            goto unusual;
        uint32_t step = reading->steps[lane] = reading->now[lane] - last[lane];
        if (lane < PMK_BOUND_TICKING_LANES)
            step -= set->lanes[lane].least;
        /* At least the widest step, which is cheaper than finding it. */
        widest |= lane == 0 ? step : step >> PMK_BOUND_RATE;
    }
    if (PMK_UNLIKELY(widest > set->limit))
        goto unusual;
    PMK_EACH_BOUND_LANE(lane)
    last[lane] = reading->now[lane];
    return true;
unusual:
    PMK_EACH_BOUND_LANE(lane)
    set->now[lane] = reading->now[lane];
    return false;
}

/* pmk_bound_read() into set->now, out of line. */
uint32_t pmk_sample_bound(pmk_set *set);

#endif

#if !PMK_LEAN

/* As pmk_read_bound(), for a set that is not bound. The snapshot's result is in set->alarm. After a
 * usual reading, set->now holds the one before. */
PMK_INLINE bool pmk_check_unbound(pmk_set *set, bool objection)
{
    pmk_step *now = set->now;
    pmk_step *last = set->last;
    set->alarm = set->snapshot(set, now);
    if (PMK_UNLIKELY((set->alarm | objection | set->careful) != 0))
        return false;
    const pmk_lane *lane = set->lanes;
    size_t index = 0;
    do {
        if (PMK_UNLIKELY(now[index] < last[index] ||
                         now[index] - last[index] - lane->least > lane->limit) &&
            lane->slot != NULL)
            return false;
        lane++;
    } while (++index != set->lane_count);
    set->last = now;
    set->now = last;
    return true;
}

/* The same, out of line. */
bool pmk_read_unbound(pmk_set *set, bool objection);

/* The events between two readings of a counter that went less than once round. */
static inline uint64_t pmk_events_between(const pmk_lane *lane, pmk_step from, pmk_step to)
{
    const pmk_slot *slot = lane->slot;
    return slot != NULL ? (uint64_t)((to - from) & (pmk_step)slot->top) * PMK_BIT(slot->shift) : 0;
}

#endif

#endif
