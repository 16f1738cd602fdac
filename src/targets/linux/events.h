/* An event list on Linux, sorted between the kernel and the units of --pmu. */
#ifndef PMK_TARGETS_LINUX_EVENTS_H
#define PMK_TARGETS_LINUX_EVENTS_H

#include "targets/linux/lib/counters.h"
#include "targets/meter.h"

typedef struct linux_events {
    pmk_linux_counters counters; /* the kernel's, resolved and not yet open */
    event_list mapped;           /* those on units of --pmu */
    bool *is_mapped;             /* for each event in the user's order: which of the two has it */
    size_t count;
    uint64_t usual_descriptors; /* the limit to put back, if it was raised */
} linux_events;

/* Free it after a failure too. It must not move. */
int linux_events_resolve(linux_events *self, const target *on, const event_list *list,
                         pmk_problem *problem);
void linux_events_free(linux_events *self);

/* Opens the kernel's events in that scope, or else on the command, which may be null. */
int linux_events_open(linux_events *self, const target_scope *asked, const child *command,
                      pmk_problem *problem);

/* Whether any of the events is about the program or the CPUs, not just about other units. */
bool linux_is_about_cores(const target *on, const event_list *list);

#endif
