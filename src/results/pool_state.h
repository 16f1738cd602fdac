/* What a pool holds. Its functions are in pool.h. */
#ifndef PMK_RESULTS_POOL_STATE_H
#define PMK_RESULTS_POOL_STATE_H

#include "results/damage.h"

/* The pool's record of a name holds its present boot, or run of a series. This holds the rest. */
typedef struct history {
    record *earlier; /* the boots or runs that have ended, pooled; or null */
    uint64_t added, restarts;
    uint64_t boot;           /* its present one, as its set's total counts them */
    uint32_t first_sequence; /* of the report that it first came in */
    uint32_t ended_sequence; /* of the last report of the boot before */
    uint64_t ended_line;     /* where its record in that report is */
    const char *ended_file;
    uint64_t missed_line; /* of a boot's last report from before it first came; or 0 */
    /* Of a total: the report that claims the most records, and the accounts that the pool has. */
    uint64_t most_records, longest_line, accounts;
    const char *longest_file;
    damage_mark mark;
} history;

typedef struct pool {
    /* Set before adding. A run of a series then becomes one sample, the sum of its intervals; and
     * a total or a task, which has one figure for each boot, keeps that of the longest. */
    bool for_comparing;
    record *records; /* in the order of their first appearance */
    size_t count, figures;
    history *histories; /* one for each record */
    names_index index;
    buffer key;
    damage_log damage;
    size_t damage_read; /* how much of it there was after the last that the reader found */
    warnings warnings;
    uint64_t restart_report; /* in which a restart was last said, plus one */
    bool passed_over_ring;   /* the input had records of a firmware's ring */
} pool;

#endif
