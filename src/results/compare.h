/* What changed between two pools of records, and whether that passes a gate. */
#ifndef PMK_RESULTS_COMPARE_H
#define PMK_RESULTS_COMPARE_H

#include "results/pool.h"
#include "results/saved_metrics.h"

/* An event or metric in one of the two files. */
typedef struct side {
    bool present, has_value;
    int status;
    status_reason reason;
    const count *counted; /* null for a metric */
    double mean;
    double error; /* the standard error of the mean; NAN if unknown */
    uint64_t samples;
} side;

typedef struct change {
    const record *of; /* the newer one, if both files have it */
    const char *name, *id;
    bool is_metric;
    side older, newer;
    /* Where both sides have a value: */
    double rise;
    double margin; /* half the width of the rise's 95% confidence interval; NAN if unknown */
    bool gated;
    char *failure; /* a sentence, if it failed the gate */
} change;

typedef struct comparison {
    change *changes;
    size_t count;
    char **warnings;
    size_t warning_count;
} comparison;

/* The result points into the pools, whose metrics it computes. Free it even after a failure. */
int compare_pools(comparison *made, pool *older, pool *newer, saved_metrics *metrics,
                  pmk_problem *problem);
void comparison_free(comparison *gone);

/* The highest sample, with the scale applied; NAN if it is not known. */
double side_worst(const side *of);

/* Of the worst pass; NAN unless both sides have one. */
double change_worst_rise(const change *of);

#endif
