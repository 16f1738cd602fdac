/* Locks by name, among the processes of this machine. Each is a file in /tmp, which stays there
 * only if its holder is killed, and so tells the next holder of that. */
#ifndef PMK_OS_LOCK_H
#define PMK_OS_LOCK_H

#include "os/file.h"

typedef struct named_lock {
    char path[48];
    open_file file;
    bool abandoned; /* by an earlier holder */
} named_lock;

/* Takes no lock yet. */
void lock_prepare(named_lock *lock, const char *name);

/* Returns false if another process has it, with its id or 0 in *holder. Where no file can be made,
 * as on a read-only system, this succeeds with no lock. */
bool lock_take(named_lock *lock, long *holder);

/* While `abandoned` is set, later holders are told the same. */
void lock_release(named_lock *lock);

#endif
