/* The kernel's accounting of busy and idle time, from /proc/stat. */
#ifndef PMK_TARGETS_LINUX_LIB_CPU_TIMES_H
#define PMK_TARGETS_LINUX_LIB_CPU_TIMES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum {
    PMK_ALL_CPUS = -1,
    PMK_SHORTEST_LOAD_MS = 100 /* ten of the file's steps */
};

typedef struct pmk_cpu_times {
    int cpu;             /* or PMK_ALL_CPUS */
    uint64_t busy, idle; /* since boot, in steps of 10 ms */
} pmk_cpu_times;

/* Null, with errno, on failure. The caller closes it. */
FILE *pmk_cpu_times_open(void);

/* Returns 1 with the next CPU, the total coming first; 0 after the last; -1 for a broken line.
 * Offline CPUs have no line. */
int pmk_cpu_times_next(FILE *stat, pmk_cpu_times *times);

/* The load between two readings, in hundredths of a percent; false if no time was accounted. */
bool pmk_cpu_times_load(const pmk_cpu_times *before, const pmk_cpu_times *after, unsigned *load);

#endif
