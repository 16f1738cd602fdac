/* The live view's loop, and its keys. */
#include "cli/top/screen.h"

#include <stdlib.h>

#include "cli/top/snippet.h"
#include "os/signals.h"
#include "os/terminal.h"

enum {
    ACCOUNTS_PER_PAGE = 5,
    MOST_KEYS_AT_ONCE = 64
};

static void fill_help(dialog *self)
{
    static const char *const keys[][2] = {
        {"q", "Quit, and leave the target as it was found"},
        {"Up Down", "Select a counter (also k j); PgUp PgDn scroll the firmware"},
        {"p", "Automatic update on or off"},
        {"r", "Refresh once"},
        {"i", "Interval"},
        {"z", "Reset the counters to zero"},
        {"u", "Enable or disable the whole unit"},
        {"Space", "Enable or disable the counter"},
        {"e Enter", "Choose its event from a searchable list"},
        {"m", "Modes in which it does not count"},
        {"t", "Its ratio: to the cycle counter, or to any other"},
        {"a d", "Add a counter; delete this one"},
        {"c", "Cycle counter: divider and long counter"},
        {"f", "Show or hide columns"},
        {"C", "Colours"},
        {"s l", "Save the view to a file; load one"},
        {"y", "Copy a Python snippet, to the clipboard and a file"},
        {"? h F1", "This help"},
        {"Mouse", "Click selects, the wheel scrolls, right click opens a menu"},
        {"", "Figures: ~ estimated, ? suspect, - none; x a missed update"}};
    for (size_t index = 0; index < PMK_LENGTH(keys); index++)
        dialog_add(self, keys[index][0], keys[index][1], 0);
}

static const dialog_kind help_dialog = {.title = "Keys", .hint = "Esc closes", .fill = fill_help};

static void fill_menu(dialog *self)
{
    static const struct {
        const char *label;
        int key;
        bool needs_row;
    } items[] = {{"Event", 'e', true},
                 {"Ratio", 't', true},
                 {"Do not count in", 'm', true},
                 {"Enable or disable", ' ', true},
                 {"Delete the counter", 'd', true},
                 {"Add a counter", 'a', false},
                 {"Refresh", 'r', false},
                 {"Reset the counters", 'z', false},
                 {"Copy a Python snippet", 'y', false},
                 {"Columns", 'f', false},
                 {"Colours", 'C', false},
                 {"Help", '?', false}};
    for (size_t index = 0; index < PMK_LENGTH(items); index++) {
        char letter[] = {(char)items[index].key, '\0'};
        if (!items[index].needs_row || self->row < self->running->setup.count)
            dialog_add(self, items[index].label, *letter == ' ' ? "Space" : letter,
                       items[index].key);
    }
}

static int accept_menu(dialog *self, const choice *taken, view *wanted, pmk_problem *outcome)
{
    (void)wanted, (void)outcome;
    self->chosen_key = taken->value;
    return 0;
}

static const dialog_kind menu_dialog = {
    .title = "Menu", .hint = "Esc closes, Enter chooses", .fill = fill_menu, .accept = accept_menu};

static const struct {
    int key;
    bool needs_row;
    const dialog_kind *kind;
} dialog_keys[] = {{'?', false, &help_dialog},          {'h', false, &help_dialog},
                   {PRESS_HELP, false, &help_dialog},   {'e', false, &event_dialog},
                   {PRESS_ENTER, false, &event_dialog}, {'a', false, &event_dialog},
                   {'m', true, &modes_dialog},          {'t', true, &ratio_dialog},
                   {'c', false, &cycles_dialog},        {'i', false, &interval_dialog},
                   {'f', false, &columns_dialog},       {'C', false, &theme_dialog},
                   {'s', false, &save_dialog},          {'l', false, &load_dialog}};

static void copy_snippet(screen *shown)
{
    pmk_problem *message = &shown->message;
    char *text = snippet_text(shown->running);
    char *name = snippet_save(text, message);
    terminal_copy(text);
    shown->message_is_good = name != NULL;
    if (name != NULL)
        pmk_describe(message, PMK_FAILED, "Python snippet sent to the clipboard and written to %s",
                     name);
    else
        pmk_problem_append(message, "; the snippet was sent to the clipboard only");
    free(name);
    free(text);
}

static void change_view(screen *shown, int key)
{
    view wanted = shown->running->setup;
    bool has_row = shown->row < wanted.count;
    if (key == 'p')
        wanted.automatic = !wanted.automatic;
    else if (key == 'u')
        wanted.enabled = !wanted.enabled;
    else if (key == ' ' && has_row)
        wanted.counters[shown->row].enabled = !wanted.counters[shown->row].enabled;
    else if ((key == 'd' || key == PRESS_DELETE) && has_row)
        view_remove(&wanted, shown->row);
    else
        return;
    (void)monitor_apply(shown->running, &wanted, &shown->message);
}

