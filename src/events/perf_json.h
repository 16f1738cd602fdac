/* perf's pmu-events files: JSON lists of events, in a folder for each core. */
#ifndef PMK_EVENTS_PERF_JSON_H
#define PMK_EVENTS_PERF_JSON_H

#include "util/util.h"

/* Add the events to the catalogue, and return 0 or -1. `path` is where the bytes come from. */
int read_perf_events(const char *path, const char *bytes, size_t size, pmk_problem *problem);
int read_perf_folder(const char *folder, pmk_problem *problem);

#endif
