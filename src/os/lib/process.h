/* This process, others, and the CPUs that they run on. */
#ifndef PMK_OS_LIB_PROCESS_H
#define PMK_OS_LIB_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

pid_t pmk_own_process(void);

/* True also for a process that the caller may not signal. */
bool pmk_process_exists(pid_t id);

/* The CPUs that the system is configured with, online or not; at least 1. */
unsigned pmk_configured_cpus(void);

/* Has the three called around every fork(); false for want of memory. */
bool pmk_on_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

#endif
