#include "os/socket.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/text.h"
#include "os/path.h"
#include "os/signals.h"
#include "util/util.h"

/* Bounds the delay when a signal comes just before the wait. */
#define LONGEST_WAIT_NS (100 * PMK_NS_PER_MS)
/* pyOCD stops listening for a moment after each client. */
#define REFUSAL_RETRY_NS (50 * PMK_NS_PER_MS)

enum {
    REFUSAL_RETRIES = 4,
    LONGEST_HOST = 255
};

/* With pselect(), since macOS cannot poll() a serial line. */
static int wait_for(int descriptor, bool to_write, uint64_t deadline_ns, uint64_t grace_ns)
{
    while (descriptor < FD_SETSIZE) {
        fd_set watched;
        uint64_t now = pmk_now_ns();
        if (stop_signal() != 0)
            deadline_ns = pmk_earliest(deadline_ns, now + grace_ns);
        uint64_t left_ns = now >= deadline_ns ? 0 : deadline_ns - now;
        struct timespec wait = {0, (long)pmk_earliest(left_ns, LONGEST_WAIT_NS)};
        FD_ZERO(&watched);
        FD_SET(descriptor, &watched);
        int ready = pselect(descriptor + 1, to_write ? NULL : &watched, to_write ? &watched : NULL,
                            NULL, &wait, NULL);
        if (ready > 0)
            return 0;
        if (ready < 0 && errno != EINTR)
            break;
        if (left_ns == 0)
            return SOCKET_TIMED_OUT;
    }
    return SOCKET_CLOSED;
}

/* Returns 0 or an errno value. */
static int finish_connecting(int descriptor, uint64_t deadline_ns)
{
    int error = 0;
    socklen_t size = sizeof error;
    if (wait_for(descriptor, true, deadline_ns, SOCKET_GRACE_NS) != 0)
        return ETIMEDOUT;
    return getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &error, &size) == 0 ? error : errno;
}

/* Returns a descriptor, or minus an errno value. */
static int connect_to(const struct sockaddr *peer, socklen_t size, uint64_t deadline_ns)
{
    int descriptor = socket(peer->sa_family, SOCK_STREAM, 0);
    int on = 1;
    if (descriptor < 0)
        return -errno;
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    fcntl(descriptor, F_SETFL, O_NONBLOCK);
    if (peer->sa_family != AF_UNIX)
        setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    int error = connect(descriptor, peer, size) == 0 ? 0 : errno;
    if (error == EINPROGRESS)
        error = finish_connecting(descriptor, deadline_ns);
    if (error == 0)
        return descriptor;
    close(descriptor);
    return -error;
}

#ifdef PMK_STATIC_COMMAND

/* A static glibc can look names up only with its shared libraries, which a board may lack. */
static int connect_tcp(const char *host, const char *port, uint64_t deadline_ns,
                       const char **not_found)
{
    struct sockaddr_in peer = {.sin_family = AF_INET,
                               .sin_port = htons((uint16_t)strtoul(port, NULL, 10))};
    bool local = host[0] == '\0' || strcmp(host, "localhost") == 0;
    bool numeric = inet_pton(AF_INET, local ? "127.0.0.1" : host, &peer.sin_addr) == 1;
    *not_found = numeric ? NULL : "a static pmukit takes only IPv4 addresses and localhost";
    return numeric ? connect_to((const struct sockaddr *)&peer, sizeof peer, deadline_ns)
                   : -EHOSTUNREACH;
}

#else

static int connect_tcp(const char *host, const char *port, uint64_t deadline_ns,
                       const char **not_found)
{
    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found;
    int descriptor = -EHOSTUNREACH;
    int error = getaddrinfo(host[0] != '\0' ? host : NULL, port, &wanted, &found);
    *not_found = error != 0 ? gai_strerror(error) : NULL;
    if (error != 0)
        return descriptor;
    for (const struct addrinfo *each = found; each != NULL && descriptor < 0; each = each->ai_next)
        descriptor = connect_to(each->ai_addr, each->ai_addrlen, deadline_ns);
    freeaddrinfo(found);
    return descriptor;
}

#endif

static bool is_path(const char *address)
{
    return strchr(address, '/') != NULL ||
           (strchr(address, ':') == NULL && address[strspn(address, "0123456789")] != '\0');
}

