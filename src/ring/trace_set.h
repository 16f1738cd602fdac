/* What a trace is of: the traced set, as its ring describes it. */
#ifndef PMK_RING_TRACE_SET_H
#define PMK_RING_TRACE_SET_H

#include "ring/accounts.h"

typedef struct trace_event {
    char *name;        /* as the firmware typed it, or such as "cycles" and "r11" */
    bool is_cycles;    /* it counts the core's cycles, in every mode */
    bool is_dead;      /* it did not count, and its figures are 0 */
    uint64_t overhead; /* what an empty pass counts */
    const char *doubt; /* null, or why every count of the event is suspect */
} trace_event;

/* The traced set. Its events are fixed from the first entry on. Accounts are only ever added, and
 * keep their index when the firmware restarts. */
typedef struct trace_set {
    trace_event *events;
    size_t event_count;
    trace_account *accounts;
    size_t account_count;
    uint64_t clock_hz;  /* of the cycles; 0 if the firmware does not say, as in the lean build */
    char *chip, *build; /* or null */
    bool emulated;
} trace_set;

/* Reads all but the accounts, which the set does not own. Free it after a failure too. */
int trace_set_read(trace_set *into, const ring_view *ring, pmk_problem *problem);
void trace_set_free(trace_set *gone);

/* Said of a set whose events are all dead: its trace would have no time and no figures. */
#define TRACE_COUNTS_NOTHING                                                                       \
    "the traced set counts none of its events, and pmk_report() says why; on QEMU's Cortex-M, "    \
    "build with PMUKIT_CHIP=cortex-m-systick"
bool trace_ring_counts_nothing(const ring_view *ring); /* after ring_read_events() */

bool trace_set_has_same_events(const trace_set *one, const trace_set *other);

/* An event's values in the ring are its counts, shifted right by this. */
static inline unsigned trace_event_scale(const ring_view *ring, size_t event)
{
    return PMK_RING_UNPACK(ring->events[event].traits, 1) % 32;
}

#endif
