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

/* The barriers keep these branches, which are shorter than the same work done by conditions. */
PMK_INLINE void pmk_sums_spread(pmk_sums *sums, pmk_step sample)
{
    pmk_step low = sums->low;
    pmk_step high = sums->high;
    PMK_OPAQUE(low);
    PMK_OPAQUE(high);
    if (sample < low) {
        PMK_BARRIER();
        sums->low = sample;
    }
    if (sample > high) {
        PMK_BARRIER();
        sums->high = sample;
    }
}

/* For sums that have a sample already, so that this one cannot be both the lowest and the highest.
 */
PMK_INLINE void pmk_sums_add(pmk_sums *sums, pmk_step sample)
{
    pmk_add_whole(&sums->sum, sample);
    pmk_step low = sums->low;
    pmk_step high = sums->high;
    PMK_OPAQUE(low);
    PMK_OPAQUE(high);
    if (sample > high) {
        sums->high = sample;
    } else if (sample < low) {
        PMK_BARRIER();
        sums->low = sample;
    }
}

#if PMK_BOUND

#define PMK_EACH_BOUND_LANE(lane)                                                                  \
    PMK_UNROLL for (size_t lane = 0; (lane) < PMK_BOUND_LANES; (lane)++)

/* The highest limit that a counter which stood still exceeds, in any lane. */
#define PMK_BOUND_NO_LIMIT ((UINT32_MAX >> PMK_BOUND_RATE) - 1)

/* The set's other rows, given its first. They follow at fixed distances, which spares loads. */
#if PMK_LEAN
#define PMK_ROW(set, last, name) ((set)->name)
#else
#define PMK_ROW(set, last, name) ((last) + PMK_ROW_##name * (PMK_BOUND_LANES + 1))
enum {
    PMK_ROW_least = 1,
    PMK_ROW_since,
    PMK_ROW_nesting,
    PMK_ROW_now
};
#endif

typedef struct pmk_reading {
    uint32_t now[PMK_BOUND_LANES], steps[PMK_BOUND_LANES];
    uint32_t flags;
    pmk_region *innermost; /* the set's, after a usual reading */
} pmk_reading;

/* Fetches a row. Left to itself, the compiler takes each singly. */
PMK_INLINE void pmk_load_row(uint32_t *words, const uint32_t *row)
{
    PMK_EACH_BOUND_LANE (lane) {
#ifdef PMK_LOAD_PAIR
        if (lane % 2 == 0 && lane + 1 < PMK_BOUND_LANES)
            PMK_LOAD_PAIR(words[lane], words[lane + 1], &row[lane]);
        if (lane % 2 != 0 || lane + 1 < PMK_BOUND_LANES)
            continue;
#endif
        words[lane] = row[lane];
    }
}

/* Loads two adjacent words of a lean set again as a pair, which leaves their single loads unused.
 */
#if PMK_LEAN && defined(PMK_LOAD_PAIR)
#define PMK_PAIRS_UP true
#define PMK_PAIR_UP PMK_LOAD_PAIR
#else
#define PMK_PAIRS_UP false
#define PMK_PAIR_UP(first, second, words) ((void)(words))
#endif

PMK_STATIC_ASSERT(two_lanes_tick, PMK_BOUND_TICKING_LANES <= 2);

/* Where the first lane is sure to count cycles, edges leave the others' limits to the next hook or
 * pmk_settle(), which holds what they have counted against those cycles. */
enum pmk_occasion {
    PMK_AT_BEGIN,
    PMK_AT_END,
    PMK_AT_PEEK, /* this and the next get the steps since the running account was charged */
    PMK_AT_HOOK  /* which must then charge them */
};

/* Returns whether the reading is usual and there is no `objection`, and has then kept it. Otherwise
 * it is left in set->now, for pmk_settle(). */
