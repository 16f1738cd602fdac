/* Records as CSV: one row per count or metric. */
#ifndef PMK_RESULTS_WRITE_CSV_H
#define PMK_RESULTS_WRITE_CSV_H

#include "results/record.h"
#include "util/buffer.h"

void write_csv_header(buffer *to);
void write_csv_record(const record *shown, buffer *to);
void write_csv_warning(const char *text, buffer *to);

/* One cell and the comma after it. Null text and a value that is not finite leave it empty. */
void csv_text(buffer *to, const char *text);
void csv_real(buffer *to, double value);
void csv_whole(buffer *to, bool known, uint64_t value);
void csv_end_row(buffer *to);

#endif
