/* The traces among what report reads: saved ones, and those that firmware wrote to its log. */
#ifndef CLI_REPORT_TRACES_H
#define CLI_REPORT_TRACES_H

#include "ring/log.h"
#include "trace/collect.h"
#include "trace/saved.h"
#include "trace/write.h"

/* Zeroed, it is empty. */
typedef struct report_traces {
    trace_list found;
    ring_log *log;     /* of the file that is being read, once that has had a ring; or null */
    collector entries; /* of that log */
    uint64_t clock_hz; /* of --clock-hz, or 0 */
    bool takes_rows;   /* --rows may be meant for a trace, as no option is for a profile alone */
} report_traces;

bool record_is_for_traces(const record *found);
int report_traces_take(report_traces *self, const record *found, pmk_problem *problem);
int report_traces_end_file(report_traces *self, const char *path, pmk_problem *problem);

/* Drops them, with a note, if the format cannot hold them. Fails if it holds nothing that was read.
 */
int choose_traces_to_report(report_traces *self, const output *out, bool has_others,
                            pmk_problem *problem);
void report_traces_free(report_traces *gone);

#endif
