/* The regions, tasks and interrupts that a ring's entries refer to. */
#ifndef PMK_RING_ACCOUNTS_H
#define PMK_RING_ACCOUNTS_H

#include "ring/ring.h"
#include "util/names_index.h"

enum trace_account_kind {
    TRACE_REGION,
    TRACE_TASK, /* also "(other)", which runs where there are no tasks */
    TRACE_INTERRUPT
};

typedef struct trace_account {
    char *name; /* the firmware's bytes, which need not be UTF-8 */
    enum trace_account_kind kind;
    bool own_work; /* a region whose passes leave out other tasks and interrupts */
    bool is_watched;
    size_t watched_event;
    uint64_t budget; /* or 0 */
} trace_account;

#define NO_ACCOUNT SIZE_MAX

/* Zeroed, it is empty. An account keeps its index for good. */
typedef struct ring_accounts {
    trace_account *items;
    size_t count;
    names_index keys;
    struct account_place *places; /* by the number in a tag */
} ring_accounts;

/* Reads the firmware's list again if one of the run's tags names an account for the first time.
 * Returns 0 or -1. */
int ring_accounts_update(ring_accounts *self, const ring_view *ring, const ring_run *run,
                         pmk_problem *problem);

/* The account in the low half of `tag`, or NO_ACCOUNT. */
size_t ring_accounts_find(const ring_accounts *self, uint32_t tag);

void ring_accounts_free(ring_accounts *gone);

#endif