int socket_connect(const char *address, const char *server, uint64_t deadline_ns,
                   pmk_problem *problem)
{
    int descriptor;
    if (is_path(address)) {
        struct sockaddr_un peer = {.sun_family = AF_UNIX};
        if (strlen(address) >= sizeof peer.sun_path)
            return pmk_fail(problem, PMK_BAD_INPUT,
                            "a socket's path may have %zu bytes: use a relative one for '%s'",
                            sizeof peer.sun_path - 1, address);
        memcpy(peer.sun_path, address, strlen(address));
        descriptor = connect_to((const struct sockaddr *)&peer, sizeof peer, deadline_ns);
    } else {
        const char *colon = strrchr(address, ':');
        const char *port = colon != NULL ? colon + 1 : address;
        size_t length = colon != NULL ? (size_t)(colon - address) : 0;
        size_t bracket = length >= 2 && address[0] == '[' && address[length - 1] == ']';
        char host[LONGEST_HOST + 1];
        uint64_t number;
        const char *not_found;
        if (length > LONGEST_HOST || !pmk_parse_unsigned(pmk_text_of(port), 10, &number) ||
            number == 0 || number > UINT16_MAX)
            return pmk_fail(problem, PMK_BAD_INPUT,
                            "'%s' is not the address of a server: write HOST:PORT, with a port "
                            "from 1 to 65535",
                            address);
        snprintf(host, sizeof host, "%.*s", (int)(length - 2 * bracket), address + bracket);
        for (int retries = 0;
             (descriptor = connect_tcp(host, port, deadline_ns, &not_found)) == -ECONNREFUSED &&
             retries < REFUSAL_RETRIES;
             retries++)
            pmk_sleep_ns(REFUSAL_RETRY_NS);
        if (not_found != NULL)
            return pmk_fail(problem, PMK_FAILED, "cannot find the host '%s': %s", host, not_found);
    }
    if (descriptor >= 0)
        return descriptor;
    return pmk_fail(problem, PMK_FAILED, "cannot connect to %s: %s; start the %s, or check its %s",
                    address, strerror(-descriptor), server,
                    is_path(address) ? "socket, or write HOST:PORT" : "port");
}

char *socket_identity(const char *address)
{
    static const char *const loopback[] = {"", "localhost", "127.0.0.1", "[::1]", "0.0.0.0"};
    const char *colon = strrchr(address, ':');
    pmk_text host = {address, colon != NULL ? (size_t)(colon - address) : 0};
    if (is_path(address)) {
        char *real = path_absolute(address);
        return real != NULL ? real : copy_string(address);
    }
    for (size_t index = 0; index < PMK_LENGTH(loopback); index++) {
        if (pmk_same_name(host, loopback[index]))
            host.length = 0;
    }
    const char *port = colon != NULL ? colon + 1 : address;
    return format_string("%.*s:%s", (int)host.length, host.at, port);
}

void socket_close(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static bool would_wait(void)
{
    return errno == EAGAIN || errno == EINTR;
}

int socket_send(int descriptor, const void *bytes, size_t size, uint64_t deadline_ns)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(descriptor, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno == ENOTSOCK)
            sent = write(descriptor, (const char *)bytes + done, size - done);
        if (sent >= 0) {
            done += (size_t)sent;
            continue;
        }
        int waited =
            would_wait() ? wait_for(descriptor, true, deadline_ns, SOCKET_GRACE_NS) : SOCKET_CLOSED;
        if (waited != 0)
            return waited;
    }
    return 0;
}

long socket_receive(int descriptor, void *bytes, size_t size, uint64_t deadline_ns,
                    uint64_t grace_ns)
{
    for (;;) {
#ifdef TCP_QUICKACK
        /* A server that sends a reply in two pieces holds the second until the first is acked. */
        int on = 1;
        setsockopt(descriptor, IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
#endif
        int waited = wait_for(descriptor, false, deadline_ns, grace_ns);
        if (waited != 0)
            return waited;
        ssize_t received = read(descriptor, bytes, size);
        if (received > 0)
            return (long)received;
        if (received == 0 || !would_wait())
            return SOCKET_CLOSED;
    }
}
