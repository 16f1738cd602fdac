/* What people are shown of a record, whether as text, Markdown or HTML. */
#ifndef PMK_RESULTS_ROWS_H
#define PMK_RESULTS_ROWS_H

#include "results/figures.h"
#include "results/footnotes.h"
#include "results/record.h"
#include "results/table.h"

enum row_column {
    ROW_NAME,
    ROW_BUILD,
    ROW_EVENT,
    ROW_MEAN,
    ROW_UNIT,
    ROW_TIME,
    ROW_LOWEST,
    ROW_HIGHEST,
    ROW_SPREAD,
    ROW_WORST,
    ROW_SAMPLES,
    ROW_SHARE,
    ROW_STATUS,
    ROW_NOTES,
    ROW_COLUMNS
};

/* Starts a table with those columns. Where nothing `repeats`, a mean is simply the count. */
void rows_start(table *made, bool repeats);
bool record_has_repeats(const record *shown);

/* Adds rows for the counts, their parts, the metrics and the load. `name` may be null. */
void rows_add_record(table *to, const record *shown, const char *name, footnotes *notes);

/* "1.8%", after ~ or ? if the total is estimated or suspect; empty if it is not known. */
figure figure_share(const count *of);

/* "fir", or "fir (cpu 1)"; the scope if it has no name. The caller frees these. */
char *record_label(const record *shown);
char *record_full_label(const record *shown); /* "region fir" */

const char *record_build(const record *shown); /* "(not labelled)" if it has none */

/* "cortex-r5, emulated, 600 MHz, build 1a2b"; empty if the record does not say. */
char *record_origin(const record *shown);

/* "1.002 s elapsed, 3.1 ms halted for reading"; empty if the record does not say. */
char *record_times(const record *shown);

/* "bytes-per-transfer = 64"; empty if it has no parameter. */
char *metric_parameters(const metric *shown);

#endif
