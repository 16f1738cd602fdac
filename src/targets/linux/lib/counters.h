/* A list of events, counting on a thread, a command, processes or CPUs. The library, the
 * compatibility interfaces and the command all open their events here. */
#ifndef PMK_TARGETS_LINUX_LIB_COUNTERS_H
#define PMK_TARGETS_LINUX_LIB_COUNTERS_H

#include "targets/linux/lib/open.h"
#include "targets/linux/lib/tasks.h"

enum pmk_linux_scope_kind {
    PMK_SCOPE_OWN_THREAD, /* one pinned group, to be read as a whole: see thread_group.h */
    PMK_SCOPE_COMMAND,    /* one task, from its exec */
    PMK_SCOPE_PROCESSES,  /* with all their threads */
    PMK_SCOPE_THREADS,    /* those that have ended are passed over */
    PMK_SCOPE_CPUS
};

/* Whose work counts. */
typedef struct pmk_linux_scope {
    enum pmk_linux_scope_kind kind;
    enum pmk_linux_inheritance inheritance;
    pmk_task_list tasks; /* borrowed until the counters are open */
    bool switchable;     /* pmk_linux_counters_switch() may be called */
    bool starts_off;     /* and nothing counts until then */
    pmk_cpu_list cpus;   /* leave it empty for all CPUs */
} pmk_linux_scope;

/* What read() gives for one descriptor. */
typedef struct pmk_linux_values {
    uint64_t count, enabled_ns, running_ns;
} pmk_linux_values;

/* One of an event's codes, open on one task or CPU. */
typedef struct pmk_linux_descriptor {
    int fd;
    int leader; /* its group's descriptor, or -1 if it leads */
    pid_t task;
    int cpu;
    size_t code;             /* an index into the event's codes */
    pmk_linux_values total;  /* at the last read */
    pmk_linux_values change; /* since the read before */
    /* On a CPU, by the host's clock: it has been on for on_ns since that read, and then ever since
     * on_since_ns, unless that is 0. */
    uint64_t on_ns, on_since_ns;
} pmk_linux_descriptor;

/* Why a count lacks some of its events. */
enum pmk_linux_loss {
    PMK_LOSS_NONE,
    PMK_LOSS_CPU_OFFLINE, /* the detail is the CPU */
    PMK_LOSS_CPU_ONLINE,  /* the same */
    PMK_LOSS_NEW_THREADS,
    PMK_LOSS_NOT_STARTED, /* the detail is an errno value */
    PMK_LOSS_REFUSED,     /* on some of its tasks, CPUs or units: see the event's refusal */
    PMK_LOSS_UNREADABLE,
    PMK_LOSS_EVICTED, /* it is pinned, and found no counter free */
    PMK_LOSS_BACKWARDS
};

/* One event with its descriptors. Those of one task are adjacent. */
typedef struct pmk_linux_counter {
    pmk_linux_event event;
    pmk_linux_descriptor *descriptors;
    size_t descriptor_count;
    int cgroup; /* on CPUs: a borrowed descriptor of the cgroup whose tasks count; or -1 */
    bool pinned;
    enum pmk_linux_loss loss; /* the first one; it holds from then on */
    int loss_detail;
    bool has_counted; /* some read found it above 0 */
} pmk_linux_counter;

/* Start it zeroed. Add the events, fill in the scope, open it, and at last close it. */
typedef struct pmk_linux_counters {
    pmk_linux_machine machine;
    pmk_linux_scope scope;
    const pmk_linux_sampling *sampling; /* or null, to count */
    pmk_linux_counter *items;
    size_t count;
    bool on_all_cpus;    /* scope.cpus was empty, and holds those that were online then */
    pmk_cpu_list online; /* when last looked at */
} pmk_linux_counters;

/* Appends an event, and returns what pmk_linux_resolve() does. */
int pmk_linux_counters_add(pmk_linux_counters *self, const pmk_spec *spec, pmk_problem *problem);

/* Starts counting. An event that cannot count is no failure: it has no descriptors, and a refusal.
 * Returns 0; or, with the problem, NO_DESCRIPTORS, or PMK_E_ACCESS for a missing process or CPU. */
int pmk_linux_counters_open(pmk_linux_counters *self, pmk_problem *problem);

/* Turns counting on or off. A failure is noted as a loss. */
void pmk_linux_counters_switch(pmk_linux_counters *self, bool on);

/* Frees everything, and leaves it zeroed. */
void pmk_linux_counters_close(pmk_linux_counters *self);

void pmk_linux_counter_note_loss(pmk_linux_counter *counter, enum pmk_linux_loss loss, int detail);

#endif
