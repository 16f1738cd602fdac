/* Records that a pool's input lacks, though it holds no damaged one. A reset or a cut at the end of
 * a line leaves none, but the numbers of reports and the times of intervals show the loss. */
#ifndef PMK_RESULTS_LOSSES_H
#define PMK_RESULTS_LOSSES_H

#include "results/pool_state.h"

/* Each adds what it finds to the pool's damage. `index` is the number of a record in the pool. */
void losses_check_new_name(pool *self, size_t index);
void losses_check_boot(pool *self, size_t index, const record *next); /* which begins another */
void losses_check_series(pool *self, const record *run, const record *next);
void losses_check_end(pool *self);

/* For each record, with the history of its name, before losses_check_end(). */
void losses_note_length(history *past, const record *total);

#endif
