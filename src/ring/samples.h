/* From a ring of the library's sampler to a profile's table of stacks. */
#ifndef PMK_RING_SAMPLES_H
#define PMK_RING_SAMPLES_H

#include "image/control_flow.h"
#include "profile/stacks.h"
#include "ring/accounts.h"

#define SAMPLER_WAY "sampler"
#define SAMPLER_WAY_TITLE "the library's sampler"

typedef struct sample_reader {
    stack_table *stacks;
    image_code code;
    ring_accounts accounts;
    bool is_described, has_tasks;
    uint32_t period;
} sample_reader;

/* The table's image 0 is `elf`. Both must outlast the reader, which must stay where it is. */
ring_sink sample_reader_start(sample_reader *self, stack_table *stacks, const elf_file *elf);
void sample_reader_free(sample_reader *gone);

#endif
