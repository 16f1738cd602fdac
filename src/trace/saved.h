/* The traces among some records. */
#ifndef PMK_TRACE_SAVED_H
#define PMK_TRACE_SAVED_H

#include "results/record.h"
#include "trace/trace.h"

enum {
    MOST_TRACES = 1000
};

/* Zeroed, it is empty. The limits on entries and counts hold for all of its traces together. */
typedef struct trace_list {
    trace *items;
    size_t count;
    uint64_t entries, counts;
    struct unfinished_trace *reading; /* the one whose parts are still coming, or null */
} trace_list;

/* For any record with the key "trace" or of that scope. A trace that is cut off or damaged is a
 * problem, as the part that is lost could hold the pass that matters. */
int trace_list_take(trace_list *into, const record *found, pmk_problem *problem);
int trace_list_end_file(trace_list *into, pmk_problem *problem);

/* Takes the trace over and leaves it zeroed, also if it fails. */
int trace_list_add(trace_list *into, trace *moved, pmk_problem *problem);
void trace_list_free(trace_list *gone);

#endif
