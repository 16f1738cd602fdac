/* The halted core's registers, by the server's numbers, and its memory. */
#ifndef PMK_TARGETS_GDB_ACCESS_H
#define PMK_TARGETS_GDB_ACCESS_H

#include "targets/gdb/link.h"

/* Values are cached until the core runs or a register is written. */
int gdb_get(gdb_link *link, int number, uint64_t *value);
int gdb_get_uncached(gdb_link *link, int number, uint64_t *value);
int gdb_set(gdb_link *link, int number, unsigned bits, uint64_t value);
void gdb_clear_cache(gdb_link *link);

/* On a pipelined server, fills the cache in one round trip: with the listed registers, or with
 * those that were asked for at the last two stops. */
int gdb_prefetch(gdb_link *link, const int *numbers, size_t count);
int gdb_prefetch_recent(gdb_link *link);

int gdb_read(gdb_link *link, uint64_t address, void *bytes, size_t size);
int gdb_write(gdb_link *link, uint64_t address, const void *bytes, size_t size);

#endif
