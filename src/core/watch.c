#include "core/watch.h"

PMK_STATIC_ASSERT(watch_fits, sizeof(pmk_watch_state) <= 8 * PMK_WATCH_WORDS(0));

static unsigned bucket_of(uint64_t value)
{
    unsigned octaves = 0;
    for (; value >= 8; value >>= 1)
        octaves++;
    unsigned bucket = 4 * octaves + (unsigned)value;
    return bucket < PMK_BUCKETS ? bucket : PMK_BUCKETS - 1;
}

uint64_t pmk_bucket_limit(const pmk_watch_state *watch, unsigned bucket)
{
    uint64_t highest = watch->worst[watch->watcher.options.event];
    uint64_t limit = bucket < 8 ? bucket : ((uint64_t)(bucket % 4 + 5) << (bucket / 4 - 1)) - 1;
    return limit < highest && bucket < PMK_BUCKETS - 1 ? limit : highest;
}

static bool record(pmk_region *region)
{
    pmk_watch_state *watch = pmk_watch_of(region);
    const pmk_watch *options = &watch->watcher.options;
    uint64_t value = region->tallies[options->event].origin;
    if (region->tallies[options->event].spoiled)
        return false;
    unsigned bucket = bucket_of(value);
    if (++watch->low[bucket] == 0)
        watch->high[bucket]++;
    if (watch->passes++ == 0 || value > watch->worst[options->event]) {
        for (size_t event = 0; event < region->set->count; event++)
            watch->worst[event] =
                region->tallies[event].spoiled ? 0 : region->tallies[event].origin;
    }
    bool overrun = options->budget != 0 && value > options->budget;
    watch->overruns += overrun;
    return overrun;
}

static void reset(pmk_region *region)
{
    pmk_watch_state *watch = pmk_watch_of(region);
    size_t bytes = offsetof(pmk_watch_state, worst) - offsetof(pmk_watch_state, passes);
    pmk_arena figures = {&watch->passes, bytes / 8};
    (void)pmk_take(&figures, bytes);
}

int pmk_region_watch(pmk_region *region, const pmk_watch *watch)
{
    if (region == NULL || watch == NULL)
        return PMK_E_ARGUMENT;
    pmk_set *set = region->set;
    uintptr_t lock = pmk_lock();
    pmk_arena spare = set->spare;
    pmk_watch_state *state = pmk_take(&spare, sizeof *state + set->count * sizeof(uint64_t));
    int error = PMK_E_STORAGE;
    if (set->failure != 0 || region->open || region->passes != 0 || region->watcher != NULL)
        error = PMK_E_STATE;
    else if (state != NULL)
        error = pmk_copy_options(&state->watcher.options, sizeof *watch, watch);
    if (error == 0) {
        /* A budget on a dead counter would never be overrun. */
        size_t event = state->watcher.options.event;
        error = event < set->count ? set->slots[event].dead : PMK_E_ARGUMENT;
    }
    if (error == 0) {
        set->spare = spare;
        state->watcher.record = record;
        state->watcher.reset = reset;
        region->watcher = &state->watcher;
        region->detours |= PMK_PASS_ALWAYS;
    }
    pmk_unlock(lock);
    return error;
}

static int check(const pmk_region *region, const uint64_t *result)
{
    if (region == NULL || result == NULL)
        return PMK_E_ARGUMENT;
    return region->watcher != NULL && pmk_watch_of(region)->passes != 0 ? 0 : PMK_E_STATE;
}

int pmk_region_overruns(pmk_region *region, uint64_t *overruns)
{
    uintptr_t lock = pmk_lock();
    int error = check(region, overruns);
    if (error == 0)
        *overruns = pmk_watch_of(region)->overruns;
    pmk_unlock(lock);
    return error;
}

int pmk_region_percentile(pmk_region *region, unsigned per_mille, uint64_t *value)
{
    uintptr_t lock = pmk_lock();
    int error = per_mille > 1000 ? PMK_E_ARGUMENT : check(region, value);
    if (error == 0) {
        const pmk_watch_state *watch = pmk_watch_of(region);
        unsigned bucket = 0;
        uint64_t below = pmk_bucket_passes(watch, 0);
        while (below == 0 || below * 1000 < watch->passes * per_mille)
            below += pmk_bucket_passes(watch, ++bucket);
        *value = pmk_bucket_limit(watch, bucket);
    }
    pmk_unlock(lock);
    return error;
}

int pmk_region_worst(pmk_region *region, uint64_t *values, size_t count)
{
    uintptr_t lock = pmk_lock();
    int error = check(region, values);
    if (error == 0 && count > region->set->count)
        error = PMK_E_ARGUMENT;
    for (size_t event = 0; error == 0 && event < count; event++)
        values[event] = pmk_watch_of(region)->worst[event];
    pmk_unlock(lock);
    return error;
}
