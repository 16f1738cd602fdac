/* The part of counting.h that is about --target linux. */
#ifndef PMK_TARGETS_LINUX_METER_H
#define PMK_TARGETS_LINUX_METER_H

#include "measure/counting.h"

/* Plans the metrics and settles self->events. */
int linux_choose_events(counting *self, const char *events, const string_list *metrics,
                        pmk_problem *problem);

/* The kernel's events, beside those of self->on. */
meter *linux_meter_open(counting *self, const meter_scope *scope, pmk_problem *problem);

/* Follows the processes of -p, so that counting can end with the last of them. */
typedef struct process_watch process_watch;
process_watch *process_watch_open(const char *pids);
bool process_watch_alive(const process_watch *watch);
void process_watch_close(process_watch *watch);

#endif
