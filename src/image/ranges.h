/* Ranges of addresses, each with a number of its owner's. A zeroed list is empty. */
#ifndef PMK_IMAGE_RANGES_H
#define PMK_IMAGE_RANGES_H

#include "util/util.h"

typedef struct address_range {
    uint64_t start, end;
    size_t value;
} address_range;

typedef struct range_list {
    address_range *items;
    size_t count;
} range_list;

/* Ignores an empty range. */
void ranges_add(range_list *to, uint64_t start, uint64_t end, size_t value);

/* Sort once, after adding and before finding. */
void ranges_sort(range_list *list);
const address_range *ranges_find(const range_list *in, uint64_t address);

#endif
