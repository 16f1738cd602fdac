#include "os/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/signals.h"

#define GRACE_NS (2 * PMK_NS_PER_SECOND)

enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNALLED = 128
};

static const int signals[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP};
#define SIGNAL_COUNT (sizeof signals / sizeof *signals)

static struct sigaction earlier[SIGNAL_COUNT];
static volatile sig_atomic_t running_pid, stop_signals;
static struct sigaction first_sigpipe;
static child *released;

void child_note_signals(void)
{
    sigaction(SIGPIPE, NULL, &first_sigpipe);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    int saved = errno;
    (void)context;
    for (size_t index = 1; index < SIGNAL_COUNT; index++) {
        if (signals[index] != number)
            continue;
        stop_signals++;
        if (earlier[index].sa_handler != SIG_DFL)
            earlier[index].sa_handler(number);
        /* A terminal's Ctrl-C has reached the whole process group already. */
        if (running_pid > 0 && (number != SIGINT || info->si_code == SI_USER))
            kill(running_pid, number);
    }
    errno = saved;
}

static void take_signals(void)
{
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_NOCLDSTOP};
    stop_signals = 0;
    for (size_t index = 0; index < SIGNAL_COUNT; index++) {
        sigaction(signals[index], NULL, &earlier[index]);
        /* An ignored SIGCHLD would make the kernel throw the exit status away. */
        if (signals[index] == SIGCHLD || earlier[index].sa_handler != SIG_IGN)
            sigaction(signals[index], &action, NULL);
    }
}

static void give_back_signals(void)
{
    for (size_t index = 0; index < SIGNAL_COUNT; index++)
        sigaction(signals[index], &earlier[index], NULL);
}

static _Noreturn void be_child(char **arguments, int gate, const sigset_t *mask)
{
    char go;
    for (size_t index = 0; index < SIGNAL_COUNT; index++)
        signal(signals[index], earlier[index].sa_handler == SIG_IGN ? SIG_IGN : SIG_DFL);
    sigaction(SIGPIPE, &first_sigpipe, NULL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    defer_suspension(false);
    if (read(gate, &go, 1) != 1)
        _exit(EXIT_CANNOT_RUN);
    execvp(arguments[0], arguments);
    int error = errno;
    bool told = write(gate, &error, sizeof error) > 0;
    _exit(told && error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static void block_signals(sigset_t *usual)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, usual);
}

int child_prepare(child *self, char **arguments, pmk_problem *problem)
{
    int ends[2];
    sigset_t usual;
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return pmk_fail(problem, PMK_FAILED, "cannot start a process: %s", strerror(errno));
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    block_signals(&usual);
    take_signals();
    *self = (child){.arguments = arguments, .pid = fork(), .gate = ends[0], .watched = -1};
    int error = errno;
    if (self->pid == 0) {
        close(ends[0]);
        be_child(arguments, ends[1], &usual);
    }
    running_pid = self->pid;
    sigprocmask(SIG_SETMASK, &usual, NULL);
    close(ends[1]);
    if (self->pid > 0)
        return 0;
    close(ends[0]);
    give_back_signals();
    return pmk_fail(problem, PMK_FAILED, "cannot start a process: %s", strerror(error));
}

static bool reap(child *self)
{
    int how = 0;
    if (waitpid(self->pid, &how, WNOHANG) == 0)
        return false;
    running_pid = 0;
    give_back_signals();
    self->signal = WIFSIGNALED(how) ? WTERMSIG(how) : 0;
    self->status = self->signal != 0 ? EXIT_SIGNALLED + self->signal : WEXITSTATUS(how);
    return self->ended = true;
}

static bool wait_once(child *self, uint64_t deadline_ns, int watched)
{
    sigset_t usual;
    if (self->ended)
        return true;
    /* Blocked between the test and the wait, or its end could slip in there. */
    block_signals(&usual);
    uint64_t now = pmk_now_ns();
    if (!reap(self) && now < deadline_ns) {
        struct timespec wait = pmk_timespec_of(pmk_earliest(deadline_ns - now, PMK_NS_PER_SECOND));
        sigset_t waiting = usual;
        sigdelset(&waiting, SIGCHLD);
        fd_set readable;
        FD_ZERO(&readable);
        if (watched >= 0)
            FD_SET(watched, &readable);
        pselect(watched + 1, &readable, NULL, NULL, &wait, &waiting);
        reap(self);
    }
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return self->ended;
}

static void wait_to_the_end(child *self)
{
    while (!wait_once(self, PMK_NEVER, -1))
        continue;
}

int child_release(child *self, pmk_problem *problem)
{
    int error = 0;
    released = self;
    ssize_t got = write(self->gate, "", 1);
    if (got == 1) {
        while ((got = read(self->gate, &error, sizeof error)) < 0 && errno == EINTR)
            continue;
    }
    close(self->gate);
    self->gate = -1;
    if (got != (ssize_t)sizeof error)
        return 0;
    wait_to_the_end(self);
    bool searched = error == ENOENT && strchr(self->arguments[0], '/') == NULL;
    return pmk_fail(problem, PMK_FAILED, "cannot run '%s': %s", self->arguments[0],
                    searched ? "no such command in PATH" : strerror(error));
}

bool child_wait(child *self, uint64_t deadline_ns)
{
    bool to_warn = self->warning_due != 0 && self->warned_at == 0;
    if (wait_once(self, to_warn ? pmk_earliest(deadline_ns, self->warning_due) : deadline_ns,
                  self->watched))
        return true;
    uint64_t now = pmk_now_ns();
    if (self->warned_at != 0 && stop_signals > self->warned_at) {
        kill(self->pid, SIGKILL);
    } else if (to_warn && now >= self->warning_due) {
        self->warned_at = stop_signals;
        note("waiting for %s to end; interrupt again to kill it", self->arguments[0]);
    } else if (self->warning_due == 0 && stop_signals > 0) {
        self->warning_due = now + PMK_NS_PER_SECOND;
    }
    return false;
}

void child_end(child *self)
{
    if (self->gate >= 0) {
        close(self->gate);
        self->gate = -1;
    } else if (!self->ended) {
        uint64_t deadline_ns = pmk_now_ns() + GRACE_NS;
        kill(self->pid, SIGTERM);
        while (!wait_once(self, deadline_ns, -1) && pmk_now_ns() < deadline_ns)
            continue;
        if (!self->ended)
            kill(self->pid, SIGKILL);
    }
    wait_to_the_end(self);
    released = NULL;
}

bool child_died_of_ending(const child *self)
{
    return self->signal == SIGTERM || self->signal == SIGKILL;
}

int child_wait_for_released(void)
{
    if (released == NULL)
        return 0;
    wait_to_the_end(released);
    return released->status;
}
