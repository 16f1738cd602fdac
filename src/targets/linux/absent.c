/* --target linux in a build without the kernel's events. */
#include "targets/linux/meter.h"

#ifndef PMK_WITH_LINUX

static int refuse(pmk_problem *problem)
{
    return pmk_fail(problem, PMK_BAD_INPUT,
                    "this pmukit cannot count Linux events: give --target, or build it on Linux "
                    "with -DPMUKIT_LINUX=ON");
}

int linux_choose_events(counting *self, const char *events, const string_list *metrics,
                        pmk_problem *problem)
{
    (void)self, (void)events, (void)metrics;
    return refuse(problem);
}

meter *linux_meter_open(counting *self, const meter_scope *scope, pmk_problem *problem)
{
    (void)self, (void)scope;
    refuse(problem);
    return NULL;
}

process_watch *process_watch_open(const char *pids)
{
    (void)pids;
    return NULL;
}

bool process_watch_alive(const process_watch *watch)
{
    (void)watch;
    return false;
}

void process_watch_close(process_watch *watch)
{
    (void)watch;
}

#endif
