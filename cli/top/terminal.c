/* Taking the terminal over and giving it back, and reading its keys. */
#include "cli/top/terminal.h"

#include "os/lib/clock.h"

#ifdef PMK_WITH_CURSES

#include <curses.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

enum {
    ESCAPE_DELAY_MS = 50,
    LONGEST_WAIT_MS = 500, /* bounds the delay after a signal that came just before the wait */
    CONTROL_L = 12
};

static struct {
    SCREEN *screen;
    struct termios found;
    char farewell[128]; /* leaves the full screen, for handlers that cannot call ncurses */
    FILE *notes;        /* stands in for standard error */
    int real_stderr;
    off_t notes_seen;
} held;

static void restore_and_die(int number)
{
    if (held.screen != NULL) {
        tcsetattr(STDIN_FILENO, TCSANOW, &held.found);
        ssize_t ignored = write(STDOUT_FILENO, held.farewell, strlen(held.farewell));
        (void)ignored;
    }
    raise(number);
}

static void stop_in_order(int number)
{
    (void)number;
    raise(SIGTERM);
}

static void guard_against_signals(void)
{
    static const int deadly[] = {SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,  SIGABRT, SIGSYS,
                                 SIGTRAP, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGXFSZ};
    struct sigaction action = {.sa_handler = stop_in_order};
    sigaction(SIGQUIT, &action, NULL);
    action = (struct sigaction){.sa_handler = restore_and_die, .sa_flags = (int)SA_RESETHAND};
    for (size_t index = 0; index < sizeof deadly / sizeof *deadly; index++) {
        struct sigaction found;
        if (sigaction(deadly[index], NULL, &found) == 0 && found.sa_handler == SIG_DFL)
            sigaction(deadly[index], &action, NULL);
    }
}

static const char *capability(const char *name)
{
    const char *text = tigetstr(name);
    return text != NULL && (intptr_t)text != -1 ? text : "";
}

/* A route's notes would tear the picture. */
static void hold_notes(void)
{
    if (!isatty(STDERR_FILENO) || (held.notes = tmpfile()) == NULL)
        return;
    held.real_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    dup2(fileno(held.notes), STDERR_FILENO);
}

static void release_notes(void)
{
    if (held.notes == NULL)
        return;
    fflush(stderr);
    dup2(held.real_stderr, STDERR_FILENO);
    close(held.real_stderr);
    rewind(held.notes);
    for (int letter; (letter = getc(held.notes)) != EOF;)
        putc(letter, stderr);
    fclose(held.notes);
    held.notes = NULL;
}

bool terminal_take_note(char *text, size_t size)
{
    ssize_t got = held.notes ? pread(fileno(held.notes), text, size - 1, held.notes_seen) : 0;
    if (got <= 0)
        return false;
    text[got] = '\0';
    size_t length = strcspn(text, "\n");
    held.notes_seen += (off_t)length + (text[length] == '\n');
    text[length] = '\0';
    return true;
}

/* Asked apart, since newterm() leaks when it fails. */
static bool can_place_cursor(void)
{
    int error;
    if (setupterm(NULL, STDOUT_FILENO, &error) != OK)
        return false;
    bool can = *capability("cup") != '\0';
    del_curterm(cur_term);
    return can;
}

int terminal_open(pmk_problem *problem)
{
    /* Nothing else comes from the locale: numbers and saved views look the same everywhere. */
    setlocale(LC_CTYPE, "");
    tcgetattr(STDIN_FILENO, &held.found);
    if (!can_place_cursor() || (held.screen = newterm(NULL, stdout, stdin)) == NULL) {
        const char *name = getenv("TERM");
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the terminal '%s' cannot show the live view: set TERM, such as to xterm",
                        name != NULL ? name : "");
    }
    snprintf(held.farewell, sizeof held.farewell, "%s%s%s%s", capability("sgr0"),
             capability("cnorm"), capability("rmkx"), capability("rmcup"));
    atexit(terminal_close);
    guard_against_signals();
    hold_notes();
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
    if (held.screen == NULL)
        return;
    endwin();
    delscreen(held.screen);
    held.screen = NULL;
    release_notes();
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
    wint_t code = 0;
    int kind = get_wch(&code);
    if (kind == ERR)
        return PRESS_NOTHING;
    if (kind == OK && code != CONTROL_L)
        return code == '\b' ? PRESS_BACKSPACE : (int)code;
    for (size_t index = 0; index < sizeof named / sizeof *named; index++) {
        if (named[index].code == code)
            return named[index].key;
    }
    if (kind == OK)
        clearok(curscr, TRUE);
    return PRESS_REDRAW;
}

int terminal_key(uint64_t deadline_ns)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    int key = read_key();
    uint64_t now = pmk_now_ns();
    if (key != PRESS_NOTHING || now >= deadline_ns)
        return key;
    uint64_t wait_ms = (deadline_ns - now - 1) / PMK_NS_PER_MS + 1;
    if (poll(&input, 1, wait_ms < LONGEST_WAIT_MS ? (int)wait_ms : LONGEST_WAIT_MS) == 0)
        return PRESS_NOTHING;
    return (input.revents & (POLLHUP | POLLERR | POLLNVAL)) != 0 ? PRESS_HANG_UP : read_key();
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
