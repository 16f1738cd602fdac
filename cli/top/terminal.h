/* The terminal: all that top needs of ncurses. Coordinates are a line and a column from 0, and
 * whatever falls outside the screen is left out. */
#ifndef CLI_TOP_TERMINAL_H
#define CLI_TOP_TERMINAL_H

#include "cli/top/view.h"
#include "os/lib/clock.h"

enum style {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_BAR,
    STYLE_SELECTED,
    STYLE_ACCENT,
    STYLE_GOOD,
    STYLE_DOUBT,
    STYLE_BAD,
    STYLE_GRAPH, /* the first of GRAPH_STYLES */
    GRAPH_STYLES = 4,
    STYLE_COUNT = STYLE_GRAPH + GRAPH_STYLES
};

/* A key is a character, or one of these. */
enum {
    PRESS_NOTHING = 0,
    PRESS_ENTER = '\n',
    PRESS_ESCAPE = 27,
    PRESS_BACKSPACE = 127,
    PRESS_UP = 0x110000,
    PRESS_DOWN,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_HOME,
    PRESS_END,
    PRESS_DELETE,
    PRESS_HELP,
    PRESS_CLICK, /* these four are the mouse's, and terminal_pointer_line() tells where */
    PRESS_RIGHT_CLICK,
    PRESS_WHEEL_UP,
    PRESS_WHEEL_DOWN,
    PRESS_REDRAW, /* no key: the size changed, or the like */
    PRESS_HANG_UP
};

/* Takes over the terminal until terminal_close() or the end of the process, however it ends. */
int terminal_open(pmk_problem *problem);
void terminal_close(void);

/* Why the terminal shows no colours, or null if it can. */
const char *terminal_colourless(void);
void terminal_set_theme(enum theme chosen);

/* Waits for a key until pmk_now_ns() reaches the deadline, or a signal comes. */
int terminal_key(uint64_t deadline_ns);

/* Asks the terminal to put the text on the clipboard. */
void terminal_copy(const char *text);

/* Chooses by whether the terminal speaks UTF-8. */
const char *terminal_symbol(const char *unicode, const char *ascii);

typedef struct area {
    int top, left, height, width;
} area;

/* The line, counted from the area's top, at which the mouse was last used; -1 if outside it. */
int terminal_pointer_line(area within);

/* A frame starts blank, and reaches the terminal when it is shown. */
area terminal_begin_frame(void);
void terminal_show_frame(void);

/* Draws at most `width` columns, ending with an ellipsis if that cuts the text. Control characters
 * are made harmless. Returns the columns used. */
int terminal_text(int line, int column, int width, enum style look, const char *text);
int terminal_text_width(const char *text);

/* Breaks the text at spaces into the area. Returns the lines that it takes there; with `draw`
 * false that is all it does. */
int terminal_paragraph(area within, enum style look, const char *text, bool draw);

void terminal_fill(int line, int column, int width, enum style look, const char *symbol);

/* One cell of a bar, filled from the bottom by 1 to 8 eighths. */
void terminal_bar(int line, int column, enum style look, int eighths);

#endif
