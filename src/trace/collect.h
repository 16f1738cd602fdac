/* Makes a trace from what the reader of firmware's ring yields, through a probe or from a log. */
#ifndef PMK_TRACE_COLLECT_H
#define PMK_TRACE_COLLECT_H

#include "ring/trace.h"
#include "trace/trace.h"

typedef struct collector {
    trace_reader *reader; /* for a source or a log to feed */
    trace made;
    const char *full; /* the limit that it has reached, after which it takes no more; or null */
    uint64_t overruns, lost;
    bool was_told_to_freeze; /* at its last entry */

    uint64_t counts[MOST_TRACE_EVENTS]; /* of the last entry */
    size_t running;
    bool follows_gap, gap_has_length;
} collector;

/* It must stay where it is until it is finished. */
void collector_start(collector *made);

/* Moves the trace out, which may have no entries, and frees the rest. */
void collector_finish(collector *self, trace *into);

#endif
