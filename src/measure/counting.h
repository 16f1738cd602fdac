/* What to count and where, for any target: the one way in which stat and top get a meter. */
#ifndef PMK_MEASURE_COUNTING_H
#define PMK_MEASURE_COUNTING_H

#include <sys/types.h>

#include "results/metrics.h"
#include "targets/meter.h"

/* Whose work the kernel's events count. All zero means every CPU. */
typedef struct meter_scope {
    const char *pids;    /* -p: a comma-separated list */
    const char *cpus;    /* -C: such as 0-3,8 */
    bool all_cpus;       /* -a */
    pid_t command;       /* a child that has yet to exec; counted unless one of the above is set */
    const char *program; /* what it will run */
} meter_scope;

/* Refuses a scope that contradicts itself or the target. */
int check_scope(const meter_scope *scope, const target_options *options, pmk_problem *problem);

typedef struct counting {
    const target_options *options;
    target *on;           /* null for Linux with no --pmu */
    metric_plan *metrics; /* for metrics_compute() */
    char *events;         /* those of -e or the default ones, and those that the metrics need */
    const char *chip;     /* on Linux: the catalogue's name for the machine, or null */
    bool quiet;           /* set by the caller: opening a meter prints no note */
    bool hopeless;        /* the meter opened last can count none of its events */
} counting;

/* Opens the target and settles the events. `events` and `metrics` are the values of -e and -M.
 * Close it after a failure too. */
int counting_open(counting *self, const target_options *options, const string_list *events,
                  const string_list *metrics, pmk_problem *problem);

/* Settles the events and metrics anew, on the target that is open. */
int counting_choose(counting *self, const char *events, const string_list *metrics,
                    pmk_problem *problem);

/* Starts the events on the kernel's units, on the target's, or on both. May be called again. */
meter *counting_meter(counting *self, const meter_scope *scope, pmk_problem *problem);

/* Fills in what a record says of where it was measured, and adds its metrics. */
void counting_finish_record(const counting *self, record *into);

/* Close its meters first. */
int counting_close(counting *self, pmk_problem *problem);

#endif
