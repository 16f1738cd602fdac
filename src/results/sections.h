/* Pooled records as a document with one table per scope. Tasks and interrupts divide one total, so
 * they share a table. */
#ifndef PMK_RESULTS_SECTIONS_H
#define PMK_RESULTS_SECTIONS_H

#include "results/pool.h"
#include "results/rows.h"

/* The records of one scope that were measured in one place. Those of one name are together. */
typedef struct section {
    char *title, *origin;
    const record **records;
    size_t count;
    bool has_several_builds;
} section;

/* Returns how many sections the pool has. */
size_t sections_of(const pool *all, section **sections);
void sections_free(section *sections, size_t length);

/* How many records from `first` on have its scope, name and cpu: one for each build. */
size_t section_builds(const section *of, size_t first);

/* The name of its rows and bars. The caller frees it. */
char *section_label(const record *of);

/* Starts the table and fills it. */
void section_table(const section *of, table *made, footnotes *notes);

void write_markdown_report(const pool *all, buffer *to);
#endif
