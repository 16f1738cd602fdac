/* An emulator that halts only at the ends of its time slices would find firmware with a round
 * period, such as a tick of 1 ms, at the same few places every time. So the slices get an odd
 * length. */
#ifndef PMK_TARGETS_GDB_QUANTUM_H
#define PMK_TARGETS_GDB_QUANTUM_H

#include "targets/target.h"

/* The run_control operation. */
const char *gdb_prepare_sampling(target *self);

/* Puts back what that changed, halting the core if it must. Returns 0 or -1. */
int gdb_restore_quantum(target *self);

#endif
