/* The command's part of the exchange: what the plugin is told of the image. */
#ifndef PMK_TARGETS_QEMU_DESCRIBE_H
#define PMK_TARGETS_QEMU_DESCRIBE_H

#include "image/functions.h"
#include "targets/qemu/exchange.h"

/* Lays the exchange out for an image, or fails if the plugin cannot follow its code. */
int exchange_plan(exchange_header *made, const elf_file *elf, const function_table *functions,
                  pmk_problem *problem);

static inline uint64_t exchange_size(const exchange_header *plan)
{
    return plan->records_at + (uint64_t)plan->record_room * sizeof(exchange_record);
}

/* Fills in zeroed memory of that size. */
void exchange_describe(void *memory, const exchange_header *plan, const elf_file *elf,
                       const function_table *functions);

#endif
