/* A file in memory that a command's descendants can open, and that is gone when all have ended. */
#ifndef PMK_OS_SHARED_FILE_H
#define PMK_OS_SHARED_FILE_H

#include "os/file.h"

/* It starts as zeros, which take no memory. Returns 0, or -1 with errno set. */
int shared_file_make(open_file *file, uint64_t size);

/* The caller frees it. */
char *shared_file_path(const open_file *file);

/* These are for the process that has locked the file's first byte, if there is one. The first sends
 * it SIGTERM, and returns whether it did. The second waits too, and kills it if it takes long. */
bool shared_file_ask_holder_to_end(const open_file *file);
void shared_file_end_holder(const open_file *file);

#endif
