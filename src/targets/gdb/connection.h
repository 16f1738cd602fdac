/* Connecting, connecting again, and leaving. */
#ifndef PMK_TARGETS_GDB_CONNECTION_H
#define PMK_TARGETS_GDB_CONNECTION_H

#include "targets/gdb/link.h"

/* Connects, which halts the core, and finds out what is there. Disconnect after a failure too. */
int gdb_connect(gdb_link *link);

/* Puts back what was changed, and leaves the core running unless it was found halted. */
int gdb_disconnect(gdb_link *link);

/* After a failure: replaces the connection if it is broken, and returns whether it did. The core is
 * then halted, with no breakpoints. */
bool gdb_reconnect(gdb_link *link);

/* Returns `result`, and gives the server up if the connection has broken again. */
int gdb_after_retry(gdb_link *link, int result);

/* Evaluates `attempt`, which gives 0 or -1, and once more if its connection had to be replaced. */
#define GDB_RETRY(link, attempt)                                                                   \
    ((attempt) == 0 ? 0 : gdb_reconnect(link) ? gdb_after_retry(link, attempt) : -1)

/* gdb_start(), after putting back what reading the counters has changed. */
int gdb_run(gdb_link *link, const breakpoint *points, size_t count, enum run_mode mode);

#endif
