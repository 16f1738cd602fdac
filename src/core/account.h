/* Accounts: what regions, tasks and interrupts have in common. */
#ifndef PMK_CORE_ACCOUNT_H
#define PMK_CORE_ACCOUNT_H

#include "core/set.h"

/* One event's figures in one account. */
typedef struct pmk_tally {
    uint64_t sum; /* for a region, with the overhead of each pass still in it */
    /* A pass whose gross count minus `low` is below `span` changes nothing but the sum. */
    pmk_word low, span;
    int8_t doubt;
    bool spoiled;    /* the open pass lost its counter */
    uint64_t origin; /* where the open pass began, once anchored; after it, its value */
    uint64_t hidden; /* the cost of the regions inside the open pass; a task's sum before resets */
    uint64_t min, max;
    uint64_t dropped;
} pmk_tally;

enum pmk_account_kind {
    PMK_ACCOUNT_REGION,
    PMK_ACCOUNT_TASK,
    PMK_ACCOUNT_INTERRUPT
};

/* Why a pass cannot end by the short path. */
enum {
    PMK_PASS_ANCHORED = 1, /* a fold came during it, so `origin` replaces `start` */
    PMK_PASS_ENCLOSES = 2,
    PMK_PASS_ALWAYS = 4 /* the region is watched, or its set careful */
};

typedef struct pmk_watcher pmk_watcher;

/* The set's first account has no name: it stands for the tasks that have none. */
struct pmk_region {
    pmk_set *set;
    pmk_word *start;    /* the snapshot that began the open pass */
    pmk_region *parent; /* the enclosing region, or the account that an interrupt preempted */
    uint8_t open;       /* for an interrupt, how many times over */
    uint8_t detours;    /* PMK_PASS_* */
    uint8_t kind;
    bool own_work;
    volatile bool strayed; /* set by another core, which may touch nothing else */
    uint64_t passes;
    uint64_t misused;
    const char *name;
    pmk_region *next;
    pmk_region *innermost; /* a task's or interrupt's open regions, while it is not running */
    pmk_watcher *watcher;
    pmk_tally tallies[];
};

/* The part of a watch that the end of a pass calls. */
struct pmk_watcher {
    /* Each tally's `origin` holds the pass's value. Returns whether it is an overrun. */
    bool (*record)(pmk_region *region);
    void (*reset)(pmk_region *region);
    pmk_watch_options options;
};

/* Finds the account of that kind and name, or appends it to the set's list. */
int pmk_account_add(pmk_region **account, pmk_set *set, const char *name, unsigned kind);

/* An account in the set's memory but not on its list, or null. */
pmk_region *pmk_account_make(pmk_set *set, unsigned kind);

void pmk_account_clear(pmk_region *account);

/* Adds a sample to the lowest and highest; the caller adds it to the sum. */
void pmk_tally_spread(pmk_tally *tally, uint64_t value);

/* The running count that a region's passes are differences of, as of the last fold. */
static inline uint64_t pmk_account_position(const pmk_region *region, size_t event)
{
    const pmk_set *set = region->set;
    const pmk_tally *own = &set->charged->tallies[event];
    return region->own_work ? own->hidden + own->sum : set->slots[event].total;
}

/* The events between two snapshots of a counter that went less than once round. */
uint64_t pmk_events_between(const pmk_slot *slot, pmk_word from, pmk_word to);

/* Drops a region's open pass, wherever it is nested, and counts that as misuse. */
void pmk_region_abandon(pmk_region *region);

/* One event's result as of the last fold. Call with interrupts masked. */
void pmk_account_count(pmk_region *account, size_t event, pmk_count *count);
int pmk_account_read(pmk_region *account, pmk_count *counts, size_t count);

#endif
