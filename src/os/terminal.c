#include "os/terminal.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "os/signals.h"

enum {
    LONGEST_WAIT_MS = 500 /* bounds the delay after a signal that came just before the wait */
};

static struct {
    bool guarding;
    struct termios found;
    char farewell[128];
    FILE *notes; /* stands in for standard error */
    int real_stderr;
    off_t notes_seen;
} held;

bool tty_can_draw(void)
{
    const char *kind = getenv("TERM");
    return isatty(STDOUT_FILENO) && kind != NULL && *kind != '\0' && strcmp(kind, "dumb") != 0;
}

bool tty_is_interactive(void)
{
    return isatty(STDIN_FILENO) && tty_can_draw();
}

void tty_size(unsigned *columns, unsigned *lines)
{
    struct winsize size;
    bool known = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col;
    *columns = known ? size.ws_col : 80;
    *lines = known ? size.ws_row : 24;
}

void tty_save_modes(void)
{
    tcgetattr(STDIN_FILENO, &held.found);
}

static void restore_terminal(void)
{
    if (held.guarding) {
        tcsetattr(STDIN_FILENO, TCSANOW, &held.found);
        ssize_t ignored = write(STDOUT_FILENO, held.farewell, strlen(held.farewell));
        (void)ignored;
    }
}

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

bool tty_take_note(char *text, size_t size)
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

void tty_guard(const char *farewell)
{
    snprintf(held.farewell, sizeof held.farewell, "%s", farewell);
    held.guarding = true;
    before_fatal_signal(restore_terminal);
    hold_notes();
}

void tty_unguard(void)
{
    held.guarding = false;
    release_notes();
}

enum tty_input tty_wait_for_input(uint64_t deadline_ns)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    uint64_t now = pmk_now_ns();
    if (now >= deadline_ns)
        return TTY_NOTHING;
    uint64_t wait_ms = (deadline_ns - now - 1) / PMK_NS_PER_MS + 1;
    if (poll(&input, 1, (int)pmk_earliest(wait_ms, LONGEST_WAIT_MS)) == 0)
        return TTY_NOTHING;
    return (input.revents & (POLLHUP | POLLERR | POLLNVAL)) != 0 ? TTY_HUNG_UP : TTY_READY;
}
