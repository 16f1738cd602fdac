/* The kernel as a unit of the library: a driver whose counters are the kernel's events. */
#ifndef PMK_TARGETS_LINUX_LIB_UNIT_H
#define PMK_TARGETS_LINUX_LIB_UNIT_H

#include <sys/types.h>

#include "targets/linux/lib/event.h"

/* Appends a unit whose sets count the thread that opens them; null if the context is full. */
pmk_unit *pmk_linux_add_unit(pmk_context *context, const pmk_route *route);

/* A unit that counts a whole process or one CPU, for the compatibility interfaces. Any thread may
 * read its sets, one at a time. Start it zeroed, and fill in the first group. */
typedef struct pmk_linux_wide_unit {
    int cpu;               /* -1 to follow `process` */
    pid_t process;         /* 0 for the caller's */
    bool threads_only;     /* leaves out the processes that it starts */
    const pmk_spec *event; /* for a slot that is not a portable event */

    bool user_only;            /* the last event that was opened may count only user mode */
    pmk_linux_refusal refusal; /* why the last event that does not count is so */
} pmk_linux_wide_unit;

/* Makes a context on the host's clock, with that as its one unit. */
int pmk_linux_wide_context(pmk_context **context, pmk_linux_wide_unit *unit, pmk_arena arena);

#endif
