/* One connection to a GDB server: requests and their replies.
 *
 * Functions return 0, or -1 with `problem` filled in. A connection that was closed, went silent or
 * made no sense is `broken`: from then on every call fails and leaves `problem` as it is. */
#ifndef PMK_TARGETS_GDB_CLIENT_H
#define PMK_TARGETS_GDB_CLIENT_H

#include "os/lib/clock.h"
#include "os/socket.h"
#include "targets/gdb/packet.h"

#define GDB_PATIENCE_WHEN_STOPPING_NS (2 * PMK_NS_PER_SECOND)

enum {
    GDB_LONGEST_REQUEST = 640,
    GDB_MOST_POSTED = 48,
    GDB_NOT_YET = 1
};

typedef struct gdb_client {
    /* Set by the caller. */
    const char *address;
    pmk_stop_test stop; /* ends gdb_listen(), and shortens the wait for a reply */
    uint64_t patience_ns;
    bool acks;      /* until the server agrees to go without */
    bool pipelined; /* the server takes requests back to back, with no ack between them */

    pmk_problem problem;
    int descriptor;
    bool broken;
    bool exited;    /* broken because the firmware ended */
    bool closed;    /* broken by the other end */
    bool silent;    /* broken because no reply came */
    bool stop_seen; /* a stop reply came unasked */
    bool acked;     /* the last request */
    bool owes_ack;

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

/* Marks the connection broken, for a reply that cannot be what was asked for. */
int gdb_nonsense(gdb_client *client, const char *asked);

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

/* While the core runs: waits for a packet other than console text, or returns GDB_NOT_YET at the
 * deadline. Unless `insist`, the stop test ends the wait too; with it, silence is a failure. */
int gdb_listen(gdb_client *client, uint64_t deadline_ns, bool insist);
int gdb_send_interrupt(gdb_client *client);

#endif
