/* What each dialog offers, and what taking it changes. */
#include <stdlib.h>
#include <string.h>

#include "cli/top/dialog.h"
#include "cli/top/spelling.h"
#include "cli/top/view_file.h"
#include "cli/top/words.h"

#define CHOOSE_HINT "Esc closes, Enter chooses"
#define TOGGLE_HINT "Esc closes, Space switches"
#define USUAL_VIEW_FILE "pmukit-view.json"

enum {
    ALL_MODES = PMK_MODE_USER | PMK_MODE_KERNEL | PMK_MODE_HYPERVISOR
};

static const view *view_of(const dialog *self)
{
    return &self->running->setup;
}

static void add_event(void *user, const char *name, const char *help, bool certain)
{
    dialog *self = user;
    const view *setup = view_of(self);
    choice *added = dialog_add(self, name, help, 0);
    added->event = copy_string(name);
    added->asked = certain;
    added->marked =
        self->row < setup->count && !strcmp(name, setup->counters[self->row].event.whole.at);
}

static void fill_events(dialog *self)
{
    const target *on = self->running->session.on;
    on->scheme->counters->offer(on, add_event, self);
}

static int accept_event(dialog *self, const choice *taken, view *wanted, pmk_problem *outcome)
{
    const char *event = taken != NULL ? taken->event : self->typed;
    if (self->row == wanted->count)
        return view_add_events(wanted, event, outcome);
    wanted->counters[self->row].enabled = true;
    return view_set_event(&wanted->counters[self->row], event, outcome);
}

const dialog_kind event_dialog = {.title = "Event",
                                  .prompt = "Search:",
                                  .hint = "Esc closes, Enter chooses, Tab takes the text as typed",
                                  .searches = true,
                                  .fill = fill_events,
                                  .accept = accept_event};

/* For choices whose value is the row that their event goes to. */
static int accept_respelt(dialog *self, const choice *taken, view *wanted, pmk_problem *outcome)
{
    (void)self;
    return view_set_event(&wanted->counters[taken->value], taken->event, outcome);
}

static void fill_modes(dialog *self)
{
    static const char *const names[][2] = {{"User", "applications and unprivileged tasks (EL0)"},
                                           {"Kernel", "the privileged modes (EL1)"},
                                           {"Hypervisor", "Hyp mode (EL2)"}};
    const pmk_spec *event = &view_of(self)->counters[self->row].event;
    unsigned counted = event->modes != 0 ? event->modes : ALL_MODES;
    for (unsigned index = 0; index < PMK_LENGTH(names); index++) {
        unsigned then = counted ^ 1U << index;
        choice *added = dialog_add(self, names[index][0], names[index][1], (int)self->row);
        added->marked = (counted >> index & 1) == 0;
        added->event = spell_with_modes(event, then != ALL_MODES ? then : 0);
        added->asked = then == ALL_MODES;
        if (then == 0)
            added->lack = copy_string("no mode would be left: switch the counter off instead");
    }
}

const dialog_kind modes_dialog = {.title = "Do not count in",
                                  .hint = TOGGLE_HINT,
                                  .toggles = true,
                                  .fill = fill_modes,
                                  .accept = accept_respelt};

static void fill_cycles(dialog *self)
{
    static const char *const flags[][3] = {
        {"divider", "Divider", "step once in 64 cycles; figures stay in cycles"},
        {"long", "Long counter", "overflow at 64 bits, not at 32"}};
    const view *setup = view_of(self);
    bool on_cycles = self->row < setup->count && spells_cycles(&setup->counters[self->row].event);
    int row = on_cycles ? (int)self->row : view_cycle_row(setup);
    pmk_spec cycles = {.whole = pmk_text_of("cycles"), .name = pmk_text_of("cycles")};
    const pmk_spec *event = row >= 0 ? &setup->counters[row].event : &cycles;
    for (size_t index = 0; index < PMK_LENGTH(flags); index++) {
        choice *added = dialog_add(self, flags[index][1], flags[index][2], row);
        added->marked = added->asked = spelt_flag(event, flags[index][0]);
        added->event = spell_with_flag(event, flags[index][0], !added->marked);
        if (self->running->session.on->scheme->has_processes && !added->marked)
            added->lack = copy_string("the kernel sets the cycle counter up, and keeps 64 bits");
        else if (row < 0)
            added->lack = copy_string("no counter counts cycles: add one with a");
        else if (!added->marked && spelt_flag(event, flags[1 - index][0]))
            added->lack = copy_string("the divider and the long counter exclude each other");
    }
}

const dialog_kind cycles_dialog = {.title = "Cycle counter",
                                   .hint = TOGGLE_HINT,
                                   .toggles = true,
                                   .fill = fill_cycles,
                                   .accept = accept_respelt};

