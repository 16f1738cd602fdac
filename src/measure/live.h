/* The records that running firmware publishes with PMK_LIVE(), read over any target's memory. */
#ifndef PMK_MEASURE_LIVE_H
#define PMK_MEASURE_LIVE_H

#include "results/record.h"
#include "targets/target.h"

typedef struct live live;

/* Looks in --elf for live areas, and reaches no target. *found is null, with a result of 0, if
 * there is no --elf or the firmware does not use PMK_LIVE(). */
int live_open(live **found, const target_options *options, pmk_problem *problem);

/* Asks the firmware for its records, unless an earlier request is still open, and waits up to
 * `wait_ns`. The target is left running. Returns 1 with new records, 0 if they have not come yet
 * (`problem` then says what is awaited, and what to check if it never comes), or -1. It may be
 * called again after any of these. */
int live_poll(live *self, target *on, uint64_t wait_ns, pmk_problem *problem);

/* The latest records, which are cumulative. They last until live_poll() next returns 1. */
record *live_records(const live *self, size_t *total);

/* How often the firmware was seen to start again. */
unsigned live_restarts(const live *self);

/* Takes null. */
void live_close(live *self);

#endif
