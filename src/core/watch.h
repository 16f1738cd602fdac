/* What a watch adds to a region's figures in a report. */
#ifndef PMK_CORE_WATCH_H
#define PMK_CORE_WATCH_H

#include "core/account.h"

/* How a watch starts, which is where the reader of a trace finds its budget. */
typedef struct pmk_watch_head {
    pmk_watcher watcher;
    pmk_watch_options options;
} pmk_watch_head;

/* What pmk_watcher.next_figure() returns, in this order, for a position that starts at 0. Every
 * event has the first, and the watched one the rest. The live area uses these numbers. */
enum pmk_watch_figure {
    PMK_FIGURE_END, /* one of these two comes last, and has no value */
    PMK_FIGURE_END_OF_BUCKETS,
    PMK_FIGURE_WORST,
    PMK_FIGURE_BUDGET, /* with the next, only if there is a budget */
    PMK_FIGURE_OVERRUNS,
    PMK_FIGURE_P50,
    PMK_FIGURE_P90,
    PMK_FIGURE_P99,
    /* A limit and its passes, for each bucket of the histogram that is not empty. */
    PMK_FIGURE_FIRST_LIMIT,
    PMK_FIGURE_PASSES,
    PMK_FIGURE_LATER_LIMIT
};

/* What precedes each in a record: see pmk_nth_string(). */
#define PMK_FIGURE_LEAD_INS                                                                        \
    "\0]]\0,\"worst\":\0,\"budget\":\0,\"overruns\":\0,\"p50\":\0,\"p90\":\0,\"p99\":\0"           \
    ",\"histogram\":[[\0,\0],["

#endif
