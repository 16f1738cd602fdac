/* What this kernel can count, and why not: for `pmukit list` and `pmukit doctor`. */
#ifndef PMK_TARGETS_LINUX_LIB_SURVEY_H
#define PMK_TARGETS_LINUX_LIB_SURVEY_H

#include <stdbool.h>
#include <stddef.h>

#include "catalogue/chip.h"
#include "hosted/problem.h"

/* The strings last only for the visit. */
typedef struct pmk_linux_listing {
    const char *name;     /* as -e takes it */
    const char *pmu;      /* "software", "tracepoint", "cpu", "arm_dmc620_10008c000", ... */
    const char *encoding; /* "event=0x12,clkdiv2=0x1"; null if there is none to show */
    const char *help;     /* may be null */
} pmk_linux_listing;

typedef void (*pmk_linux_visitor)(void *user, const pmk_linux_listing *event);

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

/* Opens one event, such as "cycles" or "task-clock", on the calling thread or else on a CPU, and
 * closes it. Unless all modes count, `why` gets the cause and the remedy. */
enum pmk_linux_access pmk_linux_try_event(const char *name, bool on_cpu, pmk_problem *why);

/* Reads kernel.perf_event_paranoid; false if the kernel has no perf events. */
bool pmk_linux_paranoia(int *level);

#endif
