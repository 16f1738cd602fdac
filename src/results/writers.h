/* Records as JSON, CSV and text. */
#ifndef PMK_RESULTS_WRITERS_H
#define PMK_RESULTS_WRITERS_H

#include "core/record.h"
#include "results/view.h"

void write_json_record(const record *shown, buffer *to);

/* Starts a writer of JSON that is safe to show on a terminal. */
void json_start(pmk_writer *writer, buffer *to);

/* A member of the open object; nothing if the value is not finite. */
void json_real(pmk_writer *writer, const char *key, double value);

void write_csv_header(buffer *to);
void write_csv_record(const record *shown, buffer *to);

/* One cell and the comma after it. Null text and a value that is not finite leave it empty. */
void csv_text(buffer *to, const char *text);
void csv_real(buffer *to, double value);
void csv_end_row(buffer *to);

/* What text output remembers from one record to the next. Zeroed, it is at the start. */
typedef struct text_state {
    reasons notes;
    bool started;
    char *series;   /* the heading of the series being shown, or null */
    char **columns; /* its events and metrics */
    size_t column_count;
} text_state;

void write_text_record(text_state *state, const record *shown, buffer *to);
void text_state_free(text_state *gone);

/* A line for each reason that has not been said yet, after `before` if there is any. */
void write_text_reasons(reasons *notes, const char *before, buffer *to);

#endif
