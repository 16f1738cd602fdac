/* Files and devices, where the C library's streams will not do. Failures leave errno set. */
#ifndef PMK_OS_FILE_H
#define PMK_OS_FILE_H

#include "util/util.h"

typedef struct open_file {
    int descriptor;
    bool is_regular, is_device;
    uint64_t size;       /* of a regular file */
    uint64_t modified_s; /* since 1970 */
} open_file;

enum file_access {
    FILE_READ,     /* does not wait for the writer of a pipe */
    FILE_REGISTERS /* to read and write, with no cache in the way */
};

/* Returns 0 or -1. */
int file_open(open_file *file, const char *path, enum file_access access);
void file_close(open_file *file);

/* Whether the path names this file, or a node of the same device. */
bool file_is_at(const open_file *file, const char *path);

/* Locks a range of the file against other processes, until it is closed or this process ends.
 * Returns 0; 1 if another process has it, with its id or 0 in *holder; or -1. */
int file_lock(const open_file *file, uint64_t start, uint64_t size, long *holder);

bool file_exists(const char *path);

/* The variable's value; null if it is unset, or if this process runs with raised privileges. */
const char *trusted_environment(const char *name);

#endif
