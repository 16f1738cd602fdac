/* A set of events on a target's units. Its errors name the event at fault, and a remedy. */
#ifndef PMK_TARGETS_EVENT_SET_H
#define PMK_TARGETS_EVENT_SET_H

#include "events/list.h"
#include "results/record.h"
#include "targets/target.h"

/* An event that fits several units of one kind gets a slot on each. Such slots are adjacent and
 * share their `label` pointer. */
typedef struct event_set {
    target *on;
    pmk_set *set;
    const event_list *list;
    uint64_t *memory;
    bool borrows; /* the readers of its foreign slots belong to another set */
} event_set;

/* Resolves and places the events, and writes no register. On failure `set->failure` still tells
 * the cause, such as COLLISION; free it either way. The target must be entered, and the list
 * must last until the set has started. */
int event_set_plan(event_set *events, target *on, const event_list *list, pmk_problem *problem);

/* Starts a planned set counting. */
int event_set_start(event_set *events, pmk_problem *problem);

/* How often a running set must be read so that no wrap is missed; PMK_NEVER if none can wrap. */
uint64_t event_set_poll_ns(const event_set *events);

/* Restores the counters if they were started, and frees the set. */
int event_set_close(event_set *events, pmk_problem *problem);

/* Appends a count with no samples, named after the slot's event. */
count *event_set_add_count(const pmk_slot *slot, record *into);

/* A library's reason code with its detail: the slot's unit, or the target's latest error. */
status_reason event_set_reason(const event_set *events, const pmk_slot *slot, int code);

/* The event of the list that a slot counts. */
const pmk_spec *event_of_slot(const event_set *events, const pmk_slot *slot);

#endif
