/* Setting and removing breakpoints, within what the core has. */
#ifndef PMK_TARGETS_GDB_BREAKPOINTS_H
#define PMK_TARGETS_GDB_BREAKPOINTS_H

#include "targets/gdb/link.h"

/* As in run_control. */
size_t gdb_most_breakpoints(gdb_link *link);

/* Adds it to link->breakpoints. */
int gdb_insert_breakpoint(gdb_link *link, const breakpoint *wanted);

/* Asks for all of those to be removed. They stay listed, in case the connection is lost. */
int gdb_remove_breakpoints(gdb_link *link);

#endif
