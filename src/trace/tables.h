/* The tables about a whole trace, which text and the page share. */
#ifndef PMK_TRACE_TABLES_H
#define PMK_TRACE_TABLES_H

#include "results/table.h"
#include "trace/findings.h"

typedef struct trace_table {
    const char *title;
    bool is_in_time; /* its figures are counts of the timeline's clock */
    void (*fill)(table *made, const findings *of); /* with no rows, if there is nothing to say */
} trace_table;

extern const trace_table overruns_table, periods_table, lanes_table;

/* With its unit. The caller frees it. */
char *trace_table_title(const trace_table *which, const timeline *of);

/* The standard deviation of the periods, of which there must be two. */
double period_jitter(const account_figures *of);

#endif
