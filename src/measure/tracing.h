/* The source that reads firmware's trace ring through a probe, while the core runs. */
#ifndef PMK_MEASURE_TRACING_H
#define PMK_MEASURE_TRACING_H

#include "measure/source.h"
#include "ring/trace.h"

enum trace_mode {
    /* Gives the reader what the ring holds and all that follows, at each poll and reading. An
     * overrun does not freeze the ring meanwhile, and one that was frozen is read and let go on. */
    TRACE_STREAM,
    /* Waits until the ring is frozen, as it may be already, gives the reader what it holds, and
     * finishes. The ring stays frozen. If the session ends sooner, its last reading gives the
     * latest entries. */
    TRACE_UNTIL_FROZEN,
    /* The same, but a ring that is frozen at the start is let go on first. */
    TRACE_UNTIL_FROZEN_AGAIN
};

/* Fails with null if the target has no memory to read or no --elf, or if that has no PMK_TRACE().
 * Its readings have no records, and are pending until the firmware has reached PMK_TRACE(). The
 * reader must outlive it. */
source *tracing_source(target *on, enum trace_mode mode, trace_reader *reader,
                       pmk_problem *problem);

/* Whether the ring was free to move on all the while, and did not. */
bool tracing_saw_no_entry(const source *base);

/* Whether the entries that it gave last ended with the ring frozen. */
bool tracing_found_frozen(const source *base);

#endif
