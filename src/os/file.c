#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int file_open(open_file *file, const char *path, enum file_access access)
{
    /* O_SYNC makes a mapping of /dev/mem uncached. */
    static const int flags[] = {
        [FILE_READ] = O_RDONLY | O_NONBLOCK, [FILE_REGISTERS] = O_RDWR | O_SYNC};
    struct stat status;
    *file = (open_file){.descriptor = open(path, flags[access] | O_CLOEXEC | O_NOCTTY)};
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0) {
        file_close(file);
        return -1;
    }
    file->is_regular = S_ISREG(status.st_mode);
    file->is_device = S_ISCHR(status.st_mode);
    file->size = (uint64_t)status.st_size;
    file->modified_s = (uint64_t)status.st_mtime;
    return 0;
}

void file_close(open_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

bool file_is_at(const open_file *file, const char *path)
{
    struct stat own;
    struct stat other;
    if (fstat(file->descriptor, &own) != 0 || stat(path, &other) != 0)
        return false;
    if (S_ISCHR(other.st_mode))
        return file->is_device && other.st_rdev == own.st_rdev;
    return other.st_dev == own.st_dev && other.st_ino == own.st_ino;
}

int file_lock(const open_file *file, uint64_t start, uint64_t size, long *holder)
{
    struct flock range = {
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = (off_t)start, .l_len = (off_t)size};
    if (fcntl(file->descriptor, F_SETLK, &range) == 0)
        return 0;
    if (errno != EACCES && errno != EAGAIN)
        return -1;
    bool known = fcntl(file->descriptor, F_GETLK, &range) == 0 && range.l_type != F_UNLCK;
    *holder = known && range.l_pid > 0 ? range.l_pid : 0;
    return 1;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

const char *trusted_environment(const char *name)
{
    return getuid() == geteuid() ? getenv(name) : NULL;
}
