/* What a count comes to over the CPU time that was counted beside it. */
#ifndef PMK_RESULTS_RATES_H
#define PMK_RESULTS_RATES_H

#include "results/record.h"

enum rate_kind {
    RATE_NONE,
    RATE_CPUS,      /* of a clock: how many CPUs were in use, on average */
    RATE_GIGAHERTZ, /* of cycles */
    RATE_PER_SECOND /* of CPU time */
};

/* Whether it has a value and is that event, in whichever modes. */
bool count_is_event(const count *of, const char *name);

/* The same for task-clock and cpu-clock. */
bool count_is_clock(const count *of);

/* There is none without a clock in the record, or for a count that is in doubt. */
enum rate_kind count_rate(const record *in, const count *of, double *rate);

#endif
