/* Samples of a list of events, which take turns on the counters if they do not all fit. */
#ifndef PMK_MEASURE_TURNS_H
#define PMK_MEASURE_TURNS_H

#include "targets/event_set.h"

/* One event of the list. */
typedef struct turn_entry {
    const pmk_slot *slots; /* in `wanted`: one for each instance of its unit */
    size_t slot_count;
    unsigned group;   /* events in braces stay together; 0 for none */
    bool retired;     /* it cannot count */
    bool unproven;    /* it has only ever read 0, and could not be checked */
    bool written;     /* the firmware has set its counter back */
    uint64_t last;    /* that counter, before the latest read */
    pmk_slot *active; /* its first slot in `running`, or null */
} turn_entry;

typedef struct turns {
    event_set wanted; /* resolved, and never started */
    event_set running;
    turn_entry *entries;
    size_t count;
    record *results; /* each has one count for each entry */
    size_t result_count;
    record *result; /* of the latest sample */
    bool sampled;   /* one has begun */
} turns;

#define EACH_ENTRY(entry, self)                                                                    \
    for (turn_entry * (entry) = (self)->entries;                                                   \
         (entry) != PMK_END((self)->entries, (self)->count); (entry)++)

/* These need the core halted. Close it after a failure too. */
int turns_open(turns *self, target *on, const event_list *list, record *results,
               size_t result_count, pmk_problem *problem);
int turns_close(turns *self, pmk_problem *problem);

/* Puts the events that have waited longest on the counters, and starts a sample for one of the
 * results. */
int turns_begin(turns *self, record *result, pmk_problem *problem);

/* Reads the counters: at the end of a sample, and in a long one so that no wrap is missed. */
int turns_read(turns *self, pmk_problem *problem);

/* Adds the sample as last read to the result, or only that one was dropped. */
void turns_keep(turns *self);
void turns_drop(turns *self);

/* Marks an event's count as suspect. */
void turns_doubt(turns *self, const turn_entry *entry, status_reason reason);

/* Takes an event out for good. */
void turns_retire(turns *self, turn_entry *entry, status_reason reason);

bool turns_all_retired(const turns *self);

/* Settles a result's statuses. `why_none` is the reason for events that got no sample. */
void turns_finish(turns *self, record *result, status_reason why_none);

#endif
