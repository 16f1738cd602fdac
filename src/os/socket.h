/* Stream sockets to debug servers. Every wait has a deadline, on the clock of pmk_now_ns(). */
#ifndef PMK_OS_SOCKET_H
#define PMK_OS_SOCKET_H

#include <stddef.h>

#include "hosted/problem.h"
#include "os/lib/clock.h"

enum {
    SOCKET_CLOSED = -1, /* by the other end, or by an error */
    SOCKET_TIMED_OUT = -2
};

/* Connects to HOST:PORT, [IPV6]:PORT, or :PORT or PORT on this machine. Anything else, and whatever
 * has a slash in it, is the path of a Unix socket. `server` names the other end in messages, such
 * as "GDB server". Returns a descriptor, or -1. */
int socket_connect(const char *address, const char *server, uint64_t deadline_ns,
                   pmk_problem *problem);

/* The same text for the usual ways of writing one address; the caller frees it. */
char *socket_identity(const char *address);

/* Takes -1, and leaves -1 in its place. */
void socket_close(int *descriptor);

/* Sends all of it. Returns 0 or a SOCKET_* code. */
int socket_send(int descriptor, const void *bytes, size_t size, uint64_t deadline_ns);

/* After a stop signal, this is how long a wait goes on that must succeed if the target is to be
 * restored: enough for a healthy server, and not much for the user of a hung one. */
#define SOCKET_GRACE_NS (3 * PMK_NS_PER_SECOND)

/* Waits for at least one byte, and for no more than `grace_ns` after a stop signal. Returns how
 * many came, or a SOCKET_* code. What has arrived already is returned even after the deadline. */
long socket_receive(int descriptor, void *bytes, size_t size, uint64_t deadline_ns,
                    uint64_t grace_ns);

#endif
