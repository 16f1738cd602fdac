/* Taking a core from one halt to the next, within a deadline and with an eye on signals. */
#ifndef PMK_MEASURE_RUNNER_H
#define PMK_MEASURE_RUNNER_H

#include "targets/run_control.h"

enum outcome {
    FAILED = -1, /* with a problem */
    HALTED,      /* the core is, and measuring goes on */
    CUT_SHORT,   /* by the deadline or a signal */
    EXITED
};

typedef struct runner runner;

struct runner {
    /* The owner's. */
    target *on;
    pmk_problem *problem;
    uint64_t deadline_ns;
    uint64_t most_connections; /* it fails once the target has needed more */
    void (*show_progress)(void *owner);
    void *owner;
    uint64_t progress_due;

    call_history history;
    bool paused;          /* the last halt was for `pause_ns` or a suspension */
    bool refused;         /* the last failure came before the core ran */
    uint64_t suspensions; /* by Ctrl-Z, during each of which the core ran with no breakpoints */
};

/* Runs the halted core to its next halt: at one of the points, after a step, or at `pause_ns`. */
enum outcome runner_advance(runner *self, const breakpoint *points, size_t point_count,
                            enum run_mode mode, uint64_t pause_ns);

/* For an operation that has failed with self->problem. */
static inline enum outcome runner_failure(const runner *self)
{
    return target_core(self->on).exited ? EXITED : FAILED;
}

/* Goes up whenever the core may have run unwatched. */
static inline uint64_t runner_gaps(const runner *self)
{
    return target_core(self->on).connections + self->suspensions;
}

#endif
