/* Taking the terminal over and giving it back, and reading its keys. */
#include "cli/top/terminal.h"

#include "os/terminal.h"

#ifdef PMK_WITH_CURSES

#define NCURSES_WIDECHAR 1 /* which only glibc implies */
#include <curses.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <term.h>

enum {
    ESCAPE_DELAY_MS = 50,
    CONTROL_L = 12,
    MOST_MOUSE_EVENTS = 8 /* that ncurses keeps */
};

/* What ncurses asks of every terminal that has a mouse, undone. */
#define MOUSE_OFF "\033[?1006;1000l"

/* Without releases, ncurses loses the press after one that it has filtered out. With clicks, it
 * merges a press and a release that arrive together, and two clicks in different places too. */
#define EDGES(button) NCURSES_MOUSE_MASK(button, NCURSES_BUTTON_PRESSED | NCURSES_BUTTON_RELEASED)

static const struct {
    mmask_t button;
    int key;
} mouse_keys[] = {{BUTTON1_PRESSED, PRESS_CLICK},
                  {BUTTON3_PRESSED, PRESS_RIGHT_CLICK},
                  {BUTTON4_PRESSED, PRESS_WHEEL_UP},
#if NCURSES_MOUSE_VERSION > 1
                  {BUTTON5_PRESSED, PRESS_WHEEL_DOWN}
#endif
};

static SCREEN *screen;
static MEVENT pointer;
static MEVENT mouse_events[MOST_MOUSE_EVENTS]; /* not yet passed on; the oldest is last */
static size_t mouse_event_count;

static const char *capability(const char *name)
{
    const char *text = tigetstr(name);
    return text != NULL && (intptr_t)text != -1 ? text : "";
}

/* Asked apart, since newterm() leaks when it fails. */
static bool can_place_cursor(void)
{
    int error;
    if (setupterm(NULL, fileno(stdout), &error) != OK)
        return false;
    bool can = *capability("cup") != '\0';
    del_curterm(cur_term);
    return can;
}

int terminal_open(pmk_problem *problem)
{
    /* Nothing else comes from the locale: numbers and saved views look the same everywhere. */
    setlocale(LC_CTYPE, "");
    tty_save_modes();
    if (!can_place_cursor() || (screen = newterm(NULL, stdout, stdin)) == NULL) {
        const char *name = getenv("TERM");
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the terminal '%s' cannot show the live view: set TERM, such as to xterm",
                        name != NULL ? name : "");
    }
    bool has_mouse = mousemask(EDGES(1) | EDGES(2) | EDGES(3) | EDGES(4) | EDGES(5), NULL) != 0;
    mouseinterval(0);
    char farewell[128]; /* leaves the full screen, for handlers that cannot call ncurses */
    snprintf(farewell, sizeof farewell, "%s%s%s%s%s", capability("sgr0"), capability("cnorm"),
             capability("rmkx"), has_mouse ? MOUSE_OFF : "", capability("rmcup"));
    atexit(terminal_close);
    tty_guard(farewell);
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    leaveok(stdscr, TRUE);
    typeahead(-1);
    set_escdelay(ESCAPE_DELAY_MS);
    /* Until it has been ended once, ncurses makes a system call for every move of the cursor. */
    endwin();
    refresh();
    curs_set(0);
    return 0;
}

void terminal_close(void)
{
    if (screen == NULL)
        return;
    endwin();
    delscreen(screen);
    screen = NULL;
    tty_unguard();
}

/* Events that arrive together come as one key, and ncurses gives the newest first. */
static void gather_mouse_events(void)
{
    while (mouse_event_count < MOST_MOUSE_EVENTS &&
           getmouse(&mouse_events[mouse_event_count]) == OK)
        mouse_event_count++;
}

static int next_mouse_key(void)
{
    MEVENT event = mouse_events[--mouse_event_count];
    for (size_t index = 0; index < PMK_LENGTH(mouse_keys); index++) {
        if ((event.bstate & mouse_keys[index].button) != 0) {
            pointer = event;
            return mouse_keys[index].key;
        }
    }
    return PRESS_REDRAW;
}

int terminal_pointer_line(area within)
{
    int line = pointer.y - within.top;
    int column = pointer.x - within.left;
    return line >= 0 && line < within.height && column >= 0 && column < within.width ? line : -1;
}

static int read_key(void)
{
    static const struct {
        wint_t code;
        int key;
    } named[] = {
        {KEY_UP, PRESS_UP},           {KEY_DOWN, PRESS_DOWN},   {KEY_PPAGE, PRESS_PAGE_UP},
        {KEY_NPAGE, PRESS_PAGE_DOWN}, {KEY_HOME, PRESS_HOME},   {KEY_END, PRESS_END},
        {KEY_DC, PRESS_DELETE},       {KEY_ENTER, PRESS_ENTER}, {KEY_BACKSPACE, PRESS_BACKSPACE},
        {KEY_F(1), PRESS_HELP}};
    if (mouse_event_count > 0)
        return next_mouse_key();
    wint_t code = 0;
    int kind = get_wch(&code);
    if (kind == ERR)
        return PRESS_NOTHING;
    if (kind == OK && code != CONTROL_L)
        return code == '\b' ? PRESS_BACKSPACE : (int)code;
    if (kind == KEY_CODE_YES && code == KEY_MOUSE)
        gather_mouse_events();
    for (size_t index = 0; index < sizeof named / sizeof *named; index++) {
        if (named[index].code == code)
            return named[index].key;
    }
    /* A window that is back at its old size has lost text, which ncurses takes to be there. */
    if (kind == OK || code == KEY_RESIZE)
        clearok(curscr, TRUE);
    return PRESS_REDRAW;
}

int terminal_key(uint64_t deadline_ns)
{
    int key = read_key();
    enum tty_input input = key == PRESS_NOTHING ? tty_wait_for_input(deadline_ns) : TTY_NOTHING;
    return input == TTY_READY ? read_key() : input == TTY_HUNG_UP ? PRESS_HANG_UP : key;
}

void terminal_copy(const char *text)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t length = strlen(text);
    fputs("\033]52;c;", stdout);
    for (size_t at = 0; at < length; at += 3) {
        uint32_t bits = 0;
        for (size_t byte = at; byte < PMK_END(at, 3); byte++)
            bits = bits << 8 | (byte < length ? (unsigned char)text[byte] : 0U);
        for (size_t digit = 0; digit < 4; digit++)
            putchar(at + digit <= length ? digits[bits >> (18 - 6 * digit) & 63] : '=');
    }
    fputs("\a", stdout);
    fflush(stdout);
}

#endif
