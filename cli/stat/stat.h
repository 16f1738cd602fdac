/* What the files of `pmukit stat` share. */
#ifndef CLI_STAT_STAT_H
#define CLI_STAT_STAT_H

#include "cli/options.h"
#include "measure/plan.h"
#include "os/control.h"
#include "results/output.h"

enum perf_layout {
    LAYOUT_NONE, /* one of pmukit's own formats */
    LAYOUT_COLUMNS,
    LAYOUT_JSON,
    LAYOUT_TEXT
};

/* The options that come from perf stat, beyond those that other structures hold. */
typedef struct perf_settings {
    uint64_t detail, interval_count;
    const char *delay, *control, *log_descriptor, *before, *after, *timeout;
    bool split_by[SPLIT_BY_THREAD + 1];
    bool json, separate_thousands, plain_numbers, no_events, all_user, all_kernel;

    /* From perf_options_apply(). */
    enum perf_layout layout;
    bool on_stderr; /* even with no command */
    bool starts_off;
    uint64_t delay_ns; /* 0 if only --control turns counting on */
    char log_path[32];
} perf_settings;

typedef struct stat_settings {
    target_options target;
    output_options output;
    string_list events, metrics, functions;
    const char *separator, *build;
    uint64_t repeats, calls, interval_ns, duration_ns; /* 0 unless given */
    perf_settings perf;
} stat_settings;

typedef struct stat_job {
    const stat_settings *settings;
    char **command; /* null for none */
    target *on;
    count_plan plan;
    output *out;
    control control;    /* if --control was given */
    count elapsed;      /* with a sample for each run */
    uint64_t intervals; /* shown so far */
    int command_status; /* the first failure of the command, which outranks any other */
    bool shown;         /* a record was written, so a file given with -o is kept */
    bool counted;       /* and something in it was not unavailable */
    bool unwritten;     /* writing failed */
} stat_job;

/* perf_options.c: the options that stat shares with perf stat, and those that it refuses. */
extern const option_row perf_option_rows[]; /* stat_settings */
extern const foreign_option perf_foreign_options[];

/* perf_options.c: checks them against each other, and works out what follows from them. */
int perf_options_apply(stat_settings *settings, const target_scheme *scheme, bool has_command,
                       pmk_problem *problem);

/* perf_options.c: adds the events of -d, and the modes of --all-user or --all-kernel. */
int perf_options_edit_events(const perf_settings *settings, event_list *events,
                             pmk_problem *problem);

/* show.c: adds the chip, the build and the metrics to a record, and writes it. */
int stat_show(stat_job *job, record *result, pmk_problem *problem);

/* show.c: the same for the records of one reading, one for each place. */
int stat_show_places(stat_job *job, record *results, size_t result_count, pmk_problem *problem);

/* show.c: the same for records that text shows in one table. */
int stat_show_together(stat_job *job, const record_list *results, pmk_problem *problem);

/* show.c: the same for a firmware's records, whose tasks and interrupts text shows in one table. */
int stat_show_all(stat_job *job, const record_list *results, pmk_problem *problem);

/* runs.c: counts a command, processes or a stretch of time, and shows the results. */
int stat_runs(stat_job *job, pmk_problem *problem);

/* firmware.c: shows what the firmware of --elf publishes; with -e, -r or a command, after the
 * counters' results. */
int stat_firmware(stat_job *job, pmk_problem *problem);

/* firmware.c: counts each call of --function, and shows the result. */
int stat_function(stat_job *job, pmk_problem *problem);

#endif
