/* A unit of the kernel's events that counts on a whole process or on one CPU, where the library's
 * usual unit counts on a thread. Any thread may read its sets, one at a time. */
#ifndef PMK_TARGETS_LINUX_LIB_SCOPE_H
#define PMK_TARGETS_LINUX_LIB_SCOPE_H

#include <sys/types.h>

#include "targets/linux/lib/open.h"

/* Start it zeroed, and fill in the first group. It holds memory only while a set is open. */
typedef struct pmk_linux_scope {
    int cpu;               /* -1 to follow `process` */
    pid_t process;         /* 0 for the caller's */
    bool threads_only;     /* leaves out the processes that it starts */
    const pmk_spec *event; /* for a slot that is not a portable event; needed while opening */

    pmk_linux_machine machine;
    bool narrowed;             /* the last event opened may count only user mode */
    pmk_linux_refusal refusal; /* why the last event that is dead is so */
} pmk_linux_scope;

/* Makes a context on the host's clock, with the scope as its one unit. */
int pmk_linux_scope_context(pmk_context **context, pmk_linux_scope *scope, pmk_arena arena);

#endif
