/* Making one record of two that measured the same thing. */
#ifndef PMK_RESULTS_MERGE_H
#define PMK_RESULTS_MERGE_H

#include "results/record.h"

/* Both take what they need out of `from`. Metrics must be computed afterwards. */
void record_add_samples(record *into, record *from);
void record_replace_counts(record *into, record *from); /* those of other events stay */

/* Runs with different events can be of different lengths, so this gives each count its own time. */
void record_time_counts(record *of);

/* The first count of `in` that measures the same as `like` and is not yet `taken`, which it then
 * becomes; or null. The search starts at `hint`. `taken` may be null. */
count *record_match_count(const record *in, const count *like, size_t hint, bool *taken);

#endif
