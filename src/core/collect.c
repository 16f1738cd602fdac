/* Timed collection. */
#include "pmukit/collect.h"

#include "core/follow.h"
#include "core/set.h"

struct pmk_collection {
    pmk_follower follower;
    pmk_context *context; /* null once ended */
    pmk_set *set;
    pmk_collect_options options;
    uint64_t started_at, length, elapsed; /* in clock ticks */
    bool counting;
    int error; /* from stopping the set */
};

PMK_STATIC_ASSERT(collection_fits, sizeof(pmk_collection) <= sizeof(uint64_t) * PMK_COLLECT_WORDS);

static void stop(pmk_collection *collection)
{
    if (!collection->counting)
        return;
    collection->counting = false;
    collection->error = pmk_stop(collection->set);
    collection->elapsed = pmk_context_now(collection->context) - collection->started_at;
    if (collection->error == 0 || collection->set->failure != 0)
        return;
    /* The set runs on, so a later read would cover more than the time that is reported. */
    PMK_EACH_SLOT (slot, collection->set) {
        if (slot->doubt == 0)
            slot->doubt = (int8_t)PMK_WHY(NO_ANSWER);
    }
}

static void stop_if_due(pmk_follower *self)
{
    pmk_collection *collection = (pmk_collection *)self;
    if (!collection->counting)
        return;
    collection->elapsed = pmk_context_now(collection->context) - collection->started_at;
    if (collection->elapsed >= collection->length)
        stop(collection);
}

static bool is_collecting(const pmk_set *set)
{
    for (const pmk_follower *each = set->context->followers; each != NULL; each = each->next) {
        if (each->poll == stop_if_due && ((const pmk_collection *)each)->set == set)
            return true;
    }
    return false;
}

static int begin(pmk_collection *collection)
{
    pmk_set *set = collection->set;
    int error = is_collecting(set) ? PMK_E_BUSY : pmk_stop(set);
    if (error == 0)
        error = pmk_reset(set);
    /* The clock is read outside the counting at both ends, so that it covers every event. */
    collection->started_at = pmk_context_now(set->context);
    if (error == 0)
        error = pmk_start(set);
    if (error == 0) {
        collection->context = set->context;
        collection->counting = true;
        pmk_follow(set->context, &collection->follower);
    }
    return error;
}

int pmk_collect_start(pmk_collection **collection, pmk_set *set, const pmk_collect_options *options,
                      uint64_t *memory, size_t bytes)
{
    pmk_collection *made = (pmk_collection *)(void *)memory;
    if (collection == NULL)
        return PMK_E_ARGUMENT;
    *collection = NULL;
    int error = options != NULL ? pmk_set_check(set) : PMK_E_ARGUMENT;
    if (error == 0)
        error = pmk_follower_make(set->context, sizeof *made, memory, bytes);
    if (error == 0)
        error = pmk_copy_options(&made->options, sizeof made->options, options);
    if (error != 0)
        return error;
    made->set = set;
    made->follower.poll = stop_if_due;
    made->length =
        pmk_rescale(made->options.time_us, PMK_US_PER_SECOND, set->context->config.clock_hz, true);
    uintptr_t lock = pmk_lock();
    error = begin(made);
    if (error == 0)
        *collection = made;
    pmk_unlock(lock);
    return error;
}

static int check(const pmk_collection *collection)
{
    return collection == NULL ? PMK_E_ARGUMENT : collection->context == NULL ? PMK_E_STATE : 0;
}

int pmk_collect_stop(pmk_collection *collection)
{
    uintptr_t lock = pmk_lock();
    int error = check(collection);
    if (error == 0) {
        stop(collection);
        error = collection->error;
    }
    pmk_unlock(lock);
    return error;
}

static void end(pmk_collection *collection)
{
    stop(collection);
    pmk_unfollow(collection->context, &collection->follower);
    collection->context = NULL;
}

int pmk_collect_poll(pmk_collection *collection, uint64_t *wait_us)
{
    uintptr_t lock = pmk_lock();
    int error = check(collection);
    if (error != 0) {
        pmk_unlock(lock);
        return error;
    }
    uint64_t clock_hz = collection->context->config.clock_hz;
    stop_if_due(&collection->follower);
    bool counting = collection->counting;
    uint64_t elapsed = collection->elapsed;
    if (!counting)
        end(collection);
    pmk_unlock(lock);

    if (wait_us != NULL) {
        uint64_t left = counting ? collection->length - elapsed : 0;
        *wait_us = pmk_rescale(left, clock_hz, PMK_US_PER_SECOND, true);
    }
    if (counting)
        return 1;
    error = collection->error; /* the callback may reuse the memory */
    if (collection->options.on_done != NULL)
        collection->options.on_done(collection->set,
                                    pmk_rescale(elapsed, clock_hz, PMK_US_PER_SECOND, false),
                                    collection->options.user);
    return error;
}

int pmk_collect_cancel(pmk_collection *collection)
{
    int error = 0;
    uintptr_t lock = pmk_lock();
    if (check(collection) == 0) {
        end(collection);
        error = collection->error;
    }
    pmk_unlock(lock);
    return error;
}
