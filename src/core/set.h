/* A set: events on counters, possibly across several units. */
#ifndef PMK_CORE_SET_H
#define PMK_CORE_SET_H

#include "core/context.h"
#include "core/lane.h"
#include "core/tracer.h"

/* In pmk_set.counters, besides counter numbers. */
enum {
    PMK_DEAD_COUNTER = PMK_MAX_COUNTERS,
    PMK_END_OF_COUNTERS = 0xFF
};

/* All that the lean build keeps of an event. */
typedef struct pmk_lean_event {
    uint16_t code; /* a portable event's index, or else a raw code */
    int8_t dead;
    uint8_t lane : 7, is_portable : 1;
} pmk_lean_event;

/* What is used most comes first, as that makes for shorter instructions. */
struct pmk_set {
    /* ---- The accounting engine's ---- */

#if PMK_LEAN
    pmk_step last[PMK_BOUND_LANES]; /* this and the other rows are described below */
#endif
    bool running;
    bool paused; /* or reset during a run, so that the accounts hold more than the totals */
    bool has_tasks;
    bool tainted; /* since the latest reset began */
    int8_t failure;
#if PMK_LEAN
    int8_t taint; /* a reason that holds for every count, until a reset */
    uint8_t count;
    uint8_t ticking; /* bit n: lane n counts an event that occurs all the time */
#else
    bool gated; /* edges and hooks have more to do than the shortest reading: see pmk_pass_gate() */
    bool changing; /* being programmed or restored, so that there is nothing to count */
    bool calibrated;
    bool bindable;      /* its lanes are laid out for the bound reading */
    bool is_bound;      /* and edges and hooks use that */
    bool careful;       /* no reading is usual: the drivers are asked at every edge */
    bool needs_drivers; /* though bound, to deal with a flag */
    bool clocked;       /* only the time between two readings rules out a lap */
    bool missed;        /* the latest fold failed */
    uint8_t folds;      /* how many are under way, if there is a clock */
    bool is_slower;     /* which shows that the core has run below config.cycles_hz, or slept */
    uint8_t safe_bits;  /* no counter laps in 2^safe_bits ticks of the clock */
    int8_t cycle_bits;  /* a tick of the clock is at most 2^cycle_bits cycles */
#endif
    uint32_t epoch; /* rises when a lane's base changes or a doubt arises */
    /* The open region that must end first, or with none the account that is charged. */
    pmk_region *innermost;
#if PMK_BOUND
    /* Of a usual step in the first lane, as in pmk_lane. It is loaded with either neighbour. */
    uint32_t limit;
#if PMK_LEAN
    pmk_step least[PMK_BOUND_LANES];
#endif
    pmk_bound bound;
#endif
#if !PMK_HOSTED && !PMK_LEAN
    void *tracer;
#endif
    pmk_region *charged;     /* the task or interrupt that is running */
    pmk_region *accounts;    /* every region, task and interrupt */
    const pmk_count *reader; /* see figures.h */
    pmk_arena spare;
#if PMK_LEAN
    pmk_step since[PMK_BOUND_LANES], nesting[PMK_BOUND_LANES], now[PMK_BOUND_LANES];
    pmk_lean_event events[PMUKIT_LEAN];
    pmk_lane lanes[PMK_BOUND_LANES];
    /* A lean set ends here. Its first account follows, and then PMK_CAPTURED(). */
#else
    /* Rows, with a word for each lane. */
    pmk_step *last;    /* the latest reading */
    pmk_step *least;   /* 1 while the counter must move between any two readings, or else 0 */
    pmk_step *since;   /* the reading up to which the running task or interrupt has been charged */
    pmk_step *nesting; /* what a pass adds to an enclosing one, beyond what is measured each time */
    pmk_step *now;     /* an unusual reading, for pmk_settle() */
    pmk_lane *lanes;
    pmk_word alarm; /* what the snapshot of that reading returned */
    size_t count, lane_count;
    pmk_region *other; /* the account of tasks that have none; the last in the list */
    pmk_count *captured;
    uint32_t sequence; /* how often records were written since opening or the latest reset */
#endif

    /* ---- Slots on units ---- */

    pmk_slot *slots;
    pmk_context *context;
    pmk_set *next;
    const pmk_slot *culprit; /* the event that `failure` is about, or null */
    /* A lane's base without what other accounts were charged; there once a region needs it. */
    uint64_t (*own_base)(const pmk_set *set, size_t lane);

