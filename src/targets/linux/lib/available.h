/* What this kernel can count, and why not: for `pmukit list` and `pmukit doctor`. */
#ifndef PMK_TARGETS_LINUX_LIB_AVAILABLE_H
#define PMK_TARGETS_LINUX_LIB_AVAILABLE_H

#include "targets/linux/lib/event.h"

enum {
    PMK_LINUX_LIST_BUILT_IN = 1, /* the generic and software events that this kernel accepts */
    PMK_LINUX_LIST_SYSFS = 2,
    PMK_LINUX_LIST_TRACEPOINTS = 4,
    PMK_LINUX_LIST_MODEL = 8, /* libpfm4's, if it is installed and there is a CPU unit */
    PMK_LINUX_LIST_ALL = 15
};

void pmk_linux_list_events(unsigned sources, pmk_linux_visitor visit, void *user);

enum pmk_linux_access {
    PMK_LINUX_ALL_MODES,
    PMK_LINUX_USER_ONLY,
    PMK_LINUX_FORBIDDEN, /* by perf_event_paranoid or a sandbox */
    PMK_LINUX_ABSENT     /* the kernel or the machine lacks it */
};

/* Opens one event on the calling thread or else on a CPU, and closes it. Unless all modes count,
 * `why` gets the cause and the remedy. */
enum pmk_linux_access pmk_linux_try_spec(const pmk_spec *spec, bool on_cpu, pmk_problem *why);

/* The same on the calling thread, for a plain name such as "cycles". */
enum pmk_linux_access pmk_linux_try_event(const char *name, pmk_problem *why);

/* How many of one event fit in a group, up to `most`. The kernel does not publish how many counters
 * a CPU has, but it refuses a group with more. */
unsigned pmk_linux_group_capacity(const char *name, unsigned most, bool *user_only);

/* Adds the nearest known names to the problem of a spec that gave PMK_E_EVENT. */
void pmk_linux_suggest(pmk_linux_machine *machine, const pmk_spec *spec, pmk_problem *problem);

#endif
