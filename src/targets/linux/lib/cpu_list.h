/* Sets of CPUs, as the kernel writes them: 0-11,16-27. */
#ifndef PMK_TARGETS_LINUX_LIB_CPU_LIST_H
#define PMK_TARGETS_LINUX_LIB_CPU_LIST_H

#include "core/text.h"

enum {
    PMK_MOST_CPUS = 8192 /* the kernel's own limit */
};

typedef struct pmk_cpu_list {
    uint64_t bits[PMK_MOST_CPUS / 64];
} pmk_cpu_list;

/* Takes "N" or "N-M" off the front of a comma-separated list. False if it is neither. */
bool pmk_next_range(const char **list, unsigned limit, unsigned *first, unsigned *last);

/* An empty text is an empty list. */
bool pmk_cpu_list_parse(pmk_cpu_list *cpus, const char *text);

/* From a unit's file, such as "cpumask". */
bool pmk_cpu_list_of_pmu(pmk_cpu_list *cpus, const char *pmu, const char *file);

/* Without sysfs, as many CPUs as libc knows of. */
void pmk_cpu_list_online(pmk_cpu_list *cpus);

void pmk_cpu_list_add(pmk_cpu_list *cpus, int cpu);
bool pmk_cpu_list_has(const pmk_cpu_list *cpus, int cpu);

/* The first CPU after `cpu`, or -1. Start with -1. */
int pmk_cpu_list_next(const pmk_cpu_list *cpus, int cpu);

#define PMK_EACH_CPU(cpu, cpus) for (int(cpu) = -1; ((cpu) = pmk_cpu_list_next(cpus, cpu)) >= 0;)

#endif
