#include "targets/gdb/client.h"

#include <assert.h>
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "os/serial.h"

enum {
    MOST_RESENDS = 3,
    MOST_NOISE = 64
};

static int break_off(gdb_client *client, const char *what)
{
    client->broken = true;
    return pmk_fail(&client->problem, PMK_FAILED, "the GDB server at %s %s", client->address, what);
}

static int fail_on_noise(gdb_client *client)
{
    return break_off(client,
                     "does not speak GDB's remote protocol: check that this is its GDB port");
}

static int fail_on_close(gdb_client *client)
{
    client->closed = true;
    return break_off(
        client,
        client->serial
            ? "has gone: check the probe's cable"
            : "closed the connection: see its log, and check that no other debugger is attached");
}

int gdb_timed_out(gdb_client *client)
{
    if (client->noisy)
        return fail_on_noise(client);
    client->silent = true;
    if (client->serial)
        return break_off(client, "does not answer: check that this is the probe's first serial "
                                 "line, and that no other debugger has it open");
    return break_off(client, "does not answer: check that this is its GDB port, and that no other "
                             "debugger is attached");
}

int gdb_unexpected(gdb_client *client, const char *asked)
{
    break_off(client, "sent nonsense");
    pmk_problem_append(&client->problem, " ('%.40s' for %s): start it again", client->reply.data,
                       asked);
    return -1;
}

int gdb_client_open(gdb_client *client)
{
    client->serial = is_serial_path(client->address);
    client->descriptor = client->serial
                             ? serial_open(client->address, &client->problem)
                             : socket_connect(client->address, "GDB server",
                                              pmk_now_ns() + client->timeout_ns, &client->problem);
    client->broken = client->descriptor < 0;
    client->acks = true;
    client->pipelined = client->exited = client->closed = client->silent = client->stop_seen =
        client->owes_ack = client->noisy = false;
    client->posted = client->queued = client->last_sent = client->taken = client->received = 0;
    client->reply.state = 0;
    return client->broken ? -1 : 0;
}

void gdb_client_close(gdb_client *client)
{
    socket_close(&client->descriptor);
    client->broken = true;
}

static int transmit(gdb_client *client, const char *bytes, size_t size)
{
    if (client->broken)
        return -1;
    int code = socket_send(client->descriptor, bytes, size, pmk_now_ns() + client->timeout_ns);
    return code == 0 ? 0 : code == SOCKET_CLOSED ? fail_on_close(client) : gdb_timed_out(client);
}

static int flush(gdb_client *client)
{
    if (client->queued == 0)
        return client->broken ? -1 : 0;
    client->last_sent = client->queued;
    client->queued = 0;
    client->acked = false;
    return transmit(client, client->queue, client->last_sent);
}

static int enqueue(gdb_client *client, const char *request)
{
    size_t length = strlen(request);
    if (client->queued + length + GDB_FRAME_BYTES >= sizeof client->queue && flush(client) != 0)
        return -1;
    if (client->owes_ack)
        client->queue[client->queued++] = '+';
    client->owes_ack = false;
    client->queued += gdb_encode(client->queue + client->queued, request, length);
    return client->broken ? -1 : 0;
}

static long refill(gdb_client *client, uint64_t deadline_ns, uint64_t grace_ns)
{
    long count = socket_receive(client->descriptor, client->input, sizeof client->input,
                                deadline_ns, grace_ns);
    client->taken = 0;
    client->received = count > 0 ? (size_t)count : 0;
    return count;
}

static int acknowledge(gdb_client *client)
{
    /* QEMU takes a lone ack, while the core runs, for a request to stop it. */
    client->owes_ack = client->acks && client->pipelined;
    if (client->acks && !client->pipelined)
        (void)socket_send(client->descriptor, "+", 1, pmk_now_ns() + client->timeout_ns);
    if (!gdb_is_exit(client->reply.data))
        return 0;
    if (strcasecmp(client->reply.data, "X1D") == 0) /* SIGLOST */
        return break_off(client, "has lost the target (X1D): check its power and its cable");
    client->broken = client->exited = true;
    return pmk_fail(&client->problem, PMK_FAILED,
                    "the firmware has ended, and its counters with it");
}