    /* How the set is read: see snapshot.c. */
    pmk_snapshot snapshot;
    uint32_t bound_counters; /* those of its live slots */
    size_t peekable;         /* how many leading slots are known to be ok, until the next fold */
    uint32_t flag_mask;      /* the counters whose overflow flags a snapshot must look at */
    uint64_t gap;            /* the promise, in cycles */
    /* In clock ticks. The first is no later than the last reading; for the rest, see clock.c. */
    uint64_t folded_at, read_at, checked_at, opened_at;
#if PMK_HOSTED
    /* Optional, from choose_snapshot(): all of pmk_peek() for the first slot, while peekable. */
    int (*peek_first)(pmk_set *set, uint64_t *value);
#endif
    uint8_t *counters;      /* each slot's counter, then PMK_END_OF_COUNTERS */
    uint32_t counter_limit; /* above the highest counter in use, counter 31 aside */
    /* Where in a snapshot each counter's value goes. For a counter
     * that is not in use, that is a spare word after the last lane's. */
    uint8_t cells[PMK_MAX_COUNTERS];
};

#if PMK_LEAN
#define PMK_LEAN_SET_SIZE offsetof(pmk_set, slots)
static inline pmk_region *pmk_other_of(const pmk_set *set)
{
    return (pmk_region *)((uintptr_t)set + PMK_LEAN_SET_SIZE);
}
#define PMK_EVENTS(set) ((size_t)(PMUKIT_LEAN == 1 ? 1 : (set)->count))
#define PMK_LANES(set) ((size_t)PMK_BOUND_LANES)
#define PMK_LANE_OF(set, event) ((size_t)(PMK_BOUND_LANES > 1 ? (set)->events[event].lane : 0))
#define PMK_DEAD(set, event) ((set)->events[event].dead)
#define PMK_OTHER(set) pmk_other_of(set)
#define PMK_CAPTURED(set) ((pmk_count *)(void *)&PMK_OTHER(set)->tallies[PMK_BOUND_LANES])
/* The first account has no runs, so it lends their fields. */
#define PMK_EDGE(set, lane) (PMK_OTHER(set)->tallies[lane].live.high_top)
#define PMK_OFFSET(set, lane) (PMK_OTHER(set)->tallies[lane].origin)
#define PMK_SEQUENCE(set) (PMK_OTHER(set)->tallies[0].live.low_top)
#define PMK_TRACER(set) (PMK_OTHER(set)->parent)
#else
#define PMK_EVENTS(set) ((set)->count)
#define PMK_LANES(set) ((set)->lane_count)
#define PMK_LANE_OF(set, event) ((size_t)(set)->slots[event].lane)
#define PMK_DEAD(set, event) ((set)->slots[event].dead)
#define PMK_OTHER(set) ((set)->other)
#define PMK_CAPTURED(set) ((set)->captured)
#define PMK_EDGE(set, lane) ((set)->lanes[lane].edge)
#define PMK_OFFSET(set, lane) ((set)->lanes[lane].offset)
#define PMK_SEQUENCE(set) ((set)->sequence)
#define PMK_TRACER(set) ((set)->tracer)
#endif

static inline uint64_t pmk_position(const pmk_set *set, size_t lane)
{
    return set->lanes[lane].base + set->last[lane];
}

/* ---- What the engine needs of either build: fold.c and lean.c ---- */

/* Moves the lanes on to the unusual reading in set->now, or to a later one, and charges the running
 * account. With `hides`, the events between those two are hidden from the innermost region. `flags`
 * is what the reading returned. Call with interrupts masked. Returns as pmk_fold() does. */
int pmk_settle(pmk_set *set, pmk_step flags, bool hides);

/* Reads the counters, checks that they are as programmed, and brings the lanes and the running
 * account up to date. Returns a negative code if some unit gave no answer; its slots are then
 * stale. */
int pmk_fold(pmk_set *set);

/* From here on, a counter that always moves and is seen not to is lost. That holds until it is. */
void pmk_expect_ticks(pmk_set *set);

/* Makes the last reading the zero of the totals, and forgets their doubts. */
void pmk_set_rebase(pmk_set *set);

