/* A watched region's budget, histogram and worst pass. */
#include "core/watch.h"

#include "core/account.h"

enum {
    /* Four to an octave, up to 2^41; the last takes whatever is higher. */
    BUCKETS = 160,
    /* PMK_WATCH_WORDS has room for a second copy of this many lanes' worst pass. */
    MOST_COPIED = 4
};

typedef struct watch_state {
    pmk_watcher watcher;
    pmk_watch_options options;
    bool clearing;
    uint16_t lane;
    uint64_t limit;       /* the budget, or else the highest value */
    uint64_t above_worst; /* the least gross count that makes a new worst pass */
    uint64_t overruns, shown_overruns;
    /* 48 bits a bucket: 32 would overflow within a week in a 10 kHz loop. */
    uint32_t low[BUCKETS];
    uint16_t high[BUCKETS];
    uint64_t worst[]; /* gross, for each lane; then, if there is room, as a report captured them */
} watch_state;

PMK_STATIC_ASSERT(ring_finds_options,
                  offsetof(watch_state, options) == offsetof(pmk_watch_head, options));
PMK_STATIC_ASSERT(watch_fits,
                  sizeof(watch_state) + sizeof(uint64_t) * MOST_COPIED <= 8 * PMK_WATCH_WORDS(0));

static watch_state *watch_of(const pmk_region *region)
{
    return (watch_state *)(void *)region->has.watcher;
}

static size_t copied_lanes(const pmk_set *set)
{
    (void)set;
    return PMK_LANES(set) <= MOST_COPIED ? PMK_LANES(set) : 0;
}

PMK_INLINE unsigned bucket_of(uint64_t value)
{
    uint32_t word = (uint32_t)value;
    unsigned octaves = 0;
    if (value >> 32 != 0) {
        word = value >> 41 != 0 ? UINT32_MAX >> 7 : (uint32_t)(value >> 16);
        octaves = 16;
    }
    unsigned shift = PMK_TOP_BIT(word | 4) - 2;
    return 4 * (octaves + shift) + (word >> shift);
}

/* A pass's events without the overhead. */
PMK_INLINE uint64_t net(uint64_t gross, const pmk_set *set, size_t lane)
{
    if (gross <= PMK_EDGE(set, lane))
        return 0;
#if !PMK_LEAN
    if (PMK_UNLIKELY(set->lanes[lane].shift != 0))
        return (gross - PMK_EDGE(set, lane)) * PMK_BIT(set->lanes[lane].shift);
#endif
    return gross - PMK_EDGE(set, lane);
}

/* A pass that was dropped has a count of 0. */
PMK_INLINE bool may_be_dropped(const pmk_region *region, size_t lane, uint64_t gross)
{
#if PMK_LEAN
    (void)region;
    (void)lane;
    (void)gross;
    return false;
#else
    return gross == 0 && region->tallies[lane].dropped != 0;
#endif
}

static PMK_NOINLINE int overrun(pmk_region *region, uintptr_t lock, uint64_t value)
{
    watch_state *watch = watch_of(region);
    watch->overruns += !watch->clearing;
    PMK_TELL_TRACER(region->set, overran(region));
    if (watch->options.on_overrun == NULL)
        return 1;
    pmk_region_leave(region, lock);
    watch->options.on_overrun(region, value, watch->options.user);
    return 0;
}

static int record(pmk_region *region, uintptr_t lock)
{
    watch_state *watch = watch_of(region);
    const pmk_set *set = region->set;
    size_t watched = PMK_LANES(set) == 1 && PMK_LEAN ? 0 : watch->lane;
    uint64_t gross = region->tallies[watched].of.hidden;
    uint64_t value = net(gross, set, watched);
    uint64_t *worst = NULL;
    if (!watch->clearing && !may_be_dropped(region, watched, gross)) {
        unsigned bucket = bucket_of(value);
        if (++watch->low[bucket] == 0)
            watch->high[bucket]++;
        if (gross >= watch->above_worst) {
            watch->above_worst = gross + 1;
            worst = watch->worst;
        }
    }
    pmk_tally *tally = region->tallies;
    size_t left = PMK_LANES(set);
    do {
        if (worst != NULL)
            *worst++ = tally->of.hidden;
        tally++->of.hidden = 0;
    } while (--left != 0);
    return value > watch->limit ? overrun(region, lock, value) : 1;
}

