/* What changed between two pools of records, and whether that passes a gate. */
#ifndef PMK_RESULTS_COMPARE_H
#define PMK_RESULTS_COMPARE_H

#include "results/pool.h"
#include "results/saved_metrics.h"
#include "results/verdict.h"

typedef struct comparison {
    change *changes;
    size_t count;
    warnings warnings;
    size_t own_warnings; /* these come first; the others were noted as the files were read */
    /* Where damage could hide a name that neither file has a whole record of; or null. */
    const char *older_unknown, *newer_unknown;
} comparison;

/* The result points into the pools, which it finishes, and whose metrics it computes. Free it even
 * after a failure. */
int compare_pools(comparison *made, pool *older, pool *newer, saved_metrics *metrics,
                  pmk_problem *problem);
void comparison_free(comparison *gone);

/* For what is compared outside pools, as profiles are. The first fills in the rise and its margin,
 * and the last refuses records that do not compare. */
void comparison_add(comparison *to, change added);
void comparison_warn(comparison *to, char *text); /* takes it over */
int comparison_check_origins(comparison *to, const record *older, const record *newer,
                             pmk_problem *problem);

/* Why the new counts cannot be held against the old, if that is for how the command ended; or null.
 */
const char *comparison_check_exits(comparison *to, exit_status older, exit_status newer);

/* The highest sample, with the scale applied; NAN if it is not known. */
double side_worst(const side *of);

/* Of the worst pass; NAN unless both sides have one. */
double change_worst_rise(const change *of);

#endif
