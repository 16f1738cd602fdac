/* Stopping in good order on a signal. */
#ifndef PMK_OS_SIGNALS_H
#define PMK_OS_SIGNALS_H

#include <stdbool.h>

#include "os/lib/clock.h"

/* From then on SIGINT, SIGTERM and SIGHUP only set stop_signal() and interrupt system calls, and
 * SIGPIPE only fails the write. Handlers, unlike ignored signals, do not pass to a child. */
void catch_stop_signals(void);
int stop_signal(void);

/* Sleeps until pmk_now_ns() reaches the deadline. Returns false if told to stop first. */
bool sleep_until(uint64_t deadline_ns);

/* Sleeps for under a second, also after being told to stop. */
void pause_for(uint64_t span_ns);

#endif
