/* The live view of top --functions, and its keys. */
#include "cli/top/functions.h"

#ifdef PMK_WITH_CURSES

#include <stdlib.h>
#include <string.h>

#include "cli/top/terminal.h"
#include "os/terminal.h"

enum {
    MOST_ROWS = 500,
    ROWS_PER_PAGE = 10,
    ROWS_PER_NOTCH = 3,
    MOST_REMARKS = 3
};

typedef struct function_screen {
    function_monitor *running;
    size_t first_row;
    uint64_t drawn_reads;
    bool drawn_failing;
    bool outdated;
    char last_note[256];
} function_screen;

/* Remarks go at the foot, and take their lines from the table. */
typedef struct foot {
    area *free_space;
    int lines;
} foot;

static void draw_remark(void *user, const char *sentence)
{
    foot *self = user;
    area *space = self->free_space;
    if (self->lines++ < MOST_REMARKS && space->height > 2 * MOST_REMARKS)
        terminal_text(space->top + --space->height, 1, space->width - 1, STYLE_DOUBT, sentence);
}

static void draw_rows(function_screen *self, area within)
{
    char *text = functions_table(self->running, MOST_ROWS);
    size_t rows = 0;
    for (const char *at = strchr(text, '\n'); at != NULL && at[1] != '\0';
         at = strchr(at + 1, '\n'))
        rows++;
    size_t room = within.height > 1 ? (size_t)within.height - 1 : 0;
    size_t last_start = rows > room ? rows - room : 0;
    self->first_row = self->first_row < last_start ? self->first_row : last_start;
    char *line = text;
    for (size_t index = 0, drawn = 0; *line != '\0' && drawn <= room; index++) {
        char *end = line + strcspn(line, "\n");
        bool is_last = *end == '\0';
        *end = '\0';
        if (index == 0 || index > self->first_row)
            terminal_text(within.top + (int)drawn++, 0, within.width,
                          index == 0 ? STYLE_STRONG : STYLE_PLAIN, line);
        line = end + !is_last;
    }
    free(text);
}

static void draw(function_screen *self)
{
    const function_monitor *running = self->running;
    area space = terminal_begin_frame();
    char *heading = functions_heading(running);
    char *title = format_string(" pmukit top  by %s%s", grouping_name(running->by),
                                running->paused ? "  paused" : "");
    terminal_fill(0, 0, space.width, STYLE_BAR, " ");
    terminal_text(0, 0, space.width, STYLE_BAR, title);
    terminal_text(1, 1, space.width - 1,
                  source_is_failing(running->taking.source) ? STYLE_BAD : STYLE_ACCENT, heading);
    terminal_text(space.height - 1, 1, space.width - 1, STYLE_FAINT,
                  "q quit  b by line, file, task, caller, symbol  p pause  z reset  Up Down");
    area rows = {3, 0, space.height - 4, space.width};
    foot remarks = {.free_space = &rows};
    if (self->last_note[0] != '\0')
        draw_remark(&remarks, self->last_note);
    if (running->recent.total.samples > 0)
        profile_remarks(&running->recent, draw_remark, &remarks);
    if (rows.height > 0)
        draw_rows(self, rows);
    terminal_show_frame();
    free(title);
    free(heading);
}

static void press(function_screen *self, int key)
{
    static const struct {
        int key, rows;
    } moves[] = {{PRESS_UP, -1},
                 {'k', -1},
                 {PRESS_DOWN, 1},
                 {'j', 1},
                 {PRESS_PAGE_UP, -ROWS_PER_PAGE},
                 {PRESS_PAGE_DOWN, ROWS_PER_PAGE},
                 {PRESS_WHEEL_UP, -ROWS_PER_NOTCH},
                 {PRESS_WHEEL_DOWN, ROWS_PER_NOTCH},
                 {PRESS_HOME, -MOST_ROWS},
                 {PRESS_END, MOST_ROWS},
                 {'b', -MOST_ROWS}};
    function_monitor *running = self->running;
    for (size_t index = 0; index < PMK_LENGTH(moves); index++) {
        int row = (int)self->first_row + moves[index].rows;
        if (moves[index].key == key)
            self->first_row = row > 0 ? (size_t)row : 0;
    }
    if (key == 'b')
        running->by = running->by == BY_SYMBOL ? BY_FUNCTION : running->by + 1;
    else if (key == 'p')
        running->paused = !running->paused;
    else if (key == 'z')
        functions_reset(running);
    if (key != PRESS_REDRAW)
        self->last_note[0] = '\0';
}

static enum ending draw_and_take_key(void *user, uint64_t deadline_ns)
{
    function_screen *self = user;
    const function_monitor *running = self->running;
    while (tty_take_note(self->last_note, sizeof self->last_note))
        self->outdated = true;
    if (self->outdated || self->drawn_reads != running->reads ||
        source_is_failing(running->taking.source) != self->drawn_failing)
        draw(self);
    self->drawn_reads = running->reads;
    self->drawn_failing = source_is_failing(running->taking.source);
    int key = terminal_key(deadline_ns);
    self->outdated = key != PRESS_NOTHING;
    for (; key != PRESS_NOTHING && key != 'q' && key != PRESS_HANG_UP; key = terminal_key(0))
        press(self, key);
    return stop_signal() != 0 ? INTERRUPTED : key != PRESS_NOTHING ? FINISHED : GOING_ON;
}

enum ending functions_screen_run(function_monitor *running, pmk_problem *problem)
{
    function_screen self = {.running = running, .outdated = true};
    return session_run(&running->session, draw_and_take_key, &self, problem);
}

#endif
