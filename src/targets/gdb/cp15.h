/* The system registers of a halted Arm core's PMU.
 *
 * The driver selects a counter, and puts the selector back, around every access. Each of those is
 * an instruction or a monitor command here, so the selector is written only when it has to be. */
#ifndef PMK_TARGETS_GDB_CP15_H
#define PMK_TARGETS_GDB_CP15_H

#include "targets/gdb/link.h"

/* Sets link->cp15 to the first of the server's methods that reads the MIDR, or to null. */
int gdb_find_cp15(gdb_link *link, uint32_t *midr);

int gdb_access_cp15(gdb_link *link, pmk_reg reg, uint64_t *value, bool write);

/* For a route's exercise(). Only where instructions are injected. */
int gdb_exercise_core(gdb_link *link);

/* Puts back the selector, and whatever was saved to inject instructions. */
int gdb_restore_core(gdb_link *link);

static inline bool gdb_injects(const gdb_link *link)
{
    return link->cp15 != NULL && link->cp15->read == NULL;
}

#endif