/* Asks for a packet again, or sends one again. */
static int repeat(gdb_client *client, bool ours, unsigned *resends)
{
    if (!client->acks || client->pipelined || ++*resends > MOST_RESENDS)
        return break_off(client, "sends or receives corrupt packets: check the line to it");
    return ours ? transmit(client, client->queue, client->last_sent) : transmit(client, "-", 1);
}

/* Returns 0, 1 if none came in time, or -1. */
static int next_packet(gdb_client *client, uint64_t deadline_ns, uint64_t grace_ns)
{
    unsigned noise = 0;
    unsigned acks = 0;
    unsigned resends = 0;
    while (!client->broken) {
        long count = client->taken < client->received ? 1 : refill(client, deadline_ns, grace_ns);
        client->noisy = noise > 0;
        if (count == SOCKET_TIMED_OUT)
            return 1;
        if (count < 0)
            return client->noisy ? fail_on_noise(client) : fail_on_close(client);
        char byte = client->input[client->taken++];
        enum gdb_token token = gdb_decode(&client->reply, byte);
        if (token == GDB_PACKET)
            return acknowledge(client);
        client->acked |= token == GDB_ACK;
        /* A Black Magic Probe pads a reply that fills its last USB packet. */
        bool padding = token == GDB_NOISE && byte == '\0';
        acks += token == GDB_ACK || token == GDB_NOTIFICATION || padding;
        /* Among noise, a hyphen is part of some other protocol's greeting. */
        noise += (token == GDB_NOISE && !padding) || (token == GDB_NAK && noise > 0);
        if (token == GDB_MALFORMED || noise + acks > MOST_NOISE)
            fail_on_noise(client);
        else if (token == GDB_CORRUPT || (token == GDB_NAK && noise == 0))
            repeat(client, token == GDB_NAK, &resends);
    }
    return -1;
}

/* Console text is appended to `output`, if that is not null. */
static int next_reply(gdb_client *client, char *output, size_t size)
{
    uint64_t deadline_ns = pmk_now_ns() + client->timeout_ns;
    const char *reply = client->reply.data;
    int result;
    while ((result = next_packet(client, deadline_ns, SOCKET_GRACE_NS)) == 0) {
        if (gdb_is_stop(reply)) {
            client->stop_seen = true;
        } else if (!gdb_is_console(reply)) {
            return 0;
        } else if (output != NULL) {
            gdb_append_hex_text(output, size, reply + 1);
        }
        if (pmk_now_ns() > deadline_ns)
            break;
    }
    return result < 0 ? -1 : gdb_timed_out(client);
}

int gdb_settle(gdb_client *client)
{
    int result = flush(client);
    size_t posted = client->posted;
    client->posted = 0;
    for (size_t index = 0; index < posted; index++) {
        const char *reply = client->reply.data;
        if (next_reply(client, NULL, 0) != 0)
            return -1;
        if (strcmp(reply, "OK") == 0)
            continue;
        if (reply[0] != '\0' && !gdb_is_error(reply))
            return gdb_unexpected(client, client->posted_names[index]);
        result = pmk_fail(&client->problem, PMK_FAILED, "the GDB server refused '%s' (%.40s)",
                          client->posted_names[index], gdb_answer(client));
    }
    return result;
}

int gdb_collect(gdb_client *client)
{
    /* A refusal leaves replies behind that nobody will collect. */
    if (gdb_settle(client) == 0)
        return next_reply(client, NULL, 0);
    client->broken = true;
    return -1;
}

#define FORMAT_REQUEST(request, format)                                                            \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf(request, sizeof(request), format, arguments);                                    \
        va_end(arguments);                                                                         \
    } while (0)

int gdb_queue(gdb_client *client, const char *format, ...)
{
    char request[GDB_LONGEST_REQUEST];
    FORMAT_REQUEST(request, format);
    return enqueue(client, request);
}

int gdb_ask(gdb_client *client, const char *format, ...)
{
    char request[GDB_LONGEST_REQUEST];
    FORMAT_REQUEST(request, format);
    return enqueue(client, request) == 0 ? gdb_collect(client) : -1;
}

int gdb_post(gdb_client *client, const char *format, ...)
{
    char request[GDB_LONGEST_REQUEST];
    FORMAT_REQUEST(request, format);
    if (enqueue(client, request) != 0)
        return -1;
    snprintf(client->posted_names[client->posted++], sizeof client->posted_names[0], "%.23s",
             request);
    return client->pipelined && client->posted < GDB_MOST_POSTED ? 0 : gdb_settle(client);
}

