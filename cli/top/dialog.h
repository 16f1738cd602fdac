/* A dialog: a list of choices over the table, perhaps with a line to type in. Counting goes on
 * behind it. */
#ifndef CLI_TOP_DIALOG_H
#define CLI_TOP_DIALOG_H

#include "cli/top/monitor.h"
#include "cli/top/terminal.h"

typedef struct choice {
    char *label, *detail;
    char *event; /* what taking it would count; the target is asked about it once it is shown */
    char *lack;  /* why it is greyed out, or null */
    int value;
    bool marked, asked;
} choice;

typedef struct dialog dialog;

typedef struct dialog_kind {
    const char *title;
    const char *prompt; /* null if nothing can be typed */
    const char *hint;   /* at its foot */
    bool searches;      /* the typed words narrow the choices */
    bool toggles;       /* the choices are check boxes, and it stays open */
    void (*fill)(dialog *self);
    /* Changes `wanted`, a copy of the view, which is then applied. `taken` is null if the typed
     * text is meant. On success `outcome` may say what was done. */
    int (*accept)(dialog *self, const choice *taken, view *wanted, pmk_problem *outcome);
} dialog_kind;

struct dialog {
    const dialog_kind *kind; /* null when closed */
    monitor *running;
    size_t row; /* the counter that it is about; one past the last to add one */
    choice *choices;
    size_t count;
    size_t *matches; /* the choices that the search leaves */
    size_t match_count;
    size_t cursor, first, page; /* among the matches */
    area box, list;             /* where it and its choices were last drawn, for the mouse */
    int chosen_key;             /* what a menu leaves for the screen to press, once it is closed */
    char typed[1024];
    pmk_problem refusal;
};

extern const dialog_kind event_dialog, modes_dialog, ratio_dialog, cycles_dialog, interval_dialog,
    columns_dialog, theme_dialog, save_dialog, load_dialog;

void dialog_open(dialog *self, const dialog_kind *kind, monitor *running, size_t row);
void dialog_close(dialog *self);

/* For fill(). The pointer lasts until the next call. */
choice *dialog_add(dialog *self, const char *label, const char *detail, int value);

/* The choice under the cursor, or null. */
const choice *dialog_choice(const dialog *self);

/* Finds out which of some matches the target lacks, stopping its core at most once. */
void dialog_ask_target(dialog *self, size_t first, size_t span);

/* `outcome` gets what to tell the user, if the key closed the dialog with something to tell. */
void dialog_press(dialog *self, int key, pmk_problem *outcome);
void dialog_draw(dialog *self, area all);

#endif
