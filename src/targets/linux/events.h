/* An event list on Linux, sorted between the kernel and the units of --pmu. */
#ifndef PMK_TARGETS_LINUX_EVENTS_H
#define PMK_TARGETS_LINUX_EVENTS_H

#include "targets/linux/lib/counters.h"
#include "targets/meter.h"

typedef struct linux_event {
    char *typed, *terms;
    bool mapped; /* on a unit of --pmu; otherwise it has the next of the tallies */
} linux_event;

typedef struct linux_events {
    pmk_linux_machine machine;
    pmk_linux_counters counters; /* with their tallies resolved, and not yet open */
    linux_event *all;
    size_t count;
    event_list mapped; /* those on units of --pmu */
} linux_events;

/* Free it after a failure too. It must not move. */
int linux_events_resolve(linux_events *self, const target *on, const event_list *list,
                         pmk_problem *problem);
void linux_events_free(linux_events *self);

/* Whether any of the events is about the program or the CPUs, not just about other units. */
bool linux_is_about_cores(const target *on, const event_list *list);

#endif
