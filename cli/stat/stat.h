/* What the files of `pmukit stat` share. */
#ifndef CLI_STAT_STAT_H
#define CLI_STAT_STAT_H

#include "measure/plan.h"
#include "results/output.h"

typedef struct stat_settings {
    target_options target;
    output_options output;
    string_list events, metrics, functions;
    const char *separator, *build;
    uint64_t repeats, calls, interval_ns, duration_ns; /* 0 unless given */
} stat_settings;

typedef struct stat_job {
    const stat_settings *settings;
    char **command; /* null for none */
    target *on;
    count_plan plan;
    output *out;
    int command_status; /* the first failure of the command, which outranks any other */
    bool shown;         /* a record was written, so a file given with -o is kept */
    bool counted;       /* and something in it was not unavailable */
    bool unwritten;     /* writing failed */
} stat_job;

/* show.c: adds the chip, the build and the metrics to a record, and writes it. */
int stat_show(stat_job *job, record *result, pmk_problem *problem);

/* show.c: the same for records that text shows in one table. */
int stat_show_together(stat_job *job, const record_list *results, pmk_problem *problem);

/* columns.c: writes a record as `perf stat -x` does. */
int stat_write_columns(const stat_job *job, const record *result, pmk_problem *problem);

/* runs.c: counts a command, processes or a stretch of time, and shows the results. */
int stat_runs(stat_job *job, pmk_problem *problem);

/* firmware.c: shows what the firmware of --elf publishes; with -e, -r or a command, after the
 * counters' results. */
int stat_firmware(stat_job *job, pmk_problem *problem);

/* firmware.c: counts each call of --function, and shows the result. */
int stat_function(stat_job *job, pmk_problem *problem);

#endif
