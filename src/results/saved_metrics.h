/* Metrics for saved records, which can come from any chip. */
#ifndef PMK_RESULTS_SAVED_METRICS_H
#define PMK_RESULTS_SAVED_METRICS_H

#include "results/metrics.h"

typedef struct saved_metrics saved_metrics;

/* `asked` is kept by pointer. */
saved_metrics *saved_metrics_open(const string_list *asked, pmk_problem *problem);
void saved_metrics_free(saved_metrics *gone);

/* metrics_compute(), with the built-in metrics of the record's chip. */
void saved_metrics_compute(saved_metrics *self, record *on);

#endif