static void fill_ratios(dialog *self)
{
    const view *setup = view_of(self);
    int cycles = view_cycle_row(setup);
    dialog_add(self, "nothing", NULL, RATIO_NONE);
    choice *added = dialog_add(self, "the cycle counter", NULL, RATIO_CYCLES);
    if (cycles < 0 || cycles == (int)self->row)
        added->lack = copy_string(cycles < 0 ? "no counter counts cycles: add one with a"
                                             : "that is this counter");
    for (size_t row = 0; row < setup->count; row++) {
        char *label = format_string("#%zu %s", row + 1, words_event(self->running, row));
        if (row != self->row)
            dialog_add(self, label, NULL, (int)row + 1);
        free(label);
    }
    int now =
        view_divisor_row(setup, self->row) < 0 ? RATIO_NONE : setup->counters[self->row].ratio;
    for (size_t index = 0; index < self->count; index++)
        self->choices[index].marked = self->choices[index].value == now;
}

static int accept_ratio(dialog *self, const choice *taken, view *wanted, pmk_problem *outcome)
{
    (void)outcome;
    wanted->counters[self->row].ratio = taken->value;
    return 0;
}

const dialog_kind ratio_dialog = {
    .title = "Ratio to", .hint = CHOOSE_HINT, .fill = fill_ratios, .accept = accept_ratio};

static void fill_intervals(dialog *self)
{
    static const char *const usual[] = {"100ms", "250ms", "500ms", "1s", "2s", "5s", "10s"};
    interval_text now = view_interval_text(view_of(self)->interval_ns);
    for (size_t index = 0; index < PMK_LENGTH(usual); index++)
        dialog_add(self, usual[index], NULL, 0)->marked = strcmp(usual[index], now.text) == 0;
}

static int accept_interval(dialog *self, const choice *taken, view *wanted, pmk_problem *outcome)
{
    return view_set_interval(wanted, taken != NULL ? taken->label : self->typed, outcome);
}

const dialog_kind interval_dialog = {.title = "Interval",
                                     .prompt = "Type a time, or choose:",
                                     .hint = CHOOSE_HINT,
                                     .fill = fill_intervals,
                                     .accept = accept_interval};

static void fill_columns(dialog *self)
{
    static const char *const details[COLUMN_COUNT] = {
        [COLUMN_UNIT] = "the unit that counts the event",
        [COLUMN_TOTAL] = "events since the last reset",
        [COLUMN_RATE] = "events per second in the last update",
        [COLUMN_MEAN] = "events per second since the last reset",
        [COLUMN_PEAK] = "the highest rate since the last reset",
        [COLUMN_RATIO] = "to another counter, in the last update",
        [COLUMN_STATUS] = "ok, estimated, suspect, unavailable, missed or off",
        [COLUMN_HISTORY] = "graphs of the recent rates"};
    for (int which = 0; which < COLUMN_COUNT; which++)
        dialog_add(self, column_names[which], details[which], which)->marked =
            !view_of(self)->hidden[which];
}

static int accept_column(dialog *self, const choice *taken, view *wanted, pmk_problem *outcome)
{
    (void)self;
    (void)outcome;
    wanted->hidden[taken->value] = taken->marked;
    return 0;
}

const dialog_kind columns_dialog = {.title = "Columns, where they fit",
                                    .hint = TOGGLE_HINT,
                                    .toggles = true,
                                    .fill = fill_columns,
                                    .accept = accept_column};

static void fill_themes(dialog *self)
{
    static const char *const details[THEME_COUNT] = {
        "for a dark background", "for a light background", "one warm colour", "no colours"};
    const char *colourless = terminal_colourless();
    for (int theme = 0; theme < THEME_COUNT; theme++) {
        choice *added = dialog_add(self, theme_names[theme], details[theme], theme);
        added->marked = theme == (int)(colourless != NULL ? THEME_NONE : view_of(self)->theme);
        added->lack = theme != THEME_NONE ? copy_string(colourless) : NULL;
    }
}

static int accept_theme(dialog *self, const choice *taken, view *wanted, pmk_problem *outcome)
{
    (void)self;
    (void)outcome;
    wanted->theme = (enum theme)taken->value;
    return 0;
}

const dialog_kind theme_dialog = {
    .title = "Colours", .hint = CHOOSE_HINT, .fill = fill_themes, .accept = accept_theme};

static void fill_files(dialog *self)
{
    const char *given = self->running->settings->view_path;
    dialog_add(self, given != NULL ? given : USUAL_VIEW_FILE, NULL, 0);
}

static int accept_save(dialog *self, const choice *taken, view *wanted, pmk_problem *outcome)
{
    const char *path = taken != NULL ? taken->label : self->typed;
    if (view_save(wanted, path, outcome) != 0)
        return -1;
    pmk_describe(outcome, PMK_BAD_INPUT, "Saved. Start with it: pmukit top --view %s", path);
    return 0;
}

static int accept_load(dialog *self, const choice *taken, view *wanted, pmk_problem *outcome)
{
    const char *path = taken != NULL ? taken->label : self->typed;
    if (view_load(wanted, path, outcome) != 0)
        return -1;
    pmk_describe(outcome, PMK_BAD_INPUT, "Loaded %s", path);
    return 0;
}

const dialog_kind save_dialog = {.title = "Save the view",
                                 .prompt = "Type a file name, or take:",
                                 .hint = "Esc closes, Enter saves",
                                 .fill = fill_files,
                                 .accept = accept_save};

const dialog_kind load_dialog = {.title = "Load a view",
                                 .prompt = "Type a file name, or take:",
                                 .hint = "Esc closes, Enter loads",
                                 .fill = fill_files,
                                 .accept = accept_load};
