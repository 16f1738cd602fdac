/* The stretch of code that each function takes, according to the symbols. */
#ifndef PMK_IMAGE_FUNCTIONS_H
#define PMK_IMAGE_FUNCTIONS_H

#include "image/elf.h"

/* A label with no size reaches to the next symbol. Of several names for one address, it has the one
 * that a programmer would most likely use. */
typedef struct function_range {
    uint64_t start, end;
    const elf_symbol *symbol; /* begins before `start` if another function lies inside it */
} function_range;

typedef struct function_table {
    function_range *items; /* in order of address, with no overlap */
    size_t count;
} function_table;

/* The caller frees `items`. */
function_table function_table_of(const elf_file *elf);

const function_range *function_at(const function_table *table, uint64_t address);

#endif