static void reset(pmk_region *region, bool masked)
{
    watch_state *watch = watch_of(region);
    watch->clearing = !masked;
    PMK_BARRIER();
    if (!masked)
        pmk_zero(&watch->above_worst,
                 offsetof(watch_state, worst) - offsetof(watch_state, above_worst));
}

/* Reads a figure whole, whatever an interrupt does. */
static uint64_t whole(const uint64_t *figure)
{
    uintptr_t lock = pmk_lock();
    uint64_t value = *figure;
    pmk_unlock(lock);
    return value;
}

static uint64_t passes_in(const watch_state *watch, unsigned bucket)
{
    uintptr_t lock = pmk_lock();
    uint64_t passes = (uint64_t)watch->high[bucket] << 32 | watch->low[bucket];
    pmk_unlock(lock);
    return passes;
}

/* The highest value that a pass in this bucket can have had. */
static uint64_t limit_of(unsigned bucket, uint64_t highest)
{
    uint64_t limit = bucket < 8 ? bucket : ((uint64_t)(bucket % 4 + 5) << (bucket / 4 - 1)) - 1;
    return limit < highest && bucket < BUCKETS - 1 ? limit : highest;
}

/* The event's count in the worst pass, from the copy at that distance. */
static uint64_t worst_of(const pmk_region *region, size_t event, size_t copy)
{
    size_t lane = PMK_LANE_OF(region->set, event);
    return net(whole(&watch_of(region)->worst[copy + lane]), region->set, lane);
}

static unsigned find_percentile(const watch_state *watch, unsigned per_mille)
{
    uint64_t wanted = 0;
    uint64_t below = 0;
    for (unsigned bucket = 0; bucket < BUCKETS; bucket++)
        wanted += passes_in(watch, bucket) * per_mille;
    unsigned bucket = 0;
    for (; bucket < BUCKETS - 1; bucket++) {
        below += passes_in(watch, bucket) * 1000;
        if (below != 0 && below >= wanted)
            break;
    }
    return bucket;
}

static void capture(const pmk_region *region, size_t lane)
{
    watch_state *watch = watch_of(region);
    watch->shown_overruns = watch->overruns;
    watch->worst[copied_lanes(region->set) + lane] = watch->worst[lane];
}

static unsigned next_figure(const pmk_region *region, size_t event, unsigned *position,
                            uint64_t *value)
{
    static const uint16_t per_mille[] = {500, 900, 990};
    const watch_state *watch = watch_of(region);
    uint64_t worst = worst_of(region, event, copied_lanes(region->set));
    unsigned figure = *position = *position == 0 ? PMK_FIGURE_WORST : *position + 1;
    if (figure == PMK_FIGURE_BUDGET && watch->options.budget == 0)
        figure = *position = PMK_FIGURE_P50;
    if (figure != PMK_FIGURE_WORST && event != watch->options.event)
        return PMK_FIGURE_END;
    if (figure < PMK_FIGURE_P50) {
        *value = figure == PMK_FIGURE_WORST    ? worst
                 : figure == PMK_FIGURE_BUDGET ? watch->options.budget
                                               : watch->shown_overruns;
        return figure;
    }
    unsigned bucket;
    if (figure <= PMK_FIGURE_P99) {
        bucket = find_percentile(watch, per_mille[figure - PMK_FIGURE_P50]);
    } else {
        bucket = (figure - PMK_FIGURE_FIRST_LIMIT) / 2;
        if ((figure - PMK_FIGURE_FIRST_LIMIT) % 2 != 0) {
            *value = passes_in(watch, bucket);
            return PMK_FIGURE_PASSES;
        }
        /* Buckets above the worst pass that was captured hold only later passes. */
        unsigned last = bucket_of(worst);
        while (bucket <= last && passes_in(watch, bucket) == 0)
            bucket++;
        if (bucket > last)
            return figure == PMK_FIGURE_FIRST_LIMIT ? PMK_FIGURE_END : PMK_FIGURE_END_OF_BUCKETS;
        *position = PMK_FIGURE_FIRST_LIMIT + 2 * bucket;
        if (figure != PMK_FIGURE_FIRST_LIMIT)
            figure = PMK_FIGURE_LATER_LIMIT;
    }
    *value = limit_of(bucket, worst);
    return figure;
}

