/* The cgroups of -G, each limiting some of the events. */
#ifndef PMK_TARGETS_LINUX_CGROUPS_H
#define PMK_TARGETS_LINUX_CGROUPS_H

#include "targets/linux/lib/counters.h"
#include "util/util.h"

typedef struct linux_cgroup {
    char *name;     /* as typed; null for the events that count everywhere */
    int descriptor; /* of its folder, or -1 */
} linux_cgroup;

/* Those that some event has, in the order of the events. */
typedef struct linux_cgroups {
    linux_cgroup *items;
    size_t count;
} linux_cgroups;

/* Opens the cgroups, and gives each counter its own. Free them after a failure too. */
int linux_cgroups_assign(linux_cgroups *self, const string_list *names,
                         pmk_linux_counters *counters, pmk_problem *problem);
void linux_cgroups_free(linux_cgroups *self);

#endif
