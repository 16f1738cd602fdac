/* Records pooled by what they measured and where. Zeroed, a pool is empty. */
#ifndef PMK_RESULTS_POOL_H
#define PMK_RESULTS_POOL_H

#include "results/merge.h"
#include "results/pool_state.h"

/* These bound the memory that a report takes. */
enum {
    MOST_POOLED_NAMES = 100000,
    MOST_POOLED_FIGURES = 400000 /* counts and metrics, over all names */
};

/* Adds the record's samples to those of its name. A cumulative record replaces them instead, unless
 * its counts have begun again. It takes what it needs out of the record. */
int pool_add(pool *to, record *added, pmk_problem *problem);
void pool_add_damage(pool *to, const damage *found);

/* A trace's row holds some of the passes that the firmware's own record has all of. So the row is
 * not added if the pool has that record. */
bool pool_outranks_row(pool *self, const record *row);

/* Completes the records, after the last has been added. Metrics must be computed afterwards.
 * `other` is a pool that should have the same names, or null. */
void pool_finish(pool *self, const pool *other);
void pool_free(pool *gone);

/* Where a finished pool's input is damaged so that it could hide some of this record, as
 * "uart.log:7"; or null. The record may be another pool's, if this one `lacks` its name. */
const char *pool_hidden_by(const pool *self, const record *of, bool lacks);

#endif
