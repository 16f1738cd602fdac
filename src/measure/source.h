/* A source: something that a target yields over time, such as counters or firmware's results.
 *
 * A source only does its work, one step at a time. The session decides when, enters the target
 * before each step and leaves it afterwards, and recovers when a step fails. */
#ifndef PMK_MEASURE_SOURCE_H
#define PMK_MEASURE_SOURCE_H

#include "results/record.h"
#include "targets/target.h"

/* Why measuring ended. From TIMED_OUT on, it was cut short. */
enum ending {
    GOING_ON,
    FINISHED, /* the command, the processes or a source came to their end */
    DURATION_OVER,
    TIMED_OUT,
    INTERRUPTED,
    BROKEN /* with a problem */
};

/* What came of a step. */
enum step {
    STEP_BROKEN = -2, /* with a problem that trying again will not cure */
    STEP_FAILED = -1, /* with a problem; the next good reading covers the missed time */
    STEP_OK,
    STEP_PENDING,    /* no answer yet; the problem says what is awaited, and what to check */
    STEP_STATE_LOST, /* there is a reading, but the source must be stopped and started again */
    STEP_FINISHED    /* there is nothing more to measure */
};

/* From SOURCE_FAILED on, `trouble` says why. */
enum source_state {
    SOURCE_READY,
    SOURCE_READ,
    SOURCE_RESTARTED, /* after the last reading, which found its state lost */
    SOURCE_WAITING,   /* for an answer, and not yet for too long */
    SOURCE_FAILED,
    SOURCE_UNANSWERED,
    SOURCE_DISCONNECTED,
    SOURCE_STOPPED /* it could not be started again; each reading tries anew */
};

typedef struct source source;

/* Only read is required. */
typedef struct source_type {
    /* Sets the target up; and puts it back as it was found. Both return 0 or -1. */
    int (*start)(source *self, pmk_problem *problem);
    int (*stop)(source *self, pmk_problem *problem);
    /* Replaces self->records, unless it fails or is pending. `ending` is GOING_ON but for the last
     * reading. */
    enum step (*read)(source *self, enum ending ending, pmk_problem *problem);
    /* The work between readings, every self->poll_ns. It may go on until `until_ns` or a signal. */
    enum step (*poll)(source *self, uint64_t until_ns, pmk_problem *problem);
    /* Frees what the source holds. The session frees the structure itself. */
    void (*release)(source *self);
    const char *awaited; /* for the progress line, if a reading can be pending */
    bool runs_core;      /* it halts and runs the core itself, so the session leaves that alone */
} source_type;

/* The first member of each source's own structure, which comes from allocate(). */
struct source {
    /* The source's. */
    const source_type *type;
    record_list records;
    uint64_t poll_ns; /* PMK_NEVER for no polls, and 0 for one after another */

    /* The session's. */
    target *on;
    enum source_state state;
    pmk_problem trouble;
    bool started;
    bool fresh;         /* the latest attempt to read brought `records` */
    uint64_t read_ns;   /* when that attempt began, or else when measuring did; start() may say */
    uint64_t asked_ns;  /* when the pending reading was first asked for, or 0 */
    uint64_t failed_ns; /* when the first of a row of failed polls began, or 0 */
    uint64_t outage_ns; /* how long such rows lasted in all, until a poll worked again */
    uint64_t poll_due, answer_due;
    source *next;
};

static inline bool source_is_failing(const source *self)
{
    return self->state >= SOURCE_FAILED;
}

#endif
