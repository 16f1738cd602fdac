/* The line table of one compilation unit.
 *
 * libdw decodes these too, but sorts all rows together. That mixes the rows of functions that the
 * linker dropped, which it leaves at address 0, with those of the code that really is there. */
#ifndef PMK_IMAGE_LINES_H
#define PMK_IMAGE_LINES_H

#include "image/elf.h"
#include "image/ranges.h"

typedef struct line_row {
    uint64_t address;
    uint32_t file, line;
} line_row;

typedef struct line_table {
    line_row *rows;
    size_t row_count;
    range_list sequences; /* each value is an index in `firsts` */
    size_t *firsts;       /* each sequence's first row; then row_count */
} line_table;

/* The unit's code that really begins at address 0. A length of 0 means that there is none. */
typedef struct code_at_zero {
    uint64_t length;
    uint32_t line; /* where its first function is declared */
} code_at_zero;

/* Decodes the program at `offset` in .debug_line into a zeroed table. False if it is damaged. */
bool line_table_read(line_table *table, elf_bytes section, uint64_t offset, bool big_endian,
                     code_at_zero live);
const line_row *line_table_find(const line_table *table, uint64_t address);
void line_table_free(line_table *table);

#endif
