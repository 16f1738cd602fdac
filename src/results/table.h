/* A table of text for people, laid out for a terminal or as Markdown. */
#ifndef PMK_RESULTS_TABLE_H
#define PMK_RESULTS_TABLE_H

#include "util/buffer.h"

typedef struct table_column {
    const char *title;
    bool is_number; /* aligned to the right */
} table_column;

typedef struct table {
    const table_column *columns;
    size_t column_count, row_count;
    char **cells; /* row by row; null where empty */
} table;

/* The columns are kept by pointer. Those that stay empty are not shown. */
void table_start(table *made, const table_column *columns, size_t column_count);
void table_free(table *gone);

void table_add_row(table *to);

/* Sets a cell of the last row; null leaves it empty. Control characters become '?'. */
void table_set(table *in, size_t column, const char *text);
void table_print(table *in, size_t column, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Sets a column of the rows from `first_row` on. */
void table_fill(table *in, size_t first_row, size_t column, const char *text);

const char *table_cell(const table *of, size_t row, size_t column); /* "" where empty */
bool table_uses(const table *of, size_t column);

void table_write_text(const table *shown, size_t indent, buffer *to);
void table_write_markdown(const table *shown, buffer *to);

/* Adds text so that Markdown shows it as it is. */
void markdown_text(buffer *to, const char *text);

/* How many columns of a terminal valid UTF-8 fills. */
size_t text_width(const char *text);

#endif
