/* Letting the core run, and halting it, over one connection. */
#ifndef PMK_TARGETS_GDB_RUN_H
#define PMK_TARGETS_GDB_RUN_H

#include "targets/gdb/link.h"

/* Sets the halted core going, with breakpoints that last until it halts. */
int gdb_start(gdb_link *link, const breakpoint *points, size_t count, enum run_mode mode);

/* Waits for the running core. Returns STILL_RUNNING at the deadline or after a stop signal. */
int gdb_await_halt(gdb_link *link, uint64_t deadline_ns);

/* Does nothing to a halted core that has no breakpoints. */
int gdb_halt(gdb_link *link);

/* Runs one instruction, and waits for it. The second returns STILL_RUNNING, with the core halted
 * again, if it was asleep and nothing woke it. */
int gdb_step(gdb_link *link);
int gdb_step_if_woken(gdb_link *link);

/* Points register and memory requests at the core that is measured. */
int gdb_select_core(gdb_link *link);

/* Steps the halted core, if the server holds an interrupt that would end its next run. */
int gdb_absorb_interrupt(gdb_link *link);

/* What follows every halt: removes the breakpoints, and reads link->pc. */
int gdb_finish_halt(gdb_link *link);

#endif
