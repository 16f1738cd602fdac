/* A register's value and its meaning, as text or JSON. */
#ifndef CLI_DECODE_SHOW_H
#define CLI_DECODE_SHOW_H

#include "registers/explain.h"
#include "results/table.h"

/* A heading, and a table of the fields. */
void show_fields(buffer *to, const explanation *of, const char *name);

/* One object on a line. */
void show_json(buffer *to, const explanation *of, const string_list *warnings);

/* A table with a line for each register. */
void summary_start(table *made);
void summary_add(table *to, const explanation *of, const char *name);

#endif
