/* top --functions: the hottest functions of the last few seconds. */
#ifndef CLI_TOP_FUNCTIONS_H
#define CLI_TOP_FUNCTIONS_H

#include "cli/top/monitor.h"
#include "profile/write.h"

enum {
    KEPT_UPDATES = 10
};

typedef struct function_monitor {
    const top_settings *settings;
    session session;
    sampling taking;
    profile updates[KEPT_UPDATES]; /* the latest first */
    size_t kept;
    uint64_t reads, read_ns;
    profile recent; /* the latest updates together */
    enum grouping by;
    bool paused; /* `recent` stays as it is */
} function_monitor;

/* Runs to the end, live or as plain tables, and leaves the target as it was found. */
int functions_run(const top_settings *settings, const view *setup, pmk_problem *problem);

/* Forgets the samples so far. */
void functions_reset(function_monitor *self);

/* "last 2.0 s: 8,012 samples of cycles, by Linux perf events", or why there is nothing new. The
 * caller frees it. */
char *functions_heading(const function_monitor *of);

/* The titles and that many rows, or the usual ones for 0. The caller frees the text. */
char *functions_table(const function_monitor *of, uint64_t rows);

/* functions_screen.c: runs on the open terminal until the user quits or the session is over. */
enum ending functions_screen_run(function_monitor *running, pmk_problem *problem);

#endif
