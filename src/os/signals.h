/* Stopping in good order on a signal. */
#ifndef PMK_OS_SIGNALS_H
#define PMK_OS_SIGNALS_H

#include <stdbool.h>

#include "os/lib/clock.h"

/* From then on SIGINT, SIGTERM and SIGHUP only set stop_signal() and interrupt system calls. Any
 * other signal that would end the process is taken for SIGTERM, unless it reports a crash, and all
 * but SIGQUIT then take effect at exit. SIGPIPE and SIGXFSZ only fail the write. Handlers, unlike
 * ignored signals, do not pass to a child. */
void catch_stop_signals(void);
int stop_signal(void);

/* Has the function called, in a signal handler, before a signal ends this process: any signal
 * before catch_stop_signals(), and only a crash after it. The latest comes first. */
void before_fatal_signal(void (*clean_up)(void));

/* While this is on, Ctrl-Z and its like wait; turning it off lets one that is waiting take effect.
 */
void defer_suspension(bool on);
bool suspension_is_waiting(void);

/* Sleeps until pmk_now_ns() reaches the deadline. Returns false if told to stop first. */
bool sleep_until(uint64_t deadline_ns);

#endif
