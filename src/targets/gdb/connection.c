#include "targets/gdb/connection.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "targets/gdb/access.h"
#include "targets/gdb/cp15.h"
#include "targets/gdb/inject.h"
#include "targets/gdb/layout.h"
#include "targets/gdb/run.h"
#include "targets/gdb/smp.h"

enum {
    MOST_BYTES_AT_ONCE = 256,
    LARGEST_PIECE = 0x7F0,
    MOST_CORES = 1024
};

static int fetch(void *user, const char *name, size_t offset, const char **piece, size_t *size)
{
    gdb_link *link = user;
    gdb_decoder *reply = &link->client.reply;
    if (gdb_ask(&link->client, "qXfer:features:read:%s:%zx,%x", name, offset, LARGEST_PIECE) != 0)
        return -1;
    if (reply->data[0] != 'm' && reply->data[0] != 'l')
        return gdb_unexpected(&link->client, name);
    *piece = reply->data + 1;
    *size = gdb_unescape(reply->data + 1, reply->length - 1);
    return reply->data[0] == 'm';
}

/* QEMU answers requests for single registers only after this read, too. */
static int take_fingerprint(gdb_link *link, uint64_t *fingerprint)
{
    const char *piece;
    size_t size;
    if (fetch(link, "target.xml", 0, &piece, &size) < 0)
        return -1;
    for (size_t index = 0; index < size; index++)
        *fingerprint = *fingerprint * 31 + (uint8_t)piece[index];
    return 0;
}

/* Servers expect this question, and some halt the core only for it. */
static int ask_why_halted(gdb_client *client)
{
    int result = gdb_ask_for_stop(client, "?");
    return result <= 0 ? result : gdb_unexpected(client, "the core's state");
}

static int negotiate(gdb_link *link, bool *has_description)
{
    gdb_client *client = &link->client;
    const char *reply = client->reply.data;
    if (gdb_ask(client, "qSupported:swbreak+;hwbreak+") != 0)
        return -1;
    const char *size = strstr(reply, "PacketSize=");
    uint64_t packet = size != NULL ? strtoull(size + strlen("PacketSize="), NULL, 16) : 0;
    uint64_t fitting = packet >= 128 ? (packet - 64) / 2 & ~UINT64_C(3) : 32;
    link->bytes_at_once = fitting < MOST_BYTES_AT_ONCE ? (size_t)fitting : MOST_BYTES_AT_ONCE;
    *has_description = strstr(reply, "qXfer:features:read+") != NULL;
    if (strstr(reply, "QStartNoAckMode+") == NULL)
        return 0;
    if (gdb_ask(client, "QStartNoAckMode") != 0)
        return -1;
    client->acks = strcmp(reply, "OK") != 0;
    return 0;
}

static int recognise_server(gdb_link *link)
{
    const gdb_server *server = gdb_recognise_server(&link->client);
    if (server != NULL && server->was_halted != NULL)
        link->found_halted = server->was_halted(&link->client, link->connections == 1);
    link->server = link->client.broken ? NULL : server;
    return link->server != NULL ? 0 : -1;
}

/* Opens a connection. Sets *fingerprint to 0 if the server has no description. */
static int handshake(gdb_link *link, uint64_t *fingerprint)
{
    gdb_client *client = &link->client;
    bool has_description;
    gdb_client_close(client);
    link->connections++;
    link->late_interrupt = false;
    if (gdb_client_open(client) != 0 || negotiate(link, &has_description) != 0 ||
        (link->server == NULL && recognise_server(link) != 0))
        return -1;
    const gdb_server *server = link->server;
    gdb_output output;
    client->pipelined = server->pipelined;
    if (server->attach != NULL && server->attach(client, link->core < 0 ? 0 : (uint64_t)link->core))
        return -1;
    link->attached = true;
    if (server->halt_command != NULL && !gdb_command(client, &output, "%s", server->halt_command))
        return -1;
    *fingerprint = has_description;
    if (has_description && take_fingerprint(link, fingerprint) != 0)
        return -1;
    return ask_why_halted(client);
}

static int choose_core(gdb_link *link)
{
    gdb_client *client = &link->client;
    size_t wanted = link->core < 0 ? 0 : (size_t)link->core;
    uint64_t threads[MOST_CORES];
    link->cores = 1;
    if (link->server->names_targets)
        return smp_find_cores(link);
    if (link->core < 0 && !link->server->threads_are_cores)
        return 0;
    long count = gdb_list_threads(client, threads, MOST_CORES);
    if (count > 1) {
        link->cores = (size_t)count;
        link->thread = wanted < link->cores ? threads[wanted] : 0;
    }
    return count < 0 ? -1 : 0;
}

