/* OpenOCD's names for the cores behind a GDB port, of which `target smp` makes several.
 *
 * Which of those the protocol's own requests reach differs by release and by type of core, so each
 * is halted, run and stepped here by a monitor command that names it. */
#ifndef PMK_TARGETS_GDB_SMP_H
#define PMK_TARGETS_GDB_SMP_H

#include "targets/gdb/link.h"

/* Sets link->group, link->target_name, link->choice and link->cores. The group stays empty for a
 * single core. */
int smp_find_cores(gdb_link *link);

/* The rest are for a group. This one points register and memory requests at a member. */
int smp_select(gdb_link *link, const gdb_member *member);

int smp_halt(gdb_link *link);
int smp_resume(gdb_link *link);
int smp_step(gdb_link *link, const gdb_member *member);

/* Returns 0 if any core has halted, after halting the others; STILL_RUNNING; or -1. */
int smp_poll(gdb_link *link);

#endif
