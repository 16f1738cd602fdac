/* Pooled records as a document with one table per scope. */
#ifndef PMK_RESULTS_SUMMARY_H
#define PMK_RESULTS_SUMMARY_H

#include "results/plots.h"
#include "results/pool.h"
#include "results/view.h"

/* The records of one scope that were measured in one place. */
typedef struct section {
    char *title, *origin;
    const record **records;
    size_t count;
} section;

/* Returns how many sections the pool has. */
size_t sections_of(const pool *all, section **sections);
void sections_free(section *sections, size_t length);

/* Starts the table and fills it. */
void section_table(const section *of, table *made, reasons *notes);

void write_markdown_report(const pool *all, buffer *to);
void write_html_report(const pool *all, const timelines *series, buffer *to);

#endif