static void trim(char *text)
{
    size_t start = strspn(text, " \t\r\n");
    size_t end = strlen(text);
    while (end > start && isspace((unsigned char)text[end - 1]))
        end--;
    memmove(text, text + start, end - start);
    text[end - start] = '\0';
}

int gdb_monitor(gdb_client *client, const char *command, char *output, size_t size)
{
    char digits[GDB_LONGEST_REQUEST - sizeof "qRcmd,"];
    const char *reply = client->reply.data;
    output[0] = '\0';
    assert(2 * strlen(command) < sizeof digits);
    gdb_to_hex(digits, command, strlen(command));
    if (gdb_settle(client) != 0 || gdb_queue(client, "qRcmd,%s", digits) != 0 ||
        flush(client) != 0 || next_reply(client, output, size) != 0)
        return -1;
    bool refused = reply[0] == '\0' || gdb_is_error(reply);
    /* OpenOCD and pyOCD end with the result itself, and send no OK. */
    if (!refused && strcmp(reply, "OK") != 0 && !gdb_append_hex_text(output, size, reply))
        return gdb_unexpected(client, "a monitor command");
    trim(output);
    if (!refused)
        return 0;
    return pmk_fail(&client->problem, PMK_FAILED, "the GDB server refused 'monitor %s'%s%s",
                    command, output[0] != '\0' ? ": " : "", output);
}

int gdb_listen(gdb_client *client, uint64_t deadline_ns, uint64_t grace_ns)
{
    for (;;) {
        int result = next_packet(client, deadline_ns, grace_ns);
        if (result != 0)
            return result;
        /* A stop reply from before the server saw the request is about an earlier stop. */
        bool stale = client->acks && !client->acked && gdb_is_stop(client->reply.data);
        if (!stale && !gdb_is_console(client->reply.data))
            return 0;
        if (pmk_now_ns() > deadline_ns)
            return 1;
    }
}

const char *gdb_command(gdb_client *client, gdb_output *output, const char *format, ...)
{
    char command[GDB_LONGEST_REQUEST / 2];
    FORMAT_REQUEST(command, format);
    output->text[sizeof output->text - 2] = '\0';
    if (gdb_monitor(client, command, output->text, sizeof output->text) != 0)
        return NULL;
    if (output->text[sizeof output->text - 2] != '\0') {
        pmk_describe(
            &client->problem, PMK_FAILED,
            "the GDB server's log drowns its answer to 'monitor %s': lower its debug level",
            command);
        return NULL;
    }
    const char *end = strrchr(output->text, '\n');
    return end != NULL ? end + 1 : output->text;
}

int gdb_ask_for_stop(gdb_client *client, const char *request)
{
    if (enqueue(client, request) != 0 || gdb_settle(client) != 0)
        return -1;
    int result = gdb_listen(client, pmk_now_ns() + client->timeout_ns, SOCKET_GRACE_NS);
    if (result != 0)
        return result < 0 ? -1 : gdb_timed_out(client);
    return !gdb_is_stop(client->reply.data);
}

long gdb_list_threads(gdb_client *client, uint64_t *threads, size_t most)
{
    size_t count = 0;
    for (char which = 'f'; count < most; which = 's') {
        if (gdb_ask(client, "q%cThreadInfo", which) != 0)
            return -1;
        const char *at = client->reply.data;
        if (*at != 'm')
            break;
        do
            threads[count++] = gdb_read_thread(at + 1, &at);
        while (*at == ',' && count < most);
    }
    return (long)count;
}

void gdb_leave_detach(gdb_client *client)
{
    /* Once GDB has been there, QEMU refuses the request unless it names a process. */
    static const char request[] = "D;1";
    char packet[sizeof request + GDB_FRAME_BYTES];
    (void)socket_send(client->descriptor, packet, gdb_encode(packet, request, strlen(request)), 0);
}

/* A server that has just closed may have said first that the firmware ended. So a close is left for
 * the wait for the stop to find, after what came before it. */
int gdb_send_interrupt(gdb_client *client)
{
    if (client->broken)
        return -1;
    int code = socket_send(client->descriptor, "\x03", 1, pmk_now_ns() + client->timeout_ns);
    return code == 0 || code == SOCKET_CLOSED ? 0 : gdb_timed_out(client);
}
