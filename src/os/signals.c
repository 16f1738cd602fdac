#include "os/signals.h"

#include <signal.h>
#include <sys/select.h>

static volatile sig_atomic_t received;

static void remember(int number)
{
    if (number != SIGPIPE)
        received = number;
}

void catch_stop_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    struct sigaction action = {.sa_handler = remember};
    for (size_t index = 0; index < sizeof numbers / sizeof *numbers; index++) {
        struct sigaction found;
        /* nohup must keep working. */
        if (sigaction(numbers[index], NULL, &found) == 0 &&
            (numbers[index] != SIGHUP || found.sa_handler != SIG_IGN))
            sigaction(numbers[index], &action, NULL);
    }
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
        uint64_t hour = 3600 * PMK_NS_PER_SECOND;
        uint64_t left = deadline_ns - now < hour ? deadline_ns - now : hour;
        struct timespec wait = {(time_t)(left / PMK_NS_PER_SECOND),
                                (long)(left % PMK_NS_PER_SECOND)};
        pselect(0, NULL, NULL, NULL, &wait, &usual);
    }
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return received == 0;
}

void pause_for(uint64_t span_ns)
{
    nanosleep(&(struct timespec){0, (long)span_ns}, NULL);
}
