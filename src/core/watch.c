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
    const pmk_watch_options *options = &watch->watcher.options;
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

int pmk_region_watch(pmk_region *region, const pmk_watch_options *options)
{
    if (region == NULL || options == NULL)
        return PMK_E_ARGUMENT;
    pmk_set *set = region->set;
    uintptr_t lock = pmk_lock();
    pmk_arena spare = set->spare;
    pmk_watch_state *state = pmk_take(&spare, sizeof *state + set->count * sizeof(uint64_t));
    int error = PMK_E_STORAGE;
    if (pmk_set_check(set) != 0 || region->open || region->passes != 0 || region->watcher != NULL)
        error = PMK_E_STATE;
    else if (state != NULL)
        error = pmk_copy_options(&state->watcher.options, sizeof *options, options);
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

uint64_t pmk_watch_figure(const uint64_t *figure)
{
    uintptr_t lock = pmk_lock();
    uint64_t value = *figure;
    pmk_unlock(lock);
    return value;
}

uint64_t pmk_watch_percentile(const pmk_watch_state *watch, unsigned per_mille)
{
    uintptr_t lock = pmk_lock();
    unsigned bucket = 0;
    uint64_t below = pmk_bucket_passes(watch, 0);
    while (below < watch->passes && (below == 0 || below * 1000 < watch->passes * per_mille))
        below += pmk_bucket_passes(watch, ++bucket);
    uint64_t limit = pmk_bucket_limit(watch, bucket);
    pmk_unlock(lock);
    return limit;
}

static int status_of(pmk_region *region, size_t event)
{
    pmk_count count;
    pmk_account_count(region, event, &count);
    return count.status;
}

/* The watched event's status, or a negative code. Only a fold shows that state was lost. */
static int check(pmk_region *region, const uint64_t *result)
{
    int error = region != NULL && result != NULL ? pmk_set_check(region->set) : PMK_E_ARGUMENT;
    if (error != 0 || region->watcher == NULL)
        return error != 0 ? error : PMK_E_STATE;
    (void)pmk_fold(region->set);
    return status_of(region, region->watcher->options.event);
}

int pmk_region_overruns(pmk_region *region, uint64_t *overruns)
{
    uintptr_t lock = pmk_lock();
    int status = check(region, overruns);
    if (status >= 0)
        *overruns = pmk_watch_of(region)->overruns;
    pmk_unlock(lock);
    return status;
}

int pmk_region_percentile(pmk_region *region, unsigned per_mille, uint64_t *value)
{
    uintptr_t lock = pmk_lock();
    int status = per_mille > 1000 ? PMK_E_ARGUMENT : check(region, value);
    if (status >= 0)
        *value = pmk_watch_percentile(pmk_watch_of(region), per_mille);
    pmk_unlock(lock);
    return status;
}

int pmk_region_worst(pmk_region *region, uint64_t *values, size_t count)
{
    uintptr_t lock = pmk_lock();
    int worst = check(region, values);
    if (worst >= 0 && count > region->set->count)
        worst = PMK_E_ARGUMENT;
    for (size_t event = 0; worst >= 0 && event < count; event++) {
        int status = status_of(region, event);
        values[event] = status != PMK_UNAVAILABLE ? pmk_watch_of(region)->worst[event] : 0;
        worst = status > worst ? status : worst;
    }
    pmk_unlock(lock);
    return worst;
}
