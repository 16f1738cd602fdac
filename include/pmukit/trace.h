/* A timeline of a set's regions, tasks and interrupts, with its counters on every slice, for
 * `pmukit trace`. The conventions are pmukit.h's. It is for firmware: on a host, calls give
 * PMK_E_STATE. */
#ifndef PMUKIT_TRACE_H
#define PMUKIT_TRACE_H

#include "ring.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Once, after opening and before any region's first pass:
 *
 *     PMK_TRACE(set, 4096);
 *
 * From here on, edges and hooks go into a ring that keeps the latest. `bytes` is a constant, which
 * is rounded down to a power of two; an entry takes 4 bytes and 4 for each event. The ring freezes
 * shortly after a watched region overruns, unless a probe is draining it. The command finds the
 * ring by its name in the ELF file, and tells if this failed. See docs/trace.md. */
#define PMK_TRACE(set, bytes)                                                                      \
    do {                                                                                           \
        static uint64_t                                                                            \
            pmk_trace_area[PMK_RING_WORDS_(bytes, PMK_TRACE_EVENTS_)] PMK_RING_PLACEMENT;          \
        (void)pmk_trace_start(set, pmk_trace_area, sizeof pmk_trace_area);                         \
    } while (0)

/* What PMK_TRACE() calls. It measures the cost of begin and end again, so it gives PMK_E_STATE once
 * a pass has begun. Calling it again with the same area does nothing. */
PMK_API int pmk_trace_start(pmk_set *set, uint64_t *area, size_t bytes);

/* Freezes the ring now, as in a fault handler. [interrupt] */
PMK_API int pmk_trace_freeze(pmk_set *set);

/* Returns 1 if the ring is frozen, 0 if not, or a negative code. [interrupt] */
PMK_API int pmk_trace_is_frozen(pmk_set *set);

/* Writes the entries that it has not written before, as records for `pmukit report`. The ring is
 * frozen meanwhile, and goes on afterwards unless `write` failed. */
PMK_API int pmk_trace_report_records(pmk_set *set, pmk_write write, void *user);

/* A set with more events than this gets a ring of half the size. */
#ifdef PMUKIT_LEAN
#define PMK_TRACE_EVENTS_ PMUKIT_LEAN
#else
#define PMK_TRACE_EVENTS_ 8
#endif

#ifdef __cplusplus
}
#endif

#endif
