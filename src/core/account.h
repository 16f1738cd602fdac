/* Accounts: what regions, tasks and interrupts have in common.
 *
 * Edges and hooks keep raw differences of the lanes. The library's own cost is taken out, and the
 * status worked out, when an account is read. */
#ifndef PMK_CORE_ACCOUNT_H
#define PMK_CORE_ACCOUNT_H

#include "core/set.h"

typedef struct pmk_sums {
    uint64_t sum;
#if PMK_STEP_IS_NARROW
    uint32_t low_top; /* the upper half of a region's `low`, beside it for a paired load */
#endif
    pmk_step low, high; /* of the samples; with none, `low` is above `high` */
#if PMK_STEP_IS_NARROW
    uint32_t high_top;
#endif
} pmk_sums;

/* One lane's part of an account. */
typedef struct pmk_tally {
    pmk_sums live;
    /* For a region, the lane's base in the region's epoch. For a task or interrupt, the sum when
     * its present run began. */
    uint64_t origin;
    union {
        uint64_t hidden; /* a region's: the library's own cost within the open pass */
        uint64_t frozen; /* a task's or interrupt's: its sum at the moment of a report */
    } of;
#if !PMK_LEAN
    uint32_t dropped;
    int8_t doubt;
#endif
} pmk_tally;

static inline void pmk_forget_lowest(pmk_tally *tally)
{
    tally->live.low = PMK_HIGHEST_STEP;
#if PMK_STEP_IS_NARROW
    tally->live.low_top = UINT32_MAX;
#endif
}

enum pmk_account_kind {
    PMK_ACCOUNT_REGION,
    PMK_ACCOUNT_TASK,
    PMK_ACCOUNT_INTERRUPT
};

/* A region's `state`. */
enum {
    PMK_REGION_WATCHED = 1,
    PMK_REGION_WIDE = 2,  /* its passes are recorded in full, as one has outgrown a pmk_step */
    PMK_REGION_RETRY = 4, /* from here up: how many readings its begin has had to repeat */
    PMK_REGION_LASTING = PMK_REGION_RETRY - 1
};

typedef struct pmk_watcher pmk_watcher;

#if PMK_BOUND && !PMK_LEAN && PMK_BOUND_LANES == 4
#define PMK_HAS_UPPER_TALLIES 1
#else
#define PMK_HAS_UPPER_TALLIES 0
#endif

/* In front of a region lies the reading that began its open pass, and in front of a task or
 * interrupt its name. */
struct pmk_region {
    pmk_set *set;
    /* What was innermost when the open pass began, and null between passes; or the account that an
     * interrupt preempted. */
    pmk_region *parent;
    union {
        uint32_t epoch;          /* a region's: the set's, when its origins were taken */
        uint32_t frozen_samples; /* a task's or interrupt's; the low half */
    } at;
    /* Nonzero if the open pass is more than one step of the lanes, or must be recorded in full. */
    uint8_t detour;
    uint8_t state; /* PMK_REGION_*, or how many times over an interrupt is entered */
    uint8_t kind;
    int8_t doubt;
#if !PMK_LEAN
    bool own_work;
    volatile bool strayed; /* set by another core, which may touch nothing else */
#endif
    uint32_t misused;
    const char *name;
    pmk_region *next;
    union {
        pmk_region *innermost; /* a task's or interrupt's, while it is not running */
        pmk_watcher *watcher;
    } has;
#if PMK_HAS_UPPER_TALLIES
    pmk_tally *upper; /* see pmk_bound_tally() */
#endif
    uint64_t passes; /* a task has one, and an interrupt's runs count as they begin */
    pmk_tally tallies[];
};

/* The part of a watch that the engine calls. */
struct pmk_watcher {
    /* Finds the pass's counts in the tallies' `hidden`, and zeroes those. Returns 1, or 0 if it
     * has also left the region and unmasked interrupts, as it does to call back. */
    int (*record)(pmk_region *region, uintptr_t lock);
    /* A reset calls this first with interrupts as they are, and then `masked`. */
    void (*reset)(pmk_region *region, bool masked);
    /* For reports. Call the first with interrupts masked, and step through an event's figures with
     * the second: see watch.h. */
    void (*capture)(const pmk_region *region, size_t lane);
    unsigned (*next_figure)(const pmk_region *region, size_t event, unsigned *position,
                            uint64_t *value);
    const char *lead_ins; /* for each figure, what precedes it in a record: see pmk_nth_string() */
};

#define PMK_ACCOUNT_SIZE(lanes) (sizeof(pmk_region) + (lanes) * sizeof(pmk_tally))

/* The room in front of a region, and a lane's part of that. */
#if PMK_BOUND && !PMK_LEAN
#define PMK_START_SIZE(lanes) ((((lanes) + PMK_BOUND_LANES / 2) * sizeof(pmk_step) + 7) / 8 * 8)
#else
#define PMK_START_SIZE(lanes) (((lanes) * sizeof(pmk_step) + 7) / 8 * 8)
#endif
#define PMK_START(region, lane) (((pmk_step *)(void *)(region))[-1 - (ptrdiff_t)(lane)])
#define PMK_REGION_SIZE(lanes) (PMK_START_SIZE(lanes) + PMK_ACCOUNT_SIZE(lanes))

static inline bool pmk_is_region(const pmk_region *account)
{
    return account->kind == PMK_ACCOUNT_REGION;
}

static inline bool pmk_is_watched(const pmk_region *account)
{
    return account != NULL && pmk_is_region(account) && account->has.watcher != NULL;
}

/* Whether reports show it: the account of the other tasks comes with the first of any. */
static inline bool pmk_is_reported(const pmk_region *account)
{
    return account->next != NULL || account->set->has_tasks;
}

/* The bytes in front of an account, which are a multiple of 8, plus its kind. */
typedef size_t pmk_shape;

/* Makes an account that is on no list, in zeroed memory. */
pmk_region *pmk_account_start(void *memory, pmk_set *set, pmk_shape shape);

/* Sets up the set's first account, and charges it from the last reading on. */
void pmk_accounts_start(pmk_set *set);

/* Finds the account of that kind and name, or adds it. Returns 0 or a code. */
int pmk_account_add(pmk_region **account, pmk_set *set, const char *name, pmk_shape shape);

/* Forgets what has been counted. Call with interrupts masked. */
void pmk_account_clear(pmk_region *account);

/* Measures what edges cost, with two regions that it makes in `memory`: twice PMK_REGION_SIZE()
 * zeroed bytes, which are free again afterwards. Returns whether the passes could be made. */
bool pmk_calibrate(pmk_set *set, void *memory);

/* Optional in a read: changes a lane's raw figures. */
typedef void (*pmk_view)(const pmk_region *account, size_t lane, pmk_count *count,
                         int total_reason);

/* Gives the set's totals in place of its PMK_OTHER(). */
void pmk_view_total(const pmk_region *other, size_t lane, pmk_count *count, int total_reason);

/* One event's result as of the last reading. */
void pmk_event_count(pmk_region *account, size_t event, pmk_view view, pmk_count *count);

/* Drops a region's open pass, wherever it is nested, and counts that as misuse. */
void pmk_region_abandon(pmk_region *region);

/* The last steps of pmk_end(), for a pass that has been recorded. Unmasks interrupts. */
void pmk_region_leave(pmk_region *region, uintptr_t lock);

#endif
