/* Draining a ring from the memory of a target that runs on meanwhile. */
#ifndef PMK_RING_PROBE_H
#define PMK_RING_PROBE_H

#include "ring/ring.h"

/* Reads or writes the target's memory. Returns 0 or -1. */
typedef int (*ring_access)(void *user, uint64_t address, void *bytes, size_t size, bool write,
                           pmk_problem *problem);

/* Zeroed, with the first part filled in, it is ready. It must then stay where it is. */
typedef struct ring_probe {
    ring_access access;
    void *user;
    uint64_t address, size; /* of the area */
    ring_cursor cursor;     /* only its sink */
    uint32_t mark;          /* unlike an earlier reader's; not 0, with PMK_RING_STREAMING or not */
    bool skips_old;         /* it takes no entry from before its first look */

    ring_view view; /* as of the last look */
    bool is_marked;
    bool may_be_marked; /* from when the write is sent */
    bool saw_start;     /* so every entry is new */
    unsigned restarts;
    unsigned halvings; /* of how much it reads at a time, when the ring keeps catching up */
} ring_probe;

/* Reads the header, and marks the ring if that is new or has been set up again. Returns 0 or -1; or
 * RING_ABSENT with a problem that says what is awaited. */
int ring_probe_look(ring_probe *self, pmk_problem *problem);

/* After a look that gave 0: gives the sink the entries up to the head that was seen. */
int ring_probe_drain(ring_probe *self, pmk_problem *problem);

/* After a look that found the ring frozen: lets it go on. What was not drained is passed over. */
int ring_probe_thaw(ring_probe *self, pmk_problem *problem);

/* Takes the mark away. */
int ring_probe_leave(ring_probe *self, pmk_problem *problem);

#endif
