/* Opening one descriptor, and saying why the kernel would not. */
#ifndef PMK_TARGETS_LINUX_LIB_OPEN_H
#define PMK_TARGETS_LINUX_LIB_OPEN_H

#include <sys/types.h>

#include "targets/linux/lib/event.h"

/* Which of the tasks that a counted task starts are counted with it. */
enum pmk_linux_inheritance {
    PMK_INHERIT_NONE,
    PMK_INHERIT_THREADS, /* before Linux 5.13, this acts as PMK_INHERIT_ALL */
    PMK_INHERIT_ALL
};

struct perf_event_attr;

typedef struct pmk_linux_sampling {
    void (*request)(const struct pmk_linux_sampling *self, struct perf_event_attr *attributes);
} pmk_linux_sampling;

/* Where and how to count. */
typedef struct pmk_linux_place {
    /* Optional: turns the attributes into those of sampling. A task is then opened on each CPU. */
    const pmk_linux_sampling *sampling;
    pid_t task; /* 0 for the calling thread; -1 for everything on `cpu` */
    int cpu;    /* -1 for wherever the task runs */
    int leader; /* its group's descriptor, or -1. A leader waits for an enable or an exec. */
    enum pmk_linux_inheritance inheritance;
    bool pinned;    /* if it leads: its group never shares its counters */
    bool by_hand;   /* if it leads: an exec does not enable it */
    bool in_cgroup; /* `task` is a descriptor of a cgroup's folder, whose tasks count on `cpu` */
    bool read_as_group; /* the group is pinned, and one read() gives all of it */
} pmk_linux_place;

/* Returns a descriptor, or -1 with the refusal. Where only user mode is permitted and the event
 * asks for no mode, it limits the event to that. */
int pmk_linux_open(pmk_linux_machine *machine, pmk_linux_event *event, const pmk_linux_code *code,
                   const pmk_linux_place *place, pmk_linux_refusal *refusal);

/* Whether the kernel takes the code on a CPU and refuses it on a task. */
bool pmk_linux_needs_cpu(const pmk_linux_code *code);

/* A generic event names one kind of core by that unit's type, in the upper half of its config. */
#define PMK_GENERIC_UNIT_SHIFT 32

/* False if the kernel rejects that for this unit. */
bool pmk_linux_takes_generic_events(const pmk_linux_pmu *pmu);

/* Says why an event was limited to user mode. */
void pmk_linux_explain_user_only(pmk_problem *why);

#endif
