/* --events-file: pmukit's own format, Arm's PMU JSON, or a file or folder of perf's. */
#ifndef PMK_EVENTS_FILE_H
#define PMK_EVENTS_FILE_H

#include "util/util.h"

enum {
    LARGEST_EVENTS_FILE = 4 << 20
};

/* Adds the file to the catalogue. Returns 0, or -1 with file, line and cause. */
int events_file_load(const char *path, pmk_problem *problem);
int events_file_read(const char *name, const char *bytes, size_t size, pmk_problem *problem);

/* The paths that have been loaded, which are kept by pointer. */
const string_list *events_file_paths(void);

#endif
