#include "os/lib/process.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

pid_t pmk_own_process(void)
{
    return getpid();
}

bool pmk_process_exists(pid_t id)
{
    return kill(id, 0) == 0 || errno != ESRCH;
}

unsigned pmk_configured_cpus(void)
{
    long cpus = sysconf(_SC_NPROCESSORS_CONF);
    return cpus > 1 ? (unsigned)cpus : 1;
}

bool pmk_on_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    return pthread_atfork(before, in_parent, in_child) == 0;
}
