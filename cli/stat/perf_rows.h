/* The rows of perf stat, which its text, its columns and its JSON all show. */
#ifndef CLI_STAT_PERF_ROWS_H
#define CLI_STAT_PERF_ROWS_H

#include "cli/stat/stat.h"

typedef struct perf_row {
    const record *in;
    const count *of;    /* null in the row of a metric */
    size_t position;    /* in the record */
    const char *absent; /* "<not counted>" or "<not supported>"; null if it has a value */
    char *event;
    const char *unit;
    double value;
    bool is_whole; /* `whole` is then the value, rounded but with all of its digits */
    uint64_t whole;
    double spread; /* the standard error of the mean, in percent */
    uint64_t running_ns;
    double running_percent;
    const char *metric_unit; /* null if nothing is derived from it */
    double metric;           /* NAN for one that is unavailable */
    int status;
    status_reason reason;
} perf_row;

typedef struct perf_rows {
    perf_row *items;
    size_t count;
} perf_rows;

/* In perf's order. They point into the records. */
perf_rows perf_rows_of(const stat_job *job, const record *results, size_t result_count);
void perf_rows_free(perf_rows *gone);

/* The standard error of a count's mean; 0 if unknown. */
double standard_error(const count *of);

/* Whether a place's number of CPUs is shown after its label. */
bool shows_cpu_count(enum scope_split split);

/* For a row that is suspect or unavailable, "STATUS: REASON" for the caller to free; else null. */
char *perf_row_doubt(const perf_row *row);

#endif