/* 0, or the code that a public call on this set must return. */
#if PMK_LEAN
static inline int pmk_set_check(const pmk_set *set)
{
    return set != NULL ? set->failure : PMK_E_ARGUMENT;
}
#else
int pmk_set_check(const pmk_set *set);
#endif

/* ---- The full build ---- */

/* What a set needs that is not bound. Where the chip's own events all are, an image that opens only
 * those leaves it out. */
struct pmk_extras {
    pmk_slot *(*place)(pmk_set *set, const pmk_unit *unit, uint32_t taken);
    int (*withdraw)(pmk_set *set);
    int (*begin_unbound)(pmk_region *region);
    int (*end_unbound)(pmk_region *region, uintptr_t lock);
    int (*settle_unbound)(pmk_set *set, pmk_step flags, bool hides);
};

int pmk_begin_unbound(pmk_region *region);
int pmk_end_unbound(pmk_region *region, uintptr_t lock); /* unmasks interrupts */
int pmk_settle_unbound(pmk_set *set, pmk_step flags, bool hides);

#if PMK_BOUND_WHOLE
#define PMK_EXTRA(set, name) ((set)->context->extras->name)
void pmk_use_extras(pmk_context *context);
#else
#define PMK_EXTRA(set, name) pmk_##name
#define pmk_use_extras(context) ((void)0)
#endif

/* As pmk_set_make(), but links no extras. */
int pmk_set_make_plain(pmk_set **set, pmk_context *context, uint64_t *memory, size_t bytes);

/* Opening takes three steps: make, append each event with its unit and request (or the reason it
 * is dead), and start. A failure in any of them stays in set->failure. */
int pmk_set_make(pmk_set **set, pmk_context *context, uint64_t *memory, size_t bytes);
pmk_slot *pmk_set_append(pmk_set *set);
int pmk_set_start(pmk_set *set);

/* The first half of pmk_set_start(), which writes no register: probes, plans and places. */
int pmk_set_plan(pmk_set *set);

/* Records the first failure and returns it. */
int pmk_set_fail(pmk_set *set, const pmk_slot *culprit, int error);

/* Give or take the hardware without touching totals, between pmk_context_seize() and
 * pmk_context_release(). */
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

/* Undoes a start. */
int pmk_set_withdraw(pmk_set *set);

/* Gives the placed slots their lanes, and the set the rest of its memory. Returns 0 or a code. */
int pmk_set_lay_out(pmk_set *set);

/* Goes on from the counter in slot->raw, which has just been programmed. Call with interrupts
 * masked. */
void pmk_slot_restart(pmk_slot *slot);

/* Puts in doubt what the slot's latest step fed; after a loss, everything that it has counted. */
void pmk_slot_doubt(pmk_slot *slot, int reason);

/* Chooses how the set is read and what a usual reading is, and lets it count. Call it after the
 * counters were programmed, and again when the promise changes. */
void pmk_set_tune(pmk_set *set);

/* Tells a route's snapshot where each counter's value goes. */
void pmk_set_map_counters(pmk_set *set);

/* Before the reading of a gated set, with interrupts masked. Returns 0 if it may be taken, or the
 * code that the edge must return. */
int pmk_pass_gate(pmk_set *set);

/* Whether this is another core than the context's own, whose registers are then out of reach. */
static inline bool pmk_is_foreign_core(const pmk_context *context)
{
    return context->config.cpu != NULL && context->config.cpu(context->config.user) != context->cpu;
}

/* The slot's counter at the last reading. */
static inline pmk_raw pmk_slot_last(const pmk_slot *slot)
{
    pmk_raw last = slot->set->last[slot->lane];
    return sizeof last > sizeof(pmk_step) ? last + slot->upper : last;
}

/* The slot's total and status as of the last fold. */
void pmk_slot_count(const pmk_slot *slot, pmk_count *count);

static inline bool pmk_slot_is_on(const pmk_slot *slot, const pmk_unit *unit)
{
    return slot->unit == unit && slot->dead == 0;
}

static inline pmk_foreign *pmk_foreign_of(const pmk_slot *slot)
{
#if PMK_HOSTED
    return slot->foreign;
#else
    (void)slot;
    return NULL;
#endif
}

/* Whether the slot needs, or has, a counter of its own there. */
static inline bool pmk_slot_claims(const pmk_slot *slot, const pmk_unit *unit)
{
    return pmk_slot_is_on(slot, unit) && pmk_foreign_of(slot) == NULL;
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