static int examine_target(gdb_link *link)
{
    link->description.count = 0;
    memset(link->description.architecture, 0, sizeof link->description.architecture);
    if (handshake(link, &link->fingerprint) != 0)
        return -1;
    if (link->fingerprint != 0 &&
        gdb_description_read(&link->description, fetch, link, &link->client.problem) != 0)
        return -1;
    gdb_find_registers(link);
    if (choose_core(link) != 0 || gdb_select_core(link) != 0 || gdb_find_byte_order(link) != 0)
        return -1;
    return gdb_finish_halt(link);
}

int gdb_connect(gdb_link *link)
{
    link->halted_at = pmk_now_ns();
    link->client.descriptor = -1;
    link->numbers[REGISTER_PC] = GDB_NO_REGISTER;
    int result = examine_target(link);
    if (result != 0 && link->client.closed)
        result = examine_target(link);
    if (result != 0 && link->client.descriptor < 0 && link->client.problem.blame == PMK_FAILED &&
        !link->client.serial)
        pmk_problem_append(&link->client.problem,
                           "; pyOCD serves one client unless given --persist");
    /* Whatever never answered as a GDB server is not worth a second wait. */
    link->given_up = link->bytes_at_once == 0;
    /* QEMU, busy with another client, takes this connection later, and stops the guest for it. */
    if (link->given_up && link->client.silent && !link->client.serial)
        gdb_leave_detach(&link->client);
    return result;
}

static int replace_connection(gdb_link *link)
{
    uint64_t fingerprint;
    if (handshake(link, &fingerprint) != 0)
        return -1;
    if (link->owner->architecture != NULL && fingerprint != link->fingerprint)
        return gdb_fail(link, "the GDB server now has another kind of target: run pmukit again");
    if (link->running)
        link->halted_at = pmk_now_ns();
    link->running = link->awake = false;
    link->mode = RUN_FREELY;
    gdb_clear_cache(link);
    /* Most servers have removed these by themselves, and refuse. */
    for (; link->breakpoint_count > 0; link->breakpoint_count--) {
        const gdb_breakpoint *point = &link->breakpoints[link->breakpoint_count - 1];
        if (gdb_ask(&link->client, "z%d,%" PRIx64 ",%x", point->in_hardware, point->at.address,
                    point->at.length) != 0)
            return -1;
    }
    if ((link->group.count > 0 && smp_halt(link) != 0) || gdb_finish_halt(link) != 0)
        return -1;
    gdb_check_injection(link);
    return 0;
}

bool gdb_reconnect(gdb_link *link)
{
    gdb_client *client = &link->client;
    if (!client->broken || client->exited || link->given_up)
        return false;
    pmk_problem first = client->problem;
    link->given_up = replace_connection(link) != 0;
    if (link->given_up) {
        gdb_client_close(client);
        client->problem = first;
    }
    return !link->given_up;
}

int gdb_after_retry(gdb_link *link, int result)
{
    if (result != 0 && link->client.broken && !link->client.exited) {
        link->given_up = true;
        gdb_client_close(&link->client);
    }
    return result;
}

int gdb_run(gdb_link *link, const breakpoint *points, size_t count, enum run_mode mode)
{
    return gdb_restore_core(link) == 0 ? gdb_start(link, points, count, mode) : -1;
}

/* Returns 0, 1 if detaching must do it, or -1. */
static int resume_for_good(gdb_link *link)
{
    const gdb_server *server = link->server;
    gdb_output output;
    if (link->group.count > 0 || server->continue_to_leave)
        return gdb_start(link, NULL, 0, RUN_FREELY);
    if (server->resume_command != NULL)
        return gdb_absorb_interrupt(link) == 0 &&
                       gdb_command(&link->client, &output, "%s", server->resume_command) != NULL
                   ? 0
                   : -1;
    for (size_t index = 0; index < PMK_LENGTH(server->resume_requests); index++) {
        const char *request = server->resume_requests[index];
        if (request != NULL && gdb_post(&link->client, "%s", request) != 0)
            return -1;
    }
    return server->resume_requests[0] == NULL;
}

static int release(gdb_link *link)
{
    gdb_client *client = &link->client;
    if (gdb_restore_core(link) != 0 || gdb_settle(client) != 0)
        return -1;
    if (link->found_halted || !link->attached)
        return 0;
    int result = resume_for_good(link);
    if (result < 0 || link->server->never_detach)
        return result;
    bool detached = gdb_ask(client, "D") == 0 && strcmp(client->reply.data, "OK") == 0;
    if (result == 0 || detached)
        return 0;
    return client->broken ? -1 : gdb_start(link, NULL, 0, RUN_FREELY);
}

int gdb_disconnect(gdb_link *link)
{
    /* One last try, unless that would be another long wait. */
    link->given_up &= link->client.silent || link->bytes_at_once == 0;
    int result = GDB_RETRY(link, gdb_halt(link)) == 0 ? GDB_RETRY(link, release(link)) : -1;
    gdb_client_close(&link->client);
    return link->client.exited ? 0 : result;
}
