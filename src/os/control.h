/* The channel of --control, over which another program turns counting on and off. It speaks
 * perf's protocol. */
#ifndef PMK_OS_CONTROL_H
#define PMK_OS_CONTROL_H

#include "util/util.h"

typedef struct control {
    int commands; /* -1 once the other end has closed */
    int acks;     /* -1 for none */
    bool owned;   /* they are FIFOs that control_open() opened */
} control;

/* Takes fd:N[,N] or fifo:PATH[,PATH]. Close it after a failure too. */
int control_open(control *made, const char *address, pmk_problem *problem);
void control_close(control *gone);

/* Sleeps until a command or a signal comes, or the deadline. Returns false if told to stop. */
bool control_wait(const control *self, uint64_t deadline_ns);

/* Takes the next command, if one has come. */
bool control_take(control *self, char *command, size_t size);
void control_acknowledge(const control *self);

#endif
