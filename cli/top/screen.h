/* The live view: its state, and the parts that draw it and take its keys. */
#ifndef CLI_TOP_SCREEN_H
#define CLI_TOP_SCREEN_H

#include "cli/top/dialog.h"

typedef struct screen {
    monitor *running;
    size_t row;           /* the selected counter */
    size_t first_row;     /* the first one shown */
    size_t first_account; /* the same, of the firmware's table */
    int metric_lines;
    area titles, counters, accounts; /* where they were last drawn, for the mouse */
    dialog asking;                   /* open if it has a kind */
    pmk_problem message; /* in place of the keys on the last line, until a key is pressed */
    bool message_is_good;
    bool quitting;
    uint64_t revision; /* of the monitor, when it was last drawn */
    bool outdated;     /* a key has been taken since */
} screen;

/* Runs on the open terminal until the user quits or the session is over. */
void screen_run(monitor *running);

void draw_screen(screen *shown);

/* Draws a row's recent rates as bars, the latest on the right. */
void draw_history(const model *seen, size_t row, area within);

/* Fills the area with large graphs, the selected row's among them. */
void draw_charts(const monitor *of, size_t selected, area within);

#endif
