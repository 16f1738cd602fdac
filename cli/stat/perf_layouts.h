/* perf stat's three layouts, for scripts that were written for perf. */
#ifndef CLI_STAT_PERF_LAYOUTS_H
#define CLI_STAT_PERF_LAYOUTS_H

#include "cli/stat/perf_rows.h"

/* -x, -j and --format perf. `first` is the first record of the reading. The caller flushes. */
void write_perf_columns(const stat_job *job, const perf_rows *rows, FILE *stream);
void write_perf_json(const stat_job *job, const perf_rows *rows, FILE *stream);
void write_perf_text(const stat_job *job, const record *first, const perf_rows *rows, FILE *stream);

#endif
