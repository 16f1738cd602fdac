#include "os/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_TRIES = 10
};

void lock_prepare(named_lock *lock, const char *name)
{
    uint64_t hash = UINT64_C(0xCBF29CE484222325); /* FNV-1a */
    for (; *name != '\0'; name++)
        hash = (hash ^ (uint8_t)*name) * UINT64_C(0x100000001B3);
    *lock = (named_lock){.file.descriptor = -1};
    /* Not TMPDIR, which differs between users and sessions that share a target. */
    snprintf(lock->path, sizeof lock->path, "/tmp/pmukit-%016" PRIx64 ".lock", hash);
}

/* Any user may lock it. Linux refuses O_CREAT on another user's file in /tmp, so that is tried with
 * O_EXCL alone. */
static int open_shared(const char *path)
{
    int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int descriptor = open(path, flags | O_CREAT | O_EXCL, 0666);
    if (descriptor >= 0)
        fchmod(descriptor, 0666);
    return descriptor < 0 && errno == EEXIST ? open(path, flags) : descriptor;
}

bool lock_take(named_lock *lock, long *holder)
{
    open_file *file = &lock->file;
    /* A holder that is leaving may remove the file between any two of these calls. */
    for (int tries = 0; file->descriptor < 0 && tries < MOST_TRIES; tries++) {
        struct stat status;
        file->descriptor = open_shared(lock->path);
        int taken = file->descriptor >= 0 ? file_lock(file, 0, 1, holder) : -1;
        if (taken == 0 && fstat(file->descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
            status.st_nlink == 1) {
            /* Its one byte says that it has been held. */
            lock->abandoned = status.st_size > 0;
            if (lock->abandoned || ftruncate(file->descriptor, 1) == 0)
                break;
        }
        file_close(file);
        if (taken > 0)
            return false;
    }
    return true;
}

void lock_release(named_lock *lock)
{
    /* Another user's file can be emptied, but not removed. */
    if (lock->file.descriptor >= 0 && !lock->abandoned && ftruncate(lock->file.descriptor, 0) == 0)
        unlink(lock->path);
    file_close(&lock->file);
}
