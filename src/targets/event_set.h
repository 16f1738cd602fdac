/* A set on a target, opened from what the user typed, with errors worth reading. */
#ifndef PMK_TARGETS_EVENT_SET_H
#define PMK_TARGETS_EVENT_SET_H

#include "results/record.h"
#include "targets/target.h"

/* An event that fits several units of one kind gets a slot on each. Such slots are adjacent and
 * share their `label` pointer. */
typedef struct event_set {
    target *on;
    pmk_set *set;
    char *list;
    uint64_t *memory;
} event_set;

/* Resolves and places the events, and writes no register. On failure `set->failure` still tells
 * the cause, such as COLLISION; free it either way. The target must be entered. */
int event_set_plan(event_set *events, target *on, const char *list, pmk_problem *problem);

/* Starts a planned set counting. */
int event_set_start(event_set *events, pmk_problem *problem);

/* Restores the counters if they were started, and frees the set. */
int event_set_close(event_set *events, pmk_problem *problem);

/* Appends a count with no samples, named after the slot's event. */
count *event_set_add_count(const pmk_slot *slot, record *into);

/* A library's reason code with its detail: the slot's unit, or the target's latest error. */
status_reason event_set_reason(const event_set *events, const pmk_slot *slot, int code);

/* What to count on this target when the user names nothing. The caller frees it. */
char *default_events(const target *on);

enum {
    MOST_EVENTS = LONGEST_LIST /* so that whatever stat writes, report can read */
};

int check_event_count(const char *list, pmk_problem *problem);
int refuse_many_events(pmk_problem *problem);

#endif
