/* Timed collection. */
#include "pmukit/collect.h"

#include "core/follow.h"
#include "core/set.h"

#if !PMK_LEAN

struct pmk_collection {
    pmk_follower follower;
    pmk_context *context; /* null once ended */
    pmk_set *set;
    pmk_collect_options options;
    uint64_t started_at, length, elapsed; /* in clock ticks */
    bool counting, stopping;
    int error; /* from stopping the set */
};

PMK_STATIC_ASSERT(collection_fits, sizeof(pmk_collection) <= sizeof(uint64_t) * PMK_COLLECT_WORDS);

static uint64_t time_so_far(const pmk_collection *collection)
{
    uintptr_t lock = pmk_lock();
    uint64_t now = pmk_context_now(collection->set->context);
    pmk_unlock(lock);
    return now - collection->started_at;
}

/* Of a task and the handlers that interrupt it, the first to come stops the set. */
static void stop(pmk_collection *collection)
{
    uintptr_t lock = pmk_lock();
    bool first = collection->counting && !collection->stopping;
    collection->stopping = true;
    pmk_unlock(lock);
    if (!first)
        return;
    collection->error = pmk_stop(collection->set);
    collection->elapsed = time_so_far(collection);
    /* The set runs on, so a later read would cover more than the time that is reported. */
    PMK_EACH_SLOT (slot, collection->set) {
        if (slot->doubt == 0 && collection->error != 0 && collection->set->failure == 0)
            slot->doubt = (int8_t)PMK_WHY(NO_ANSWER);
    }
    PMK_BARRIER();
    collection->counting = false;
}

static void stop_if_due(pmk_follower *self)
{
    pmk_collection *collection = (pmk_collection *)self;
    if (collection->counting && time_so_far(collection) >= collection->length)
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
    collection->started_at = time_so_far(collection);
    if (error == 0)
        error = pmk_start(set);
    if (error == 0) {
        collection->context = set->context;
        collection->counting = true;
        uintptr_t lock = pmk_lock();
        pmk_follow(set->context, &collection->follower);
        pmk_unlock(lock);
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
    /* First, as a handler may look for it as soon as it counts. */
    *collection = made;
    error = begin(made);
    if (error != 0)
        *collection = NULL;
    return error;
}

static int check(const pmk_collection *collection)
{
    return collection == NULL ? PMK_E_ARGUMENT : collection->context == NULL ? PMK_E_STATE : 0;
}

int pmk_collect_stop(pmk_collection *collection)
{
    int error = check(collection);
    if (error == 0) {
        stop(collection);
        error = collection->error;
    }
    return error;
}

/* Returns whether it was this call that ended it. */
static bool end(pmk_collection *collection)
{
    stop(collection);
    uintptr_t lock = pmk_lock();
    pmk_context *context = collection->context;
    if (context != NULL)
        pmk_unfollow(context, &collection->follower);
    collection->context = NULL;
    pmk_unlock(lock);
    return context != NULL;
}

int pmk_collect_poll(pmk_collection *collection, uint64_t *wait_us)
{
    int error = check(collection);
    if (error != 0)
        return error;
    uint64_t clock_hz = collection->set->context->config.clock_hz;
    stop_if_due(&collection->follower);
    bool counting = collection->counting;
    uint64_t elapsed = counting ? time_so_far(collection) : collection->elapsed;
    if (!counting && !end(collection))
        return PMK_E_STATE;

    if (wait_us != NULL) {
        uint64_t left = counting && elapsed < collection->length ? collection->length - elapsed : 0;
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
    return check(collection) == 0 && end(collection) ? collection->error : 0;
}

#endif
