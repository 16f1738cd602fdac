/* MON's POLL task as a POSIX thread. There is no IDLE thread: it would only take time from others,
 * and the kernel knows how long it was idle. */
#include "compat/mon/mon.h"

#if PMK_HOSTED

#include <stdio.h>

#include "compat/worker.h"

enum {
    LEAST_STACK = 1000000 /* as in the original's POSIX build; flight stacks are too small here */
};

static pmk_worker poll_task = PMK_WORKER(MON_poll);

static int start_task(void *user, MON_Task task, const TASK_attr *attr)
{
    char name[TASK_K_NAME_MAX];
    if (task != MON_TASK_POLL)
        return 0;
    snprintf(name, sizeof name, "%s", attr->name);
    bool small = attr->stack_size != 0 && attr->stack_size < LEAST_STACK;
    return pmk_worker_start(user, name, small ? LEAST_STACK : attr->stack_size);
}

static int stop_task(void *user, MON_Task task)
{
    if (task == MON_TASK_POLL)
        pmk_worker_stop(user);
    return 0;
}

static void wake(void *user)
{
    pmk_worker_wake(user);
}

const MON_Port *MON_posix_port(void)
{
    static const MON_Port port = {.size = sizeof port,
                                  .user = &poll_task,
                                  .task_start = start_task,
                                  .task_stop = stop_task,
                                  .wake = wake};
    return &port;
}

#endif
