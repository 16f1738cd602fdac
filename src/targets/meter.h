/* A meter: running counters, whatever is behind them. stat and top work with meters alone. */
#ifndef PMK_TARGETS_METER_H
#define PMK_TARGETS_METER_H

#include "results/record.h"
#include "targets/target.h"

typedef struct meter meter;

/* Functions return 0 or -1. */
struct meter {
    /* Appends one count per event, each one sample: what happened since the last take, or since
     * the meter was opened. After a failure nothing was appended, and the next good take covers
     * the missed time too. */
    int (*take)(meter *self, record *into, pmk_problem *problem);
    /* Must be called at least every `tend_ns` between takes, or a wrap may be missed. Null if no
     * counter can wrap. */
    int (*tend)(meter *self, pmk_problem *problem);
    uint64_t tend_ns;
    /* Restores what it changed, and frees the meter. */
    int (*close)(meter *self, pmk_problem *problem);
};

/* Counts a list of events on a target's units, and leaves the target running. */
meter *register_meter_open(target *on, const char *events, pmk_problem *problem);

/* Fills in what a record says of where it was measured. */
void describe_target(const target *on, record *into);

#endif
