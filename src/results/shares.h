/* A region's, task's or interrupt's share of the whole: of its set's total in the same report. */
#ifndef PMK_RESULTS_SHARES_H
#define PMK_RESULTS_SHARES_H

#include "results/record.h"
#include "util/names_index.h"

bool record_is_total(const record *of);
bool record_has_share(const record *of);

/* Replaces `key` by the record_key() that the account's total has. */
const char *total_key(const record *account, buffer *key);

/* Tells each of the account's counts that does not know it yet what it is a share of. */
void record_take_wholes(record *account, const record *total);

/* From 0 to 1, or NAN if it is not known; and the worse of the count's and the total's status. */
double count_share(const count *of);
int count_share_status(const count *of);

/* The latest total of each set in a stream of records, which comes before the set's accounts.
 * Zeroed or freed, it has seen none. */
typedef struct latest_totals {
    names_index index;
    record *totals;
    buffer key;
} latest_totals;

/* Remembers a total, or gives an account its wholes. */
void shares_follow(latest_totals *seen, record *next);
void latest_totals_free(latest_totals *gone);

#endif
