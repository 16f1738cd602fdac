/* The routes through a GDB server. A unit's `link` is the gdb_link. */
#ifndef PMK_TARGETS_GDB_ROUTES_H
#define PMK_TARGETS_GDB_ROUTES_H

#include "core/unit.h"

/* To an Arm core's system registers, a RISC-V core's CSRs, or a memory-mapped unit. */
extern const pmk_route gdb_route;

/* The same where instructions can be run on the core, so that drivers can check it. */
extern const pmk_route gdb_injecting_route;

#endif
