/* From the options -p, -t, -a, -C and -i to the tasks or CPUs on which events are opened. */
#ifndef PMK_TARGETS_LINUX_SCOPE_H
#define PMK_TARGETS_LINUX_SCOPE_H

#include "targets/linux/lib/counters.h"
#include "targets/target.h"

/* `command` is a process that has yet to exec, or 0. The caller frees the scope's tasks, also after
 * a failure. */
int linux_choose_scope(pmk_linux_scope *scope, const target_scope *asked, pid_t command,
                       pmk_problem *problem);

/* Whether -p leaves out running children, such as a server's workers. Ask before opening events,
 * as later children are measured. */
bool linux_explain_children(const target_scope *asked, pmk_problem *why);

#endif
