/* From the kernel's records to stacks. */
#ifndef PMK_TARGETS_LINUX_SAMPLING_RECORDS_H
#define PMK_TARGETS_LINUX_SAMPLING_RECORDS_H

#include "targets/linux/sampling/rate.h"
#include "targets/linux/sampling/rings.h"
#include "targets/linux/sampling/user_stack.h"

typedef struct record_reader {
    sample_rate rate;
    process_table processes;
    uint32_t kernel; /* its image, or NO_IMAGE until it is sampled */
    size_t deepest;  /* stack that the kernel walks */
    struct ring_clock *clocks;
    size_t register_count; /* in a sample */
    user_walker walker;
    frame_list frames;

    /* Of the samples that the kernel took, before any were thinned out. */
    uint64_t samples, weight, heaviest;
    uint64_t overflowed, throttled; /* that it had no room for, or held back */
    uint64_t too_deep, broken;      /* of the stacks that were kept, those cut short */
} record_reader;

/* Fills in what the kernel must record for the reader. */
void records_request(const sample_rate *rate, struct perf_event_attr *attributes);

/* Its rate is chosen already. Zeroed, it can be freed. */
void records_start(record_reader *self, stack_table *into, size_t ring_count);
void records_free(record_reader *gone);

/* For rings_drain(). */
void records_take(void *reader, const ring_record *found);

#endif
