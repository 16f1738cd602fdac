/* A trace as the host gets it from firmware's ring, whether through a probe or from a log. */
#ifndef PMK_RING_TRACE_H
#define PMK_RING_TRACE_H

#include "ring/trace_set.h"

enum trace_kind {
    TRACE_BEGIN,  /* a pass of region `account` begins */
    TRACE_END,    /* it ends; regions that were begun inside it have ended or been dropped */
    TRACE_DROP,   /* its open pass was misused, and its account leaves it out */
    TRACE_SWITCH, /* task `account` takes over from task `running` */
    TRACE_ENTER,  /* interrupt `account` preempts `running` */
    TRACE_EXIT,   /* interrupt `running` is over, and `account` goes on; that may be a new task */
    TRACE_START,  /* PMK_TRACE() was reached; only in a trace that goes back that far */
    TRACE_FREEZE, /* the firmware called pmk_trace_freeze() */
    TRACE_GAP     /* entries are missing, so whatever was open has no known end */
};

typedef struct trace_entry {
    enum trace_kind kind;

    /* Of every kind but a gap. The arrays have one item per event, and last for the call. */
    size_t account;
    size_t running;         /* the task or interrupt that ran up to this entry */
    const uint64_t *counts; /* since the set was opened; they never fall, even across a restart */
    bool is_since_opening;  /* of the first entry: its counts lack no wrap that went before */
    /* Null if the steps from the entry before can all be trusted. Otherwise, for each event, null
     * or why its step is suspect. The sentences are constants. */
    const char *const *doubts;

    /* Of an end. `pass` is exactly what the region's account got: the counts since the begin,
     * without the library's own cost. It is null if the begin is not in the trace. A task's or
     * interrupt's account gets the plain differences of `counts`. */
    const uint64_t *pass;
    bool overran; /* as the firmware judged it */

    /* Of a gap. There is none in front of the first entry, and never two in a row. */
    enum trace_gap cause;
    uint64_t lost;   /* how many entries, or 0 if unknown; for a freeze, those lost besides */
    bool has_length; /* the counts after it tell how long it lasted */
} trace_entry;

/* Takes the entries in their order. */
typedef struct trace_sink {
    void (*take)(void *user, const trace_set *set, const trace_entry *entry);
    void *user;
} trace_sink;

/* Decodes rings, and owns the set's description. */
typedef struct trace_reader trace_reader;

trace_reader *trace_reader_new(trace_sink sink);
void trace_reader_free(trace_reader *self); /* takes null */

/* Where a probe or a log gives it what the ring holds. */
ring_sink trace_reader_sink(trace_reader *self);

/* The description so far, or null before any ring was read. An event's `doubt` and an account's
 * budget can still change, so look at those last. */
const trace_set *trace_reader_set(const trace_reader *self);

#endif
