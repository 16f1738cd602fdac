/* A meter: running counters, whatever is behind them. Each target says how it makes one. */
#ifndef PMK_TARGETS_METER_H
#define PMK_TARGETS_METER_H

#include "events/list.h"
#include "os/child.h"
#include "results/record.h"
#include "targets/target.h"

typedef struct meter meter;

/* Functions return 0 or -1. */
struct meter {
    /* Appends one count per event: what happened since the last read, or since `started_ns`. After
     * a failure nothing was appended, and the next good read covers the missed time too. */
    int (*read)(meter *self, record *into, pmk_problem *problem);
    /* Must be called at least every `poll_ns` between reads, or a wrap may be missed. */
    int (*poll)(meter *self, pmk_problem *problem);
    /* Optional: after a read, appends its counts anew, as a record for each part of the scope. */
    void (*split)(meter *self, record_list *into);
    /* Turns counting on or off, if the request was for a switchable meter. A read then gives the
     * time that it was on as the record's elapsed time. */
    void (*enable)(meter *self, bool on);
    /* Restores what it changed, and frees the meter. */
    int (*close)(meter *self, pmk_problem *problem);
    uint64_t poll_ns; /* PMK_NEVER if no counter can wrap */
    uint64_t started_ns;
    bool counts_nothing; /* every event is unavailable, so there is no point in waiting */
};

typedef struct meter_request {
    event_list events;
    const child *command; /* one that has yet to exec, or null; a target may count just that */
    bool switchable;      /* only for a target that has processes */
    bool starts_off;
    bool quiet; /* opening prints no note */
} meter_request;

/* `help` may be null. An event is `certain` if the target itself listed it. */
typedef void (*event_visitor)(void *user, const char *event, const char *help, bool certain);

/* How a target counts. */
struct counter_operations {
    /* The kinds of unit whose metrics apply, ending with null. The caller frees the array. */
    const pmk_kind **(*kinds)(const target *on);
    /* Appends what to count when the user names no event. `needed` are the metrics' events. */
    void (*add_defaults)(const target *on, const event_list *needed, event_list *into);
    /* Starts counting, and leaves the target running. */
    meter *(*open)(target *on, const meter_request *request, pmk_problem *problem);
    /* Visits the events that may be asked for. */
    void (*offer)(const target *on, event_visitor visit, void *user);
    /* Why the event cannot be counted, for the caller to free; null if nothing is known against
     * it. Writes no register, but may leave the target entered. */
    char *(*lack)(target *on, const pmk_spec *event);
};

#endif
