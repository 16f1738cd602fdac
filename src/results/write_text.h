/* Records as text: a table for each, or a line for each point of a series. */
#ifndef PMK_RESULTS_WRITE_TEXT_H
#define PMK_RESULTS_WRITE_TEXT_H

#include "results/footnotes.h"
#include "results/record.h"

/* What text output remembers from one record to the next. Zeroed, it is at the start. */
typedef struct text_state {
    footnotes notes;
    bool started;
    char *series;   /* the heading of the series being shown, or null */
    char **columns; /* its events and metrics */
    size_t column_count;
} text_state;

void write_text_record(text_state *state, const record *shown, buffer *to);

/* One table, with a column of names, for one or more records of one scope and origin. */
void write_text_together(text_state *state, const record_list *shown, buffer *to);

/* Tasks and interrupts divide one total, so those of one origin that follow each other share a
 * table. */
void write_text_accounts(text_state *state, const record_list *shown, buffer *to);

void text_state_free(text_state *gone);

#endif
