/* One connection to a GDB server: requests and their replies.
 *
 * Functions return 0, or -1 with `problem` filled in. A connection that was closed, went silent or
 * made no sense is `broken`: from then on every call fails and leaves `problem` as it is. */
#ifndef PMK_TARGETS_GDB_CLIENT_H
#define PMK_TARGETS_GDB_CLIENT_H

#include "os/socket.h"
#include "targets/gdb/packet.h"

enum {
    GDB_LONGEST_REQUEST = 1024,
    GDB_MOST_POSTED = 48
};

typedef struct gdb_client {
    /* Set by the caller. */
    const char *address;
    uint64_t timeout_ns; /* for each reply */
    bool acks;           /* until the server agrees to go without */
    bool pipelined;      /* the server takes requests back to back, with no ack between them */

    pmk_problem problem;
    int descriptor; /* -1 if closed */
    bool serial;
    bool broken;
    bool exited;    /* broken because the firmware ended */
    bool closed;    /* broken by the other end */
    bool silent;    /* broken because no reply came */
    bool stop_seen; /* a stop reply came unasked */
    bool acked;     /* the last request */
    bool owes_ack;
    bool noisy; /* bytes outside any packet came during the last wait */

    size_t posted; /* requests whose OK is yet to be read */
    char posted_names[GDB_MOST_POSTED][24];
    size_t queued, last_sent;
    char queue[4096];
    size_t taken, received;
    char input[4096];
    gdb_decoder reply;
} gdb_client;

#define GDB_FORMAT __attribute__((format(printf, 2, 3)))

int gdb_client_open(gdb_client *client);
void gdb_client_close(gdb_client *client);

/* These mark the connection broken and return -1: for a reply that cannot be what was asked for,
 * and for one that did not come. */
int gdb_unexpected(gdb_client *client, const char *asked);
int gdb_timed_out(gdb_client *client);

/* A request, and its reply in client->reply. */
int gdb_ask(gdb_client *client, const char *format, ...) GDB_FORMAT;

/* The same in two halves. A pipelined client may queue several before it collects their replies. */
int gdb_queue(gdb_client *client, const char *format, ...) GDB_FORMAT;
int gdb_collect(gdb_client *client);

/* A request that must be answered OK. A pipelined client sends it with the next one, and reports a
 * refusal then. gdb_settle() sends what is queued and waits for those answers. */
int gdb_post(gdb_client *client, const char *format, ...) GDB_FORMAT;
int gdb_settle(gdb_client *client);

/* Runs a monitor command and keeps the start of its output, trimmed. If the server refuses it, that
 * is a failure whose problem quotes the output. */
int gdb_monitor(gdb_client *client, const char *command, char *output, size_t size);

/* The same for a command whose result is the last line of its output, after any of the server's
 * log. Returns that line, or null. */
typedef struct gdb_output {
    char text[4096];
} gdb_output;
const char *gdb_command(gdb_client *client, gdb_output *output, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* A request that is answered with a stop reply, or else refused with client->reply. Returns 0, 1
 * for a refusal, or -1. */
int gdb_ask_for_stop(gdb_client *client, const char *request);

/* Gives the first `most` threads. Returns how many that is, or -1. */
long gdb_list_threads(gdb_client *client, uint64_t *threads, size_t most);

/* The latest reply, for a message about a refusal. */
static inline const char *gdb_answer(const gdb_client *client)
{
    return client->reply.length > 0 ? client->reply.data : "not supported";
}

/* Asks a server that has not answered to let the core go, whenever it gets to read this. */
void gdb_leave_detach(gdb_client *client);

/* While the core runs: waits for a packet other than console text. Returns 1 at the deadline, or
 * `grace_ns` after a stop signal. */
int gdb_listen(gdb_client *client, uint64_t deadline_ns, uint64_t grace_ns);
int gdb_send_interrupt(gdb_client *client);

#endif
