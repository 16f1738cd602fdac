/* Timed collection: count for a given time, stop, then call back from the polling context.
 * The conventions are pmukit.h's. */
#ifndef PMUKIT_COLLECT_H
#define PMUKIT_COLLECT_H

#include "pmukit.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pmk_collection pmk_collection;

#define PMK_COLLECT_WORDS 20 /* the length of a uint64_t array for a collection */

typedef struct pmk_collect_options {
    size_t size;
    /* Optional. Called once, by pmk_collect_poll(), with the set stopped and the time for which it
     * really counted. It may start another collection in the same memory. */
    void (*on_done)(pmk_set *set, uint64_t elapsed_us, void *user);
    void *user;
    uint32_t time_us; /* so 71 minutes at most */
} pmk_collect_options;

/* Resets the set and starts its totals. The first pmk_poll() or pmk_collect_poll() after
 * `time_us` stops them, so for a prompt stop call pmk_poll() from a timer's interrupt. The set's
 * context needs a clock, and a second collection on a set is PMK_E_BUSY. `options` is copied. */
PMK_API int pmk_collect_start(pmk_collection **collection, pmk_set *set,
                              const pmk_collect_options *options, uint64_t *memory, size_t bytes);

/* Stops counting now, if it has not stopped yet. The callback is still due. [interrupt] */
PMK_API int pmk_collect_stop(pmk_collection *collection);

/* Call it from a task or the main loop. Returns 1 while the set counts, with the time left in
 * *wait_us unless that is null. Otherwise it calls back, ends the collection and returns 0, or the
 * error that stopping the set met, which leaves it running and its totals PMK_SUSPECT. */
PMK_API int pmk_collect_poll(pmk_collection *collection, uint64_t *wait_us);

/* Stops the set and ends the collection with no callback. Takes null, and one that has ended. */
PMK_API int pmk_collect_cancel(pmk_collection *collection);

#ifdef __cplusplus
}
#endif

#endif
