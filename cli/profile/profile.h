/* What the files of `pmukit profile` share. */
#ifndef CLI_PROFILE_PROFILE_H
#define CLI_PROFILE_PROFILE_H

#include "measure/sampling.h"
#include "results/output.h"

typedef struct profile_settings {
    target_options target;
    output_options output;
    sampling_options sampling;
    const char *by, *build;
    bool no_source;
    uint64_t rows, duration_ns; /* 0 unless given */
} profile_settings;

/* run.c: samples until the end, and leaves the target as it was found. *made has whatever was
 * sampled, also after a failure. `command` may be null; *command_status gets its failure. */
int profile_run(const profile_settings *settings, char **command, profile *made,
                int *command_status, pmk_problem *problem);

#endif
