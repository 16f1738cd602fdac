/* Stream sockets to debug servers. Every wait has a deadline, on the clock of pmk_now_ns(). */
#ifndef PMK_OS_SOCKET_H
#define PMK_OS_SOCKET_H

#include <stddef.h>
#include <stdint.h>

#include "hosted/problem.h"
#include "os/lib/clock.h"

/* Ends a wait early by returning nonzero. Null for a wait that must finish, as when restoring. */
typedef int (*pmk_stop_test)(void);

enum {
    PMK_SOCKET_CLOSED = -1, /* by the other end, or by an error */
    PMK_SOCKET_LATE = -2,
    PMK_SOCKET_STOPPED = -3
};

/* Connects to HOST:PORT, [IPV6]:PORT, or :PORT or PORT on this machine. Anything else, and whatever
 * has a slash in it, is the path of a Unix socket. `server` names the other end in messages, such
 * as "GDB server". Returns a descriptor for close(), or -1. */
int pmk_socket_connect(const char *address, const char *server, uint64_t deadline_ns,
                       pmk_stop_test stop, pmk_problem *problem);

/* Sends all of it. Returns 0 or a PMK_SOCKET_* code. */
int pmk_socket_send(int descriptor, const void *bytes, size_t size, uint64_t deadline_ns);

/* Waits for at least one byte. Returns how many came, or a PMK_SOCKET_* code. What has arrived
 * already is returned even after the deadline or a stop. */
long pmk_socket_receive(int descriptor, void *bytes, size_t size, uint64_t deadline_ns,
                        pmk_stop_test stop);

#endif
