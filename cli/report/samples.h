/* The samples that firmware wrote to the logs that report reads. */
#ifndef CLI_REPORT_SAMPLES_H
#define CLI_REPORT_SAMPLES_H

#include "profile/saved.h"
#include "ring/log.h"
#include "ring/samples.h"

/* Zeroed, with the first two filled in, it is ready. */
typedef struct report_samples {
    const char *elf_path, *elf_offset; /* or null */
    bool were_found;
    elf_file *elf;
    stack_table stacks;
    sample_reader reader;
    ring_log *log;
} report_samples;

/* For a record that record_is_of_sample_ring(). */
int report_samples_take(report_samples *self, const record *found, pmk_problem *problem);

/* Adds their profile, if there is one. `has_others` says whether the input has anything else. */
int report_samples_finish(report_samples *self, profile_set *profiles, bool has_others,
                          pmk_problem *problem);
void report_samples_free(report_samples *gone);

#endif
