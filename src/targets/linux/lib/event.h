/* From an event as typed to what perf_event_open() takes. */
#ifndef PMK_TARGETS_LINUX_LIB_EVENT_H
#define PMK_TARGETS_LINUX_LIB_EVENT_H

#include "hosted/problem.h"
#include "targets/linux/lib/machine.h"

enum pmk_linux_class {
    PMK_LINUX_HARDWARE,
    PMK_LINUX_SOFTWARE,
    PMK_LINUX_CLOCK,       /* ignores mode filters */
    PMK_LINUX_KERNEL_SIDE, /* happens only in kernel mode */
    PMK_LINUX_TIME         /* not the kernel's event: the command measures it */
};

/* config[0] of a PMK_LINUX_TIME event. */
enum {
    PMK_TIME_ELAPSED,
    PMK_TIME_USER,
    PMK_TIME_SYSTEM
};

/* An event on one unit. */
typedef struct pmk_linux_code {
    const pmk_linux_pmu *pmu; /* null where the type says it all */
    uint32_t type;
    uint64_t config[3];
    bool unproven; /* the kernel takes any such code, so a total of 0 proves nothing */
} pmk_linux_code;

typedef struct pmk_linux_event {
    enum pmk_linux_class class;
    pmk_linux_code *codes; /* one for each kind of core, or for each instance of a system unit */
    size_t code_count;
    unsigned group;        /* as in pmk_spec */
    uint8_t modes;         /* PMK_MODE_*; 0 for all */
    bool narrowed;         /* all modes were asked for, and only user mode is allowed */
    bool modes_unwritten;  /* they are its group's, so its own text lacks them */
    bool whole_system;     /* no task can own it */
    bool some_cores;       /* it counts on only some of the machine's kinds of core */
    const char *canonical; /* its usual name, if it has several */
    pmk_text label;        /* from a name= term */
    char unit[32];
    double scale;
    char absence[256]; /* with no codes: why it cannot count here */
} pmk_linux_event;

/* Returns 0, or PMK_E_EVENT or a refusal with the problem described. An event that this machine
 * lacks is no failure. Free the event either way. */
int pmk_linux_resolve(pmk_linux_machine *machine, const pmk_spec *spec, pmk_linux_event *event,
                      pmk_problem *problem);
void pmk_linux_event_free(pmk_linux_event *event);

bool pmk_linux_is_tracepoint(const pmk_linux_event *event);

/* Adds the nearest known names to the problem of a spec that gave PMK_E_EVENT. */
void pmk_linux_suggest(pmk_linux_machine *machine, const pmk_spec *spec, pmk_problem *problem);

#endif
