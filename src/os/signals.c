#include "os/signals.h"

#include <assert.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/select.h>
#include <unistd.h>

#include "port/port.h"

enum {
    MOST_CLEAN_UPS = 4,
    CLEAN_UP_SECONDS = 10
};

#define LONGEST_WAIT_NS (3600 * PMK_NS_PER_SECOND) /* fits a 32-bit time_t */
#define IS_AMONG(number, list) is_among(number, list, PMK_LENGTH(list))

static const int suspending[] = {SIGTSTP, SIGTTIN, SIGTTOU};
static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGSYS, SIGTRAP};
static const int harmless[] = {SIGCHLD, SIGCONT, SIGURG, SIGWINCH,
#ifdef SIGINFO
                               SIGINFO
#endif
};

static volatile sig_atomic_t received, stopping_in_order;
static volatile sig_atomic_t postponed; /* the signal to end with, once all is in order */
static struct sigaction earlier[NSIG];
static void (*volatile clean_ups[MOST_CLEAN_UPS])(void);
static volatile sig_atomic_t clean_up_count;
static pid_t owner; /* a forked child leaves the cleaning up to it */

static bool is_among(int number, const int *list, size_t count)
{
    while (count > 0 && list[count - 1] != number)
        count--;
    return count > 0;
}

static void on_fatal_signal(int number, siginfo_t *info, void *context)
{
    bool was_sent =
        (info->si_code == SI_USER || info->si_code == SI_QUEUE) && info->si_pid != owner;
    (void)context;
    if (number == SIGXFSZ)
        return;
    if (stopping_in_order && (was_sent || !IS_AMONG(number, crashes))) {
        if (number != SIGQUIT)
            postponed = number;
        raise(SIGTERM);
        return;
    }
    /* After a crash, cleaning up may hang. */
    signal(SIGALRM, SIG_DFL);
    alarm(CLEAN_UP_SECONDS);
    while (clean_up_count > 0 && getpid() == owner)
        clean_ups[--clean_up_count]();
    sigaction(number, &earlier[number], NULL);
    raise(number);
}

/* A signal that is ignored or has a handler stays so, but a crash's handler is called afterwards.
 */
static void catch_fatal_signals(void)
{
    struct sigaction action = {.sa_sigaction = on_fatal_signal, .sa_flags = SA_SIGINFO};
    if (owner != 0)
        return;
    owner = getpid();
    for (int number = 1; number < NSIG; number++) {
        if (IS_AMONG(number, harmless) || IS_AMONG(number, suspending) ||
            sigaction(number, NULL, &earlier[number]) != 0 || earlier[number].sa_handler == SIG_IGN)
            continue;
        if (earlier[number].sa_handler == SIG_DFL || IS_AMONG(number, crashes))
            sigaction(number, &action, NULL);
    }
}

void before_fatal_signal(void (*clean_up)(void))
{
    for (int index = 0; index < clean_up_count; index++) {
        if (clean_ups[index] == clean_up)
            return;
    }
    assert(clean_up_count < MOST_CLEAN_UPS);
    clean_ups[clean_up_count] = clean_up;
    clean_up_count++;
    catch_fatal_signals();
}

static void end_as_signalled(void)
{
    if (postponed != 0) {
        signal(postponed, SIG_DFL);
        raise(postponed);
    }
}

static void remember(int number)
{
    if (number != SIGPIPE)
        received = number;
}

void catch_stop_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    struct sigaction action = {.sa_handler = remember};
    if (stopping_in_order)
        return;
    catch_fatal_signals();
    for (size_t index = 0; index < PMK_LENGTH(numbers); index++) {
        /* nohup must keep working. */
        if (numbers[index] != SIGHUP || earlier[SIGHUP].sa_handler != SIG_IGN)
            sigaction(numbers[index], &action, NULL);
    }
    atexit(end_as_signalled);
    stopping_in_order = true;
}

void defer_suspension(bool on)
{
    static bool deferring;
    sigset_t set;
    if (on == deferring)
        return;
    deferring = on;
    sigemptyset(&set);
    for (size_t index = 0; index < PMK_LENGTH(suspending); index++)
        sigaddset(&set, suspending[index]);
    sigprocmask(on ? SIG_BLOCK : SIG_UNBLOCK, &set, NULL);
}

bool suspension_is_waiting(void)
{
    sigset_t pending;
    bool waiting = false;
    sigpending(&pending);
    for (size_t index = 0; index < PMK_LENGTH(suspending); index++)
        waiting |= sigismember(&pending, suspending[index]) == 1;
    return waiting;
}

int stop_signal(void)
{
    return received;
}

bool sleep_until(uint64_t deadline_ns)
{
    sigset_t all;
    sigset_t usual;
    /* Blocked between the test and the wait, or a signal could slip in there. */
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &usual);
    for (uint64_t now; received == 0 && (now = pmk_now_ns()) < deadline_ns;) {
        struct timespec wait = pmk_timespec_of(pmk_earliest(deadline_ns - now, LONGEST_WAIT_NS));
        pselect(0, NULL, NULL, NULL, &wait, &usual);
    }
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return received == 0;
}