static void press_on_table(screen *shown, int key)
{
    size_t rows = shown->running->setup.count;
    for (size_t index = 0; index < PMK_LENGTH(dialog_keys); index++) {
        if (dialog_keys[index].key == key && (rows > 0 || !dialog_keys[index].needs_row))
            dialog_open(&shown->asking, dialog_keys[index].kind, shown->running,
                        key == 'a' ? rows : shown->row);
    }
    if (key == PRESS_UP || key == 'k')
        shown->row -= shown->row > 0;
    else if (key == PRESS_DOWN || key == 'j')
        shown->row++;
    else if (key == PRESS_HOME || key == PRESS_END)
        shown->row = key == PRESS_HOME ? 0 : rows;
    else if (key == PRESS_PAGE_UP)
        shown->first_account -=
            shown->first_account < ACCOUNTS_PER_PAGE ? shown->first_account : ACCOUNTS_PER_PAGE;
    else if (key == PRESS_PAGE_DOWN)
        shown->first_account += ACCOUNTS_PER_PAGE;
    else if (key == 'r')
        shown->quitting = monitor_update(shown->running) != GOING_ON;
    else if (key == 'z')
        monitor_reset(shown->running);
    else if (key == 'y')
        copy_snippet(shown);
    else
        change_view(shown, key);
}

static void use_mouse(screen *shown, int key)
{
    int line = terminal_pointer_line(shown->counters);
    bool down = key == PRESS_WHEEL_DOWN;
    if (down || key == PRESS_WHEEL_UP) {
        if (terminal_pointer_line(shown->accounts) < 0)
            press_on_table(shown, down ? PRESS_DOWN : PRESS_UP);
        else if (down)
            shown->first_account++;
        else
            shown->first_account -= shown->first_account > 0;
        return;
    }
    if (line >= 0)
        shown->row = shown->first_row + (size_t)line;
    if (key == PRESS_RIGHT_CLICK)
        dialog_open(&shown->asking,
                    terminal_pointer_line(shown->titles) >= 0 ? &columns_dialog : &menu_dialog,
                    shown->running, shown->row);
}

static void press(screen *shown, int key)
{
    const dialog_kind *asking = shown->asking.kind;
    const view *setup = &shown->running->setup;
    size_t rows = setup->count;
    shown->message.text[0] = '\0';
    shown->message_is_good = asking != NULL;
    if (key == PRESS_HANG_UP || (key == 'q' && (asking == NULL || asking->prompt == NULL)))
        shown->quitting = true;
    else if (asking != NULL)
        dialog_press(&shown->asking, key, &shown->message);
    else if (key >= PRESS_CLICK && key <= PRESS_WHEEL_DOWN)
        use_mouse(shown, key);
    else
        press_on_table(shown, key);
    if (asking == &menu_dialog && shown->asking.chosen_key != 0) {
        shown->message_is_good = false;
        press_on_table(shown, shown->asking.chosen_key);
    }
    if (shown->row >= setup->count || (asking == &event_dialog && setup->count > rows))
        shown->row = setup->count - (setup->count > 0);
}

/* Passes on what a route or a file reader had to say. */
static bool show_notes(screen *shown)
{
    char line[sizeof shown->message.text];
    bool any = false;
    while (tty_take_note(line, sizeof line)) {
        pmk_describe(&shown->message, PMK_FAILED, "%s", line);
        shown->message_is_good = false;
        any = true;
    }
    return any;
}

/* Takes all the keys that are waiting, so that typing ahead is not drawn key by key. Returns
 * whether there was one. */
static bool take_keys(screen *shown, uint64_t deadline_ns)
{
    int key = terminal_key(deadline_ns);
    bool any = key != PRESS_NOTHING;
    for (unsigned taken = 1; key != PRESS_NOTHING; key = terminal_key(0), taken++) {
        if (key != PRESS_REDRAW)
            press(shown, key);
        if (shown->quitting || taken == MOST_KEYS_AT_ONCE)
            break;
    }
    return any;
}

/* Changes whenever the monitor has something new to show. */
static uint64_t revision_of(const monitor *running)
{
    const source *firmware = running->firmware;
    const source *link = monitor_link(running);
    return (running->reads << 8) + (link != NULL ? link->state << 4 : 0) +
           (firmware != NULL ? firmware->state : 0);
}

static enum ending draw_and_take_keys(void *user, uint64_t deadline_ns)
{
    screen *shown = user;
    /* A dialog knows its counter by the row's number. */
    shown->outdated |= shown->asking.kind == NULL && monitor_follow_firmware(shown->running);
    uint64_t revision = revision_of(shown->running);
    if (show_notes(shown) || shown->outdated || revision != shown->revision)
        draw_screen(shown);
    shown->revision = revision;
    shown->outdated = take_keys(shown, deadline_ns);
    return stop_signal() != 0 ? INTERRUPTED : shown->quitting ? FINISHED : GOING_ON;
}

void screen_run(monitor *running)
{
    screen shown = {.running = running, .outdated = true};
    pmk_problem none;
    terminal_set_theme(running->setup.theme);
    (void)session_run(&running->session, draw_and_take_keys, &shown, &none);
    dialog_close(&shown.asking);
}
