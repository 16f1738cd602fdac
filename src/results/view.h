/* What people are shown of a record, whether as text, Markdown or HTML. */
#ifndef PMK_RESULTS_VIEW_H
#define PMK_RESULTS_VIEW_H

#include "results/record.h"
#include "results/table.h"

enum {
    REASONS_KEPT = 256
};

/* Reasons by number, so that one that many counts share is said once. Zeroed, it is empty. */
typedef struct reasons {
    char **texts;
    size_t count;
    size_t forgotten; /* said, and dropped to bound the memory */
    size_t said;
} reasons;

size_t reasons_number(reasons *in, const char *text);

/* The next reason that has not been said, with its number; or null. */
const char *reasons_next(reasons *in, size_t *number);
void reasons_free(reasons *gone);

/* A list of those that have not been said. */
void write_markdown_reasons(reasons *notes, buffer *to);

enum view_column {
    VIEW_NAME,
    VIEW_EVENT,
    VIEW_MEAN,
    VIEW_UNIT,
    VIEW_TIME,
    VIEW_LOWEST,
    VIEW_HIGHEST,
    VIEW_SPREAD,
    VIEW_WORST,
    VIEW_SAMPLES,
    VIEW_STATUS,
    VIEW_NOTES,
    VIEW_COLUMNS
};

/* Starts a table with those columns. Where nothing `repeats`, a mean is simply the count. */
void view_start(table *made, bool repeats);
bool view_repeats(const record *shown);

/* Adds rows for the counts, their parts, the metrics and the load. `name` may be null. */
void view_add_rows(table *to, const record *shown, const char *name, reasons *notes);

/* "fir", or "fir (cpu 1)"; the scope if it has no name. The caller frees these. */
char *view_name(const record *shown);
char *view_full_name(const record *shown); /* "region fir" */

/* "cortex-r5, emulated, 600 MHz, build 1a2b"; empty if the record does not say. */
char *view_origin(const record *shown);

/* "1.002 s elapsed, 3.1 ms halted for reading"; empty if the record does not say. */
char *view_times(const record *shown);

/* "bytes-per-transfer = 64"; empty if it has no parameter. */
char *view_parameters(const metric *shown);

#endif
