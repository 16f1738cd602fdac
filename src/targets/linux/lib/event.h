/* An event as the kernel knows it: what perf_event_open() takes, and what results call it. */
#ifndef PMK_TARGETS_LINUX_LIB_EVENT_H
#define PMK_TARGETS_LINUX_LIB_EVENT_H

#include "hosted/problem.h"
#include "targets/linux/lib/machine.h"
#include "targets/linux/lib/naming.h"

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

/* An event's encoding on one unit. */
typedef struct pmk_linux_code {
    const pmk_linux_pmu *pmu; /* null for software events and tracepoints, or without sysfs */
    uint32_t type;
    uint64_t config[3];
    uint32_t accesses; /* that a breakpoint counts: HW_BREAKPOINT_R, _W and _X */
    bool unproven; /* the kernel accepts such a code even if the CPU lacks it, and then counts 0 */
} pmk_linux_code;

/* Why an event does not count. The text says more than the code's own sentence can. */
typedef struct pmk_linux_refusal {
    int code; /* 0 for none; PMK_E_ACCESS if the task or CPU is gone */
    char text[256];
} pmk_linux_refusal;

typedef struct pmk_linux_event {
    pmk_event_naming naming;
    enum pmk_linux_class class;
    pmk_linux_code *codes; /* one for each kind of core, or for each instance of a system unit */
    size_t code_count;
    double scale;
    bool user_only;            /* all modes were asked for, and only user mode is permitted */
    bool whole_system;         /* its unit cannot tell tasks apart */
    bool some_cores;           /* it counts on only some of the machine's kinds of core */
    pmk_linux_refusal refusal; /* why it has no codes, or the first open that failed */
} pmk_linux_event;

/* Frees the codes. */
void pmk_linux_event_free(pmk_linux_event *event);

/* Fills in the refusal, and returns its code. */
int pmk_linux_refuse(pmk_linux_refusal *refusal, int code, const char *format, ...) PMK_PRINTF(3);

/* The spec of a name with no unit, terms or modes. */
pmk_spec pmk_linux_plain_spec(const char *name);

/* An event in a list. The strings last only for the visit. */
typedef struct pmk_linux_listing {
    const char *name;     /* as -e takes it */
    const char *pmu;      /* "software", "tracepoint", "cpu", "arm_dmc620_10008c000", ... */
    const char *encoding; /* "event=0x12,clkdiv2=0x1"; null if there is none to show */
    const char *help;     /* may be null */
} pmk_linux_listing;

typedef void (*pmk_linux_visitor)(void *user, const pmk_linux_listing *event);

#endif
