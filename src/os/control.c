#include "os/control.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/text.h"
#include "os/signals.h"

static int use_descriptor(const char *number, int unwanted_mode, pmk_problem *problem)
{
    uint64_t descriptor;
    if (!pmk_parse_unsigned(pmk_text_of(number), 10, &descriptor) || descriptor >= FD_SETSIZE)
        return pmk_fail(problem, PMK_BAD_INPUT, "--control takes descriptors below %d, not '%s'",
                        FD_SETSIZE, number);
    int flags = fcntl((int)descriptor, F_GETFL);
    /* Only pmukit's own files are closed on exec: what it inherited was not. */
    if (flags < 0 || (flags & O_ACCMODE) == unwanted_mode ||
        (fcntl((int)descriptor, F_GETFD) & FD_CLOEXEC) != 0)
        return pmk_fail(
            problem, PMK_BAD_INPUT,
            "--control: descriptor %s is not open for %s: open a FIFO with exec %s<>FIFO", number,
            unwanted_mode == O_WRONLY ? "reading" : "writing", number);
    return (int)descriptor;
}

/* For reading and writing, so that neither end has to wait for the other. */
static int open_fifo(const char *path, pmk_problem *problem)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISFIFO(file.st_mode))
        return pmk_fail(problem, PMK_BAD_INPUT, "--control: '%s' is no FIFO: make one with mkfifo",
                        path);
    int descriptor = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (descriptor >= 0 && descriptor < FD_SETSIZE)
        return descriptor;
    pmk_describe(problem, PMK_FAILED, "--control: cannot open %s: %s", path,
                 strerror(descriptor < 0 ? errno : EMFILE));
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

int control_open(control *made, const char *address, pmk_problem *problem)
{
    *made = (control){.commands = -1, .acks = -1, .owned = strncmp(address, "fifo:", 5) == 0};
    if (!made->owned && strncmp(address, "fd:", 3) != 0)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "--control takes fifo:PATH[,ACK-PATH] or fd:N[,ACK-N], not '%s'", address);
    char *first = copy_string(strchr(address, ':') + 1);
    char *second = first + strcspn(first, ",");
    if (*second != '\0')
        *second++ = '\0';
    made->commands =
        made->owned ? open_fifo(first, problem) : use_descriptor(first, O_WRONLY, problem);
    bool has_acks = made->commands >= 0 && *second != '\0';
    if (has_acks)
        made->acks =
            made->owned ? open_fifo(second, problem) : use_descriptor(second, O_RDONLY, problem);
    free(first);
    return made->commands < 0 || (has_acks && made->acks < 0) ? -1 : 0;
}

void control_close(control *gone)
{
    if (gone->owned && gone->commands >= 0)
        close(gone->commands);
    if (gone->owned && gone->acks >= 0)
        close(gone->acks);
}

bool control_wait(const control *self, uint64_t deadline_ns)
{
    sigset_t all;
    sigset_t usual;
    fd_set readable;
    if (self->commands < 0)
        return sleep_until(deadline_ns);
    FD_ZERO(&readable);
    FD_SET(self->commands, &readable);
    /* Blocked between the test and the wait, or a signal could slip in there. */
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &usual);
    uint64_t now = pmk_now_ns();
    if (stop_signal() == 0 && now < deadline_ns) {
        struct timespec wait = {0, (long)pmk_earliest(deadline_ns - now, PMK_NS_PER_SECOND - 1)};
        pselect(self->commands + 1, &readable, NULL, NULL, &wait, &usual);
    }
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return stop_signal() == 0;
}

/* Without waiting. Bytes are taken singly, since the descriptor's flags are not ours to change. */
static bool take_byte(control *self, char *byte)
{
    struct pollfd channel = {.fd = self->commands, .events = POLLIN};
    if (self->commands < 0 || poll(&channel, 1, 0) <= 0)
        return false;
    ssize_t length = read(self->commands, byte, 1);
    if (length == 0 || (length < 0 && errno != EAGAIN && errno != EINTR))
        self->commands = -1;
    return length == 1;
}

/* Programs end a command with a newline, a zero byte, both, or nothing at all. */
bool control_take(control *self, char *command, size_t size)
{
    size_t length = 0;
    char byte;
    for (size_t taken = 0; taken + 1 < size && take_byte(self, &byte); taken++) {
        if (byte != '\n' && byte != '\r' && byte != '\0')
            command[length++] = byte;
        else if (length > 0)
            break;
    }
    command[length] = '\0';
    return length > 0;
}

void control_acknowledge(const control *self)
{
    static const char ack[] = "ack\n"; /* perf sends the zero byte too, and programs read five */
    if (self->acks >= 0 && write(self->acks, ack, sizeof ack) < 0)
        note("cannot acknowledge a command of --control: %s", strerror(errno));
}
