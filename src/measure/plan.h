/* What to count on a target: the events that the user named or the usual ones, and the metrics. */
#ifndef PMK_MEASURE_PLAN_H
#define PMK_MEASURE_PLAN_H

#include "results/metrics.h"
#include "targets/meter.h"

/* Zeroed, it is empty. */
typedef struct count_plan {
    event_list events; /* those asked for, or the usual ones; then those that the metrics need */
    metric_plan *metrics;
} count_plan;

/* Replaces the plan, unless it fails. `metrics` are the values of -M. Reaches no hardware. */
int plan_counting(count_plan *plan, const target *on, const event_list *asked,
                  const string_list *metrics, pmk_problem *problem);
void plan_free(count_plan *plan);

/* Fills in what a record says of where it was measured, and adds its metrics. */
void plan_finish_record(const count_plan *plan, const target *on, record *into);

#endif
