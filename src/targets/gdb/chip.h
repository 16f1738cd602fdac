/* Which chip is behind a GDB server, and how each of its units is reached. */
#ifndef PMK_TARGETS_GDB_CHIP_H
#define PMK_TARGETS_GDB_CHIP_H

#include "targets/target.h"

/* Identifies the chip, and adds its units. */
int gdb_add_chip(target *self, pmk_problem *problem);

/* As in target_scheme. */
int gdb_map_unit(target *self, pmk_unit *unit, uint64_t address, pmk_problem *problem);

#endif
