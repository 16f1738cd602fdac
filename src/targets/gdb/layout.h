/* Which architecture a server's description is of, and where its registers are. */
#ifndef PMK_TARGETS_GDB_LAYOUT_H
#define PMK_TARGETS_GDB_LAYOUT_H

#include "targets/gdb/link.h"

/* From the description: sets the owner's architecture, link->wide and link->numbers. */
void gdb_find_registers(gdb_link *link);

/* Corrects the owner's byte order, where the halted core can show it. */
int gdb_find_byte_order(gdb_link *link);

#endif
