/* A set: events on counters, possibly across several units. */
#ifndef PMK_CORE_SET_H
#define PMK_CORE_SET_H

#include "core/context.h"

/* How regions and tasks follow the totals, without every image having to link them. */
typedef struct pmk_observer {
    void (*before_fold)(pmk_set *set);
    void (*progress)(const pmk_slot *slot, uint64_t events, int doubt);
    void (*reset)(pmk_set *set);
} pmk_observer;

/* In pmk_set.counters, besides counter numbers. */
enum {
    PMK_DEAD_COUNTER = PMK_MAX_COUNTERS,
    PMK_END_OF_COUNTERS = 0xFF
};

struct pmk_set {
    /* Where in a snapshot each counter's value goes. For a counter
     * that is not in use, that is a spare word after the last slot's. */
    uint8_t cells[PMK_MAX_COUNTERS];
    pmk_slot *slots;
    size_t count;

    /* What the short paths use: see snapshot.c. */
    pmk_snapshot snapshot;
    pmk_word *now;          /* room for one snapshot */
    uint8_t *counters;      /* each slot's counter, then PMK_END_OF_COUNTERS */
    uint32_t flag_mask;     /* the counters whose overflow flags a snapshot must look at */
    bool careful;           /* a snapshot alone cannot rule out a wrap: fold at every edge */
    bool gated;             /* careful, closed, suspended or tied to a core: no short path */
    size_t peekable;        /* how many leading slots are known to be ok, until the next fold */
    uint32_t counter_limit; /* above the highest counter in use, counter 31 aside */
    pmk_region *innermost;  /* the open region that must end first */

    bool running;
    bool calibrated;
    int8_t failure;
    pmk_context *context;
    pmk_set *next;
    const pmk_slot *culprit; /* the event that `failure` is about, or null */
    const pmk_observer *observer;
    pmk_region *accounts; /* every region, task and interrupt */
    pmk_region *charged;  /* the task or interrupt that is running */
    pmk_snapshot route_snapshot;
#if PMK_HOSTED
    /* Optional, from choose_snapshot(): all of pmk_peek() for the first slot, while peekable. */
    int (*peek_first)(pmk_set *set, uint64_t *value);
#endif
    pmk_snapshot distance_snapshot; /* from pmk_longest_gap() */
    pmk_arena spare;
    uint64_t folded_at; /* in clock ticks */
};

/* Opening takes three steps: make, append each event with its unit and request (or the reason it
 * is dead), and start. A failure in any of them stays in set->failure. */
int pmk_set_make(pmk_set **set, pmk_context *context, uint64_t *memory, size_t bytes);
pmk_slot *pmk_set_append(pmk_set *set);
int pmk_set_start(pmk_set *set);

/* The first half of pmk_set_start(), which writes no register: probes, plans and places. */
int pmk_set_plan(pmk_set *set);

/* Records the first failure and returns it. */
int pmk_set_fail(pmk_set *set, const pmk_slot *culprit, int error);

/* Gives or takes the hardware without touching totals or claims. Call with interrupts masked. */
int pmk_set_program(pmk_set *set);
int pmk_set_unprogram(pmk_set *set);

/* Fills in a request for portable event `index`, or returns NO_EVENT. */
int pmk_request_portable(const pmk_unit_type *type, unsigned index, pmk_request *request);

/* Ties a request to one counter, if its event can run there. */
static inline int pmk_request_pin(pmk_request *request, uint64_t counter)
{
    if (counter >= PMK_MAX_COUNTERS ||
        (request->counters != 0 && (request->counters & PMK_BIT(counter)) == 0))
        return PMK_WHY(RANGE);
    request->counters = PMK_BIT(counter);
    request->pinned = true;
    return 0;
}

/* Assigns counters to the unit's live slots, avoiding `taken`. Returns the slot that could not be
 * placed, or null. An assignment is found whenever one exists. */
pmk_slot *pmk_place(pmk_set *set, const pmk_unit *unit, uint32_t taken);

/* Reads the hardware and brings the totals up to date. Call with interrupts masked. Returns a
 * negative code if some unit gave no answer; its slots are then stale. */
int pmk_fold(pmk_set *set);

/* Chooses the snapshot and the short paths, after the counters or the promised gap changed. */
void pmk_set_tune(pmk_set *set);

/* Whether this is another core than the context's own, whose registers are then out of reach. */
static inline bool pmk_is_foreign_core(const pmk_context *context)
{
    return context->config.cpu != NULL && context->config.cpu(context->config.user) != context->cpu;
}

/* Makes the last fold the zero of the totals, and forgets their doubts. */
void pmk_set_rebase(pmk_set *set);

/* The slot's total and status as of the last fold. */
void pmk_slot_count(const pmk_slot *slot, pmk_count *count);

/* 0, or the code that a public call on this set must return. */
int pmk_set_check(const pmk_set *set);

static inline bool pmk_slot_is_on(const pmk_slot *slot, const pmk_unit *unit)
{
    return slot->unit == unit && slot->dead == 0;
}

static inline uint32_t pmk_slot_counters(const pmk_slot *slot)
{
    return PMK_BIT(slot->counter) | PMK_BIT(slot->counter_high);
}

/* The clock ticks within which no counter of the set can wrap unseen; UINT64_MAX if none can. */
uint64_t pmk_safe_ticks(const pmk_set *set);

#define PMK_EACH_SLOT(slot, set)                                                                   \
    for (pmk_slot * (slot) = (set)->slots, *slots_end = (slot) + (set)->count;                     \
         (slot) != slots_end; (slot)++)

#endif