PMK_INLINE bool pmk_read_bound(pmk_set *set, pmk_reading *reading, enum pmk_occasion occasion,
                               bool objection)
{
    uint32_t *last = set->last;
    uint32_t *steps = reading->steps;
    reading->flags = pmk_bound_read(&set->bound, reading->now);
    if (PMK_UNLIKELY(reading->flags != 0 || objection))
        goto objected;
    pmk_load_row(steps, last);
    PMK_EACH_BOUND_LANE (lane) {
        if (PMK_UNLIKELY(PMK_BORROWS(reading->now[lane], steps[lane], &steps[lane])))
            goto unusual;
    }
    const uint32_t *row = PMK_ROW(set, last, least);
    uint32_t least[] = {row[0], row[PMK_BOUND_LANES > 1]};
    uint32_t limit = set->limit;
    bool in_two_pairs = PMK_PAIRS_UP && PMK_BOUND_LANES > 1 && occasion == PMK_AT_END;
    PMK_PAIR_UP(limit, least[0], &set->limit);
    if (in_two_pairs)
        PMK_PAIR_UP(least[0], least[1], row);
    /* At least the widest step, which is cheaper than finding it. */
    uint32_t widest = steps[0] - least[0];
    PMK_OPAQUE(widest); /* now, while there are registers to spare */
    if (occasion >= PMK_AT_PEEK) {
        pmk_load_row(steps, PMK_ROW(set, last, since));
        PMK_EACH_BOUND_LANE (lane)
            steps[lane] = reading->now[lane] - steps[lane];
    }
    PMK_EACH_BOUND_LANE (lane) {
        bool ticks = lane < PMK_BOUND_TICKING_LANES;
        if (lane != 0 && (!PMK_BOUND_HAS_WITNESS || occasion >= PMK_AT_PEEK ||
                          (ticks && occasion == PMK_AT_END)))
            widest |= (steps[lane] - (ticks ? least[1] : 0)) >> PMK_BOUND_RATE;
    }
    if (in_two_pairs) {
        PMK_IN_ORDER(widest);
        PMK_PAIR_UP(reading->innermost, limit, &set->innermost);
    }
    if (PMK_UNLIKELY(widest > limit))
        goto unusual;
    PMK_EACH_BOUND_LANE (lane)
        last[lane] = reading->now[lane];
    PMK_EACH_BOUND_LANE (lane) {
        if (occasion == PMK_AT_HOOK)
            PMK_ROW(set, last, since)[lane] = reading->now[lane];
    }
    if (!in_two_pairs)
        reading->innermost = set->innermost;
    return true;
unusual:
    reading->flags = 0;
    PMK_OPAQUE(reading->flags); /* or the zero would hold a register all the way here */
objected:
    PMK_EACH_BOUND_LANE (lane)
        PMK_ROW(set, last, now)[lane] = reading->now[lane];
    return false;
}

/* An account's tally. One of a set that leaves the last two lanes unused has no room for theirs. */
PMK_INLINE pmk_tally *pmk_bound_tally(pmk_region *account, size_t lane)
{
#if PMK_HAS_UPPER_TALLIES
    if (lane >= 2)
        return &account->upper[lane - 2];
#endif
    return &account->tallies[lane];
}

/* pmk_bound_read() into set->now, out of line. */
uint32_t pmk_sample_bound(pmk_set *set);

#endif

#if !PMK_LEAN

pmk_word pmk_snapshot_by_drivers(pmk_set *set, pmk_word *values);

PMK_INLINE pmk_word pmk_take_snapshot(pmk_set *set, pmk_word *values)
{
    return PMK_BOUND_WHOLE ? pmk_snapshot_by_drivers(set, values) : set->snapshot(set, values);
}

/* As pmk_read_bound(), for a set that is not bound. The snapshot's result is in set->alarm. After a
 * usual reading, set->now holds the one before. */
PMK_INLINE bool pmk_check_unbound(pmk_set *set, bool objection)
{
    pmk_step *now = set->now;
    pmk_step *last = set->last;
    set->alarm = pmk_take_snapshot(set, now);
    if (PMK_BOUND_WHOLE || PMK_UNLIKELY((set->alarm | objection | set->careful) != 0))
        return false;
    const pmk_lane *lane = set->lanes;
    size_t index = 0;
    do {
        if (PMK_UNLIKELY(now[index] < last[index] ||
                         now[index] - last[index] - set->least[index] > lane->limit) &&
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

/* The steps from the last reading to the one in set->now, or with `backwards` the reverse, where
 * the counter went less than once round. */
static inline pmk_step pmk_steps_between(const pmk_set *set, size_t lane, bool backwards)
{
    const pmk_slot *slot = set->lanes[lane].slot;
    pmk_step steps = set->now[lane] - set->last[lane];
    return slot != NULL ? (backwards ? 0 - steps : steps) & (pmk_step)slot->top : 0;
}

#endif

#endif
