/* Opening one counter, and saying why the kernel would not. */
#ifndef PMK_TARGETS_LINUX_LIB_OPEN_H
#define PMK_TARGETS_LINUX_LIB_OPEN_H

#include <sys/types.h>

#include "targets/linux/lib/event.h"

/* Where and how to count. */
typedef struct pmk_linux_place {
    pid_t task; /* 0 for the calling thread; -1 for everything on `cpu` */
    int cpu;    /* -1 for wherever the task runs */
    int leader; /* its group's descriptor, or -1. A leader waits for an enable or an exec. */
    bool inherit, pinned, read_group;
    bool threads_only; /* from Linux 5.13, new processes do not inherit it */
} pmk_linux_place;

enum pmk_linux_cause {
    PMK_CAUSE_FORBIDDEN,
    PMK_CAUSE_NO_PERF,
    PMK_CAUSE_NO_CORE_UNIT,
    PMK_CAUSE_NO_EVENT,
    PMK_CAUSE_NO_FILTER,
    PMK_CAUSE_KERNEL_SIDE, /* it happens only in a mode that is left out */
    PMK_CAUSE_GROUP_FULL,
    PMK_CAUSE_BUSY,
    PMK_CAUSE_TASK_GONE,
    PMK_CAUSE_RESOURCES /* descriptors or memory: no fault of this event's */
};

typedef struct pmk_linux_refusal {
    enum pmk_linux_cause cause;
    pmk_problem why;
} pmk_linux_refusal;

/* Returns a descriptor, or -1 with the refusal. Where only user mode is allowed and the event asks
 * for no mode, it narrows the event. */
int pmk_linux_open(pmk_linux_machine *machine, pmk_linux_event *event, const pmk_linux_code *code,
                   const pmk_linux_place *place, pmk_linux_refusal *refusal);

/* The library's reason code for a cause. */
int pmk_linux_reason_of(enum pmk_linux_cause cause);

/* Whether the code's unit counts on a CPU but not on a task. */
bool pmk_linux_shuns_tasks(const pmk_linux_code *code);

/* The sentence for PMK_CAUSE_NO_CORE_UNIT, and the one for a narrowed event. */
const char *pmk_linux_no_core_unit(void);
void pmk_linux_explain_user_only(pmk_problem *why);

#endif
