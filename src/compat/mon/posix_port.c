/* MON's POLL task and timer as POSIX threads. There is no IDLE thread: it would only take time from
 * others, and the kernel knows how long it was idle. */
#include "compat/mon/mon.h"

#if PMK_HOSTED

#include <stdio.h>

#include "os/lib/worker.h"

enum {
    LEAST_URGENT = 255,
    LEAST_STACK = 1000000 /* as in the original's POSIX build; flight stacks are too small here */
};

static pmk_worker poll_task = PMK_WORKER(MON_poll);
static pmk_worker timer = PMK_WORKER(MON_timer_poll);

int pmk_mon_start_host_timer(void)
{
    return pmk_worker_start(&timer, "MON timer", 0);
}

int pmk_mon_set_host_timer(void *user, unsigned time_us)
{
    (void)user;
    (void)time_us; /* its job finds that out */
    pmk_worker_wake(&timer);
    return 0;
}

void pmk_mon_stop_host_timer(void)
{
    pmk_worker_stop(&timer);
}

/* Where real-time priorities are not permitted, both threads stay as they are. The timer goes
 * first, so that a busy callback never outranks it. */
static void set_priorities(int priority)
{
    int lowest;
    int highest;
    pmk_worker_priorities(&lowest, &highest);
    highest--; /* leaves room for the timer */
    int level = highest - priority * (highest - lowest) / LEAST_URGENT;
    if (pmk_worker_set_priority(&timer, level + 1) == 0)
        (void)pmk_worker_set_priority(&poll_task, level);
}

static int start_task(void *user, MON_Task task, const TASK_attr *attr)
{
    char name[TASK_K_NAME_MAX];
    if (task != MON_TASK_POLL)
        return 0;
    snprintf(name, sizeof name, "%s", attr->name);
    bool small = attr->stack_size != 0 && attr->stack_size < LEAST_STACK;
    int error = pmk_worker_start(user, name, small ? LEAST_STACK : attr->stack_size);
    if (error == 0)
        set_priorities(attr->priority);
    return error;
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
                                  .wake = wake,
                                  .timer_start = pmk_mon_set_host_timer};
    return &port;
}

#endif
