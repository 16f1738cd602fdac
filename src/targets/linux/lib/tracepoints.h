/* The kernel's tracepoints, from tracefs. pmukit never mounts it. */
#ifndef PMK_TARGETS_LINUX_LIB_TRACEPOINTS_H
#define PMK_TARGETS_LINUX_LIB_TRACEPOINTS_H

#include "targets/linux/lib/event.h"

/* Looks up "system:name". Returns 0; PMK_E_EVENT; or PMK_E_ACCESS, with *why, if it cannot tell. */
int pmk_tracepoint_find(pmk_text name, uint64_t *id, const char **why);

/* Whether the kernel takes it to happen in user mode: a system call's, or a uprobe. */
bool pmk_tracepoint_is_in_user_mode(pmk_text name);

void pmk_tracepoint_list(pmk_linux_visitor visit, void *user);

#endif
