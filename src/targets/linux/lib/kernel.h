/* The system calls on perf events. They are alone in kernel.c, so that a test can link its own. */
#ifndef PMK_TARGETS_LINUX_LIB_KERNEL_H
#define PMK_TARGETS_LINUX_LIB_KERNEL_H

#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/types.h>

/* Each returns what its system call does, and sets errno. */
int pmk_kernel_open(struct perf_event_attr *attr, pid_t task, int cpu, int leader);
int pmk_kernel_open_in_cgroup(struct perf_event_attr *attr, int cgroup, int cpu, int leader);
int pmk_kernel_enable(int counter);
int pmk_kernel_disable(int counter);
ssize_t pmk_kernel_read(int counter, uint64_t *words, size_t count);

#endif
