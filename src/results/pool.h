/* Records pooled by what they measured and where. Zeroed, a pool is empty. */
#ifndef PMK_RESULTS_POOL_H
#define PMK_RESULTS_POOL_H

#include "results/record.h"
#include "util/buffer.h"
#include "util/names_index.h"

typedef struct pool {
    record *records; /* in the order of their first appearance */
    size_t count;
    names_index index;
    buffer key;
} pool;

/* Adds the record's samples to those of its name, or replaces them if it is cumulative. It takes
 * what it needs out of the record. Metrics must be computed afterwards. */
int pool_add(pool *to, record *added, pmk_problem *problem);
void pool_free(pool *gone);

/* Replaces `key` by the record's scope, name and cpu; `with_origin` adds its chip and build. */
const char *record_key(const record *of, bool with_origin, buffer *key);

/* The first count of `in` that measures the same as `like` and is not yet `taken`, which it then
 * becomes; or null. The search starts at `hint`. */
count *record_match_count(const record *in, const count *like, size_t hint, bool *taken);

#endif
