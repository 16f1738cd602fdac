/* A trace as it was taken: a set's events and accounts, and its entries in order. Everything that
 * is shown follows from these, whether they came from a probe, a log or saved records. */
#ifndef PMK_TRACE_TRACE_H
#define PMK_TRACE_TRACE_H

#include "core/account.h"
#include "results/warnings.h"

enum {
    MOST_TRACE_EVENTS = 32,
    MOST_TRACE_ACCOUNTS = 1024,
    MOST_TRACE_ENTRIES = 4000000,
    MOST_TRACE_COUNTS = 16000000, /* entries times events */
    LONGEST_TRACE_NAME = 1024     /* bytes; the rest is cut off */
};

/* Of one event in a whole trace. Up to here, a browser's numbers are exact. */
#define HIGHEST_TRACE_COUNT (UINT64_C(1) << 53)

/* How the note begins that tells of damage before the first entry or after the last. */
#define NOTE_OF_LOST_LINES "the log lacks lines"

typedef struct traced_event {
    char *name;
    int status;
    char *reason;      /* why it is suspect or unavailable, or some of its steps are; or null */
    uint64_t overhead; /* of an empty pass */
    bool is_cycles;    /* the core's, in every mode */
} traced_event;

typedef struct traced_account {
    char *name;
    enum pmk_account_kind kind;
    uint64_t budget; /* 0 for none */
    size_t watched;  /* the event that the budget is for */
    bool own_work;   /* other tasks and interrupts do not count towards its passes */
} traced_account;

/* The comments say what an entry's subject is. */
enum entry_kind {
    ENTRY_END,     /* the region */
    ENTRY_OVERRUN, /* the region, whose pass ends here above its budget */
    ENTRY_BEGIN,   /* the region */
    ENTRY_DROP,    /* the region, whose open pass does not count */
    ENTRY_RUNNING, /* the task or interrupt that runs; the first entry, and that after a gap */
    ENTRY_SWITCH,  /* the task that takes over */
    ENTRY_ENTER,   /* the interrupt that starts a run */
    ENTRY_EXIT,    /* the account that goes on, now that the running interrupt is done */
    /* From here on they have no counts. */
    ENTRY_DOUBT, /* a bit for each event whose next step is suspect */
    /* The rest are gaps, by their cause: how many entries were lost, or 0 if that is not known.
     * What a frozen ring missed is never known, so there it is those that were lost besides. */
    ENTRY_LOST,
    ENTRY_FROZEN,
    ENTRY_DAMAGED,
    ENTRY_RESTART,
    ENTRY_KINDS
};

typedef struct traced_entry {
    uint64_t subject;
    enum entry_kind kind;
    uint32_t pass; /* of an end: its place in `passes` */
} traced_entry;

/* Zeroed, it is empty. It owns its strings. All events come before the first entry. */
typedef struct trace {
    char *name, *chip, *build;
    char *ending; /* why it stops where it does, as the rest of a sentence; or null */
    uint64_t clock_hz;
    uint64_t start; /* cycles from the opening of the set, if earlier entries are gone; or 0 */
    bool emulated;
    warnings notes;
    traced_event *events;
    traced_account *accounts;
    traced_entry *entries;
    uint64_t *positions; /* for each entry, each event's count since the first */
    uint64_t *passes;    /* for each end, each event's count as the region's account got it */
    size_t event_count, account_count, entry_count, pass_count;
} trace;

/* These copy the strings. They return false, and add nothing, past the limits. */
bool trace_add_event(trace *to, traced_event added);
bool trace_add_account(trace *to, traced_account added);

/* Whether it can come next, and has a subject of the kind that it needs. */
bool trace_entry_is_valid(const trace *of, traced_entry entry);

/* `steps` are the counts since the entry before, or null for none; after a gap, they are its
 * length if that is known. `pass` is for an end. Returns false past the limits. */
bool trace_add_entry(trace *to, traced_entry added, const uint64_t *steps, const uint64_t *pass);

static inline bool entry_is_end(enum entry_kind kind)
{
    return kind <= ENTRY_OVERRUN;
}

static inline bool entry_has_counts(enum entry_kind kind)
{
    return kind < ENTRY_DOUBT;
}

static inline bool entry_is_gap(enum entry_kind kind)
{
    return kind >= ENTRY_LOST;
}

static inline const uint64_t *trace_pass(const trace *of, size_t entry)
{
    return &of->passes[of->entries[entry].pass * of->event_count];
}

static inline const uint64_t *trace_position(const trace *of, size_t entry)
{
    return &of->positions[entry * of->event_count];
}

static inline bool trace_counts(const trace *of, size_t event)
{
    return of->events[event].status != PMK_UNAVAILABLE;
}

/* Whether the event's count is suspect in something that has these `doubts`. */
static inline bool trace_doubts(const trace *of, uint32_t doubts, size_t event)
{
    return of->events[event].status == PMK_SUSPECT || (doubts >> event & 1) != 0;
}

/* As in records. */
const char *entry_kind_name(enum entry_kind kind);
const char *account_kind_name(enum pmk_account_kind kind);

/* The check value of all its numbers and names. */
uint32_t trace_check_value(const trace *of);

void trace_free(trace *gone);

#endif
