/* The plugin's part of the exchange: from its records to a table of stacks. */
#ifndef PMK_TARGETS_QEMU_COUNTS_H
#define PMK_TARGETS_QEMU_COUNTS_H

#include "image/functions.h"
#include "profile/stacks.h"

/* In instructions that ran. */
typedef struct count_summary {
    uint64_t all, in_functions, cut_short;
    uint64_t differing; /* from what the image has there */
    uint64_t first_address, first_differing;
} count_summary;

/* Adds the stacks in an exchange of `size` bytes. QEMU may have crashed and left anything there. */
int exchange_read(const void *memory, size_t size, const function_table *functions,
                  stack_table *into, count_summary *summary, pmk_problem *problem);

#endif
