/* A command that pmukit runs and measures. There is one at a time. */
#ifndef PMK_OS_CHILD_H
#define PMK_OS_CHILD_H

#include <sys/types.h>

#include "os/signals.h"
#include "util/util.h"

typedef struct child {
    char **arguments;
    pid_t pid;
    int gate;    /* a socket: a byte out lets it exec, and an errno comes back if it cannot */
    int watched; /* child_wait() returns when this descriptor can be read; -1 at first */
    bool ended;  /* and reaped */
    int status;  /* as a shell gives it: its own, or 128 + its signal */
    int signal;  /* that killed it, or 0 */
    uint64_t warning_due; /* when to say that it goes on despite a stop signal, or 0 */
    int warned_at;        /* how many stop signals pmukit had had then */
} child;

/* Call before catch_stop_signals(), so that a SIGPIPE that was ignored stays so in the child. */
void child_note_signals(void);

/* Forks, and holds the child before its exec so that counters can be attached to it. Until it has
 * ended, a stop signal that another process sends to pmukit is passed on to it. */
int child_prepare(child *self, char **arguments, pmk_problem *problem);

/* Lets it exec. On failure it has ended, with status 126 or 127. */
int child_release(child *self, pmk_problem *problem);

/* Waits until it ends, the deadline passes or a signal comes. Returns self->ended. A command may
 * catch a stop signal and carry on: it is killed only if the user insists. */
bool child_wait(child *self, uint64_t deadline_ns);

/* Ends it: with SIGTERM, and with SIGKILL if that takes too long. One that is still held never
 * runs. Does nothing if it has ended. */
void child_end(child *self);

/* Whether the signal that killed it is one that child_end() sends. */
bool child_died_of_ending(const child *self);

/* For a sudden exit: the status of a command that was released and not yet ended, or 0. */
int child_wait_for_released(void);

#endif
