/* Running single instructions of ours on an emulated Arm core, whose server cannot write system
 * registers. That takes the word at the PC, register 0 and the status register, which are saved. */
#ifndef PMK_TARGETS_GDB_INJECT_H
#define PMK_TARGETS_GDB_INJECT_H

#include "targets/gdb/link.h"

/* Runs the instruction with *value in register 0 if `write`, and otherwise reads that register
 * afterwards. */
int gdb_inject(gdb_link *link, uint32_t instruction, uint64_t *value, bool write);

/* Runs a load from memory. */
int gdb_inject_load(gdb_link *link);

/* Puts back what was saved, if anything. */
int gdb_end_injection(gdb_link *link);

/* After connecting again: drops what was saved if the target has been restarted since. */
void gdb_check_injection(gdb_link *link);

#endif