int pmk_region_watch(pmk_region *region, const pmk_watch_options *options)
{
    pmk_watch_options given;
    if (region == NULL || options == NULL)
        return PMK_E_ARGUMENT;
    pmk_set *set = region->set;
    if (pmk_set_check(set) != 0 || region->parent != NULL || region->passes != 0 ||
        region->has.watcher != NULL)
        return PMK_E_STATE;
    pmk_zero(&given, sizeof given);
    if (pmk_copy_options(&given, sizeof given, options) != 0 || given.event >= set->count)
        return PMK_E_ARGUMENT;
    /* A budget on a dead counter would never be overrun. */
    if (PMK_DEAD(set, given.event) != 0)
        return PMK_DEAD(set, given.event);
    watch_state *watch = pmk_take(
        &set->spare, sizeof *watch + (PMK_LANES(set) + copied_lanes(set)) * sizeof(uint64_t));
    if (watch == NULL)
        return PMK_E_STORAGE;
    (void)pmk_copy_options(&watch->options, sizeof given, &given);
    watch->lane = (uint16_t)PMK_LANE_OF(set, given.event);
    watch->limit = given.budget != 0 ? given.budget : UINT64_MAX;
    watch->watcher.lead_ins = PMK_FIGURE_LEAD_INS;
    watch->watcher.record = record;
    watch->watcher.reset = reset;
    watch->watcher.capture = capture;
    watch->watcher.next_figure = next_figure;
    uintptr_t lock = pmk_lock();
    region->has.watcher = &watch->watcher;
    region->detour = region->state |= PMK_REGION_WATCHED;
    pmk_unlock(lock);
    return 0;
}

static int status_of(pmk_region *region, size_t event)
{
    pmk_count count;
    pmk_event_count(region, event, NULL, &count);
    return count.status;
}

/* 0 or a negative code. Only a fold shows that state was lost. */
static int check(pmk_region *region, const uint64_t *result)
{
    int error = region != NULL && result != NULL ? pmk_set_check(region->set) : PMK_E_ARGUMENT;
    if (error != 0 || region->has.watcher == NULL)
        return error != 0 ? error : PMK_E_STATE;
    (void)pmk_fold(region->set);
    return 0;
}

/* In each of these the status comes after the figures, so that it covers them. */

int pmk_region_overruns(pmk_region *region, uint64_t *overruns)
{
    int error = check(region, overruns);
    if (error != 0)
        return error;
    *overruns = whole(&watch_of(region)->overruns);
    return status_of(region, watch_of(region)->options.event);
}

int pmk_region_percentile(pmk_region *region, unsigned per_mille, uint64_t *value)
{
    int error = per_mille > 1000 ? PMK_E_ARGUMENT : check(region, value);
    if (error != 0)
        return error;
    const watch_state *watch = watch_of(region);
    unsigned bucket = find_percentile(watch, per_mille);
    *value =
        watch->above_worst != 0 ? limit_of(bucket, worst_of(region, watch->options.event, 0)) : 0;
    return status_of(region, watch->options.event);
}

int pmk_region_worst(pmk_region *region, uint64_t *values, size_t count)
{
    int worst = check(region, values);
    if (worst != 0 || count > region->set->count)
        return worst != 0 ? worst : PMK_E_ARGUMENT;
    uintptr_t lock = pmk_lock();
    for (size_t event = 0; event < count; event++)
        values[event] = worst_of(region, event, 0);
    pmk_unlock(lock);
    worst = status_of(region, watch_of(region)->options.event);
    for (size_t event = 0; event < count; event++) {
        int status = status_of(region, event);
        if (status == PMK_UNAVAILABLE)
            values[event] = 0;
        worst = status > worst ? status : worst;
    }
    return worst;
}
