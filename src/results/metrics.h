/* The metrics that -M asks for, and computing them on a record. */
#ifndef PMK_RESULTS_METRICS_H
#define PMK_RESULTS_METRICS_H

#include "catalogue/chip.h"
#include "events/list.h"
#include "results/record.h"
#include "util/util.h"

typedef struct metric_plan metric_plan;

/* Each item of `asked` is a comma-separated list of metrics, groups and name=formula. Names are
 * looked up among the portable metrics and those of `kinds`, which ends with null and may be null.
 * A formula may use `seconds`, the time that a sample covers, and other metrics. A metric whose
 * formula is a plain number is a parameter: it is shown beside the metrics that use it. */
metric_plan *metrics_plan(const string_list *asked, const pmk_kind *const *kinds,
                          pmk_problem *problem);
void metrics_free(metric_plan *plan);

/* Appends the events that the metrics need and the list lacks. */
int metrics_add_events(const metric_plan *plan, event_list *into, pmk_problem *problem);

/* Adds the asked metrics to the record, and each built-in one whose inputs were counted. Those
 * that the record already has are computed anew from their formulas. */
void metrics_compute(const metric_plan *plan, record *on);

#endif
