/* The kernel's files under /sys and /proc. PMUKIT_SYSROOT puts another tree in place of those that
 * describe the machine. */
#ifndef PMK_TARGETS_LINUX_LIB_FILES_H
#define PMK_TARGETS_LINUX_LIB_FILES_H

#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>

#include "core/text.h"

#define PMK_PMU_FOLDER "/sys/bus/event_source/devices"
/* The arguments that "%.*s" takes for a pmk_text. */
#define PMK_TEXT(text) (int)(text).length, (text).at

#define PMK_PRINTF(position) __attribute__((format(printf, (position), (position) + 1)))

enum {
    PMK_FILE_NAME_SIZE = 256
};

bool pmk_has_sysroot(void);

/* How many of this thread's calls below failed for want of memory or descriptors. The file then
 * seems to be missing, so whatever was concluded meanwhile is void. */
unsigned pmk_file_shortages(void);
bool pmk_note_shortage_unless(bool worked); /* goes by errno, and returns `worked` */
#define PMK_SHORTAGE                                                                               \
    "out of memory or file descriptors while reading the kernel's events: see ulimit -a"

/* Each takes its path as a format, and leaves errno set when it fails. */
FILE *pmk_open_file(const char *format, ...) PMK_PRINTF(1);
bool pmk_stat_file(struct stat *found, const char *format, ...) PMK_PRINTF(2);

/* A short file, without its last newline. One that does not fit is a failure. */
bool pmk_read_file(char *text, size_t size, const char *format, ...) PMK_PRINTF(3);

/* A folder's entries in order, without the hidden ones. Empty if it cannot be read. */
typedef struct pmk_folder {
    struct dirent **entries;
    size_t count;
} pmk_folder;

bool pmk_folder_open(pmk_folder *folder, const char *format, ...) PMK_PRINTF(2);
void pmk_folder_close(pmk_folder *folder);

/* Finds an entry as event names compare, and gives its true spelling. */
bool pmk_find_file(char found[PMK_FILE_NAME_SIZE], pmk_text name, const char *format, ...)
    PMK_PRINTF(3);

#endif
