#include "targets/linux/lib/kernel.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int pmk_kernel_open(struct perf_event_attr *attr, pid_t task, int cpu, int leader)
{
    return (int)syscall(SYS_perf_event_open, attr, task, cpu, leader, PERF_FLAG_FD_CLOEXEC);
}

int pmk_kernel_open_in_cgroup(struct perf_event_attr *attr, int cgroup, int cpu, int leader)
{
    return (int)syscall(SYS_perf_event_open, attr, cgroup, cpu, leader,
                        PERF_FLAG_FD_CLOEXEC | PERF_FLAG_PID_CGROUP);
}

int pmk_kernel_disable(int counter)
{
    return ioctl(counter, PERF_EVENT_IOC_DISABLE, 0);
}

int pmk_kernel_enable(int counter)
{
    return ioctl(counter, PERF_EVENT_IOC_ENABLE, 0);
}

ssize_t pmk_kernel_read(int counter, uint64_t *words, size_t count)
{
    return read(counter, words, count * sizeof *words);
}
