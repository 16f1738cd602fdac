/* Connecting, connecting again, and leaving. */
#include "targets/gdb/link.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "os/lib/clock.h"

enum {
    MOST_BYTES_AT_ONCE = 256,
    LARGEST_PIECE = 0x7F0,
    MOST_CORES = 1024,
    ARM_STATUS_REGISTER = 25,
    /* Earlier releases say so when a connection stops the guest. */
    FIRST_SILENT_QEMU = 8
};

static int fetch(void *user, const char *name, size_t offset, const char **piece, size_t *size)
{
    gdb_link *link = user;
    gdb_decoder *reply = &link->client.reply;
    if (gdb_ask(&link->client, "qXfer:features:read:%s:%zx,%x", name, offset, LARGEST_PIECE) != 0)
        return -1;
    if (reply->data[0] != 'm' && reply->data[0] != 'l')
        return gdb_nonsense(&link->client, name);
    *piece = reply->data + 1;
    *size = gdb_unescape(reply->data + 1, reply->length - 1);
    return reply->data[0] == 'm';
}

/* Also what makes QEMU answer requests for single registers. */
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

/* Sets *fingerprint to 0 if the server has no description. */
static int greet(gdb_link *link, uint64_t *fingerprint)
{
    gdb_client *client = &link->client;
    const char *reply = client->reply.data;
    if (gdb_client_open(client) != 0 || gdb_ask(client, "qSupported:swbreak+;hwbreak+") != 0)
        return -1;
    const char *size = strstr(reply, "PacketSize=");
    uint64_t packet = size != NULL ? strtoull(size + strlen("PacketSize="), NULL, 16) : 0;
    uint64_t fitting = packet >= 128 ? (packet - 64) / 2 & ~UINT64_C(3) : 32;
    link->bytes_at_once = fitting < MOST_BYTES_AT_ONCE ? (size_t)fitting : MOST_BYTES_AT_ONCE;
    *fingerprint = strstr(reply, "qXfer:features:read+") != NULL;
    if (strstr(reply, "QStartNoAckMode+") != NULL) {
        if (gdb_ask(client, "QStartNoAckMode") != 0)
            return -1;
        client->acks = strcmp(reply, "OK") != 0;
    }
    if (link->server == GDB_OTHER_SERVER) {
        if (gdb_ask(client, "qqemu.sstepbits") != 0)
            return -1;
        if (strncmp(reply, "ENABLE=", strlen("ENABLE=")) == 0)
            link->server = GDB_QEMU;
    }
    client->pipelined = link->server == GDB_QEMU;
    return *fingerprint != 0 ? take_fingerprint(link, fingerprint) : 0;
}

/* Servers expect this question, and some stop the core only for it. */
static int ask_why_stopped(gdb_link *link)
{
    gdb_client *client = &link->client;
    if (gdb_queue(client, "?") != 0 || gdb_settle(client) != 0 ||
        gdb_listen(client, pmk_now_ns() + client->patience_ns, true) != 0)
        return -1;
    return gdb_is_stop(client->reply.data) ? 0 : gdb_nonsense(client, "the core's state");
}

static int recognise_server(gdb_link *link, bool stopped_by_us)
{
    gdb_client *client = &link->client;
    char text[256];
    if (link->server == GDB_QEMU) {
        if (stopped_by_us || gdb_monitor(client, "info version", text, sizeof text) != 0)
            return client->broken ? -1 : 0;
        link->found_stopped = link->connections == 1 && strtoul(text, NULL, 10) < FIRST_SILENT_QEMU;
        /* "paused" alone may be our doing, but not "paused (prelaunch)" or "paused (debug)". */
        if (!link->found_stopped && gdb_monitor(client, "info status", text, sizeof text) == 0)
            link->found_stopped = strchr(text, '(') != NULL;
    } else if (gdb_monitor(client, "version", text, sizeof text) == 0) {
        if (strstr(text, "Renode") != NULL)
            link->server = GDB_RENODE;
        else if (strstr(text, "Open On-Chip Debugger") != NULL)
            link->server = GDB_OPENOCD;
    }
    return client->broken ? -1 : 0;
}

/* Elsewhere than in QEMU, threads may be an RTOS's tasks, so they are left alone unless asked. */
static int choose_core(gdb_link *link)
{
    gdb_client *client = &link->client;
    uint64_t wanted = link->core < 0 ? 0 : (uint64_t)link->core;
    size_t count = 0;
    link->cores = 1;
    if (link->core < 0 && link->server != GDB_QEMU)
        return 0;
    for (char which = 'f'; count < MOST_CORES; which = 's') {
        if (gdb_ask(client, "q%cThreadInfo", which) != 0)
            return -1;
        char *at = client->reply.data;
        if (*at != 'm')
            break;
        do {
            uint64_t thread = strtoull(at + 1, &at, 16);
            if (count++ == wanted)
                link->thread = thread;
        } while (*at == ',');
    }
    link->cores = count > 1 ? count : 1;
    if (count < 2)
        link->thread = 0;
    return 0;
}

static int number_of(const gdb_link *link, const char *name, int otherwise)
{
    const gdb_register *found = gdb_register_named(&link->description, name);
    return found != NULL ? found->number : otherwise;
}

static void find_registers(gdb_link *link)
{
    const gdb_description *description = &link->description;
    const char *name = description->architecture;
    const gdb_register *pc = gdb_register_named(description, "pc");
    if (gdb_register_named(description, "xpsr") != NULL)
        link->architecture = GDB_CORTEX_M;
    else if (strncmp(name, "aarch64", strlen("aarch64")) == 0 ||
             (gdb_register_named(description, "cpsr") && gdb_register_named(description, "x30")))
        link->architecture = GDB_AARCH64;
    else if (strncmp(name, "arm", strlen("arm")) == 0 || gdb_register_named(description, "cpsr"))
        link->architecture = GDB_ARM;
    else if (strncmp(name, "riscv", strlen("riscv")) == 0)
        link->architecture = GDB_RISCV;
    else if (name[0] != '\0')
        link->architecture = GDB_UNKNOWN_CORE;

    /* Where a register is not listed, it has the number that GDB gives it by default. */
    bool aarch64 = link->architecture == GDB_AARCH64;
    bool riscv = link->architecture == GDB_RISCV;
    link->wide = pc != NULL ? pc->bits == 64 : aarch64 || strstr(name, "rv64") != NULL;
    link->pc_register = number_of(link, "pc", aarch64 || riscv ? 32 : 15);
    link->sp_register = number_of(link, "sp", aarch64 ? 31 : riscv ? 2 : 13);
    link->link_register = number_of(link, "lr", aarch64 ? 30 : riscv ? 1 : 14);
    link->status_register =
        number_of(link, "cpsr", number_of(link, "xpsr", aarch64 ? 33 : ARM_STATUS_REGISTER));
    if (link->architecture == GDB_UNKNOWN_CORE)
        link->pc_register = GDB_NO_REGISTER;
}

static bool could_be_status(const gdb_link *link, uint32_t value)
{
    const uint32_t thumb = PMK_BIT(24);
    const uint32_t modes = 0x8CCF; /* those that exist among 0x10 to 0x1F */
    if (link->architecture == GDB_CORTEX_M)
        return (value & thumb) != 0;
    return (value & 0x10) != 0 && (modes >> (value & 15) & 1) != 0;
}

/* Packets carry the target's byte order and no description states it, but an Arm core's status
 * register seldom makes sense both ways round. */
static int find_byte_order(gdb_link *link)
{
    uint64_t status;
    uint8_t bytes[4];
    if (link->architecture != GDB_ARM && link->architecture != GDB_CORTEX_M)
        return 0;
    if (gdb_get_afresh(link, link->status_register, &status) != 0)
        return -1;
    gdb_number_to(bytes, sizeof bytes, true, status);
    if (!could_be_status(link, (uint32_t)status) &&
        could_be_status(link, (uint32_t)gdb_number_from(bytes, sizeof bytes, false)))
        link->big_endian = !link->big_endian;
    return 0;
}

static int get_acquainted(gdb_link *link)
{
    gdb_client *client = &link->client;
    link->connections++;
    link->description.count = 0;
    memset(link->description.architecture, 0, sizeof link->description.architecture);
    if (greet(link, &link->fingerprint) != 0 ||
        (!link->recognised && recognise_server(link, client->stop_seen) != 0))
        return -1;
    link->recognised = true;
    if (ask_why_stopped(link) != 0)
        return -1;
    if (link->fingerprint != 0 &&
        gdb_description_read(&link->description, fetch, link, &client->problem) != 0)
        return -1;
    find_registers(link);
    if (choose_core(link) != 0 ||
        (link->thread != 0 && gdb_post(client, "Hg%" PRIx64, link->thread) != 0))
        return -1;
    return find_byte_order(link) == 0 ? gdb_take_stock(link) : -1;
}

int gdb_connect(gdb_link *link)
{
    link->halted_at = pmk_now_ns();
    link->pc_register = GDB_NO_REGISTER;
    int result = get_acquainted(link);
    if (result != 0 && link->client.closed) {
        gdb_client_close(&link->client);
        result = get_acquainted(link);
    }
    /* Whatever never made sense as a GDB server is not worth a second wait. */
    link->given_up = link->bytes_at_once == 0;
    return result;
}

static int reconnect(gdb_link *link)
{
    uint64_t fingerprint;
    gdb_client_close(&link->client);
    link->connections++;
    if (greet(link, &fingerprint) != 0 || ask_why_stopped(link) != 0)
        return -1;
    if (link->pc_register != GDB_NO_REGISTER && fingerprint != link->fingerprint) {
        gdb_client_close(&link->client);
        return gdb_fail(link, "the GDB server now has another kind of target: run pmukit again");
    }
    if (link->running)
        link->halted_at = pmk_now_ns();
    link->running = link->awake = false;
    link->pace = GDB_FREELY;
    gdb_forget_registers(link);
    /* Most servers have removed these by themselves, and refuse. */
    for (; link->breakpoint_count > 0; link->breakpoint_count--) {
        const gdb_breakpoint *point = &link->breakpoints[link->breakpoint_count - 1];
        if (gdb_ask(&link->client, "z%u,%" PRIx64 ",%x", point->type, point->address, point->kind))
            return -1;
    }
    if (gdb_take_stock(link) != 0)
        return -1;
    gdb_review_loan(link);
    return 0;
}

bool gdb_mend(gdb_link *link, unsigned *tries)
{
    gdb_client *client = &link->client;
    if (!client->broken || client->exited || link->given_up)
        return false;
    pmk_problem first = client->problem;
    link->given_up = ++*tries > 1 || reconnect(link) != 0;
    if (link->given_up) {
        gdb_client_close(client);
        client->problem = first;
    }
    return !link->given_up;
}

int gdb_outcome(gdb_link *link, int result)
{
    if (result == 0)
        return 0;
    *link->fault = link->client.problem;
    return PMK_E_ACCESS;
}

static int let_go(gdb_link *link)
{
    gdb_client *client = &link->client;
    char text[256];
    if (gdb_tidy_core(link) != 0 || gdb_settle(client) != 0)
        return -1;
    if (link->found_stopped)
        return 0;
    /* Detaching leaves the core stopped on these. */
    if (link->server == GDB_RENODE)
        return gdb_run(link, NULL, 0, GDB_FREELY);
    if (link->server == GDB_OPENOCD || link->server == GDB_JLINK) {
        if (gdb_monitor(client, link->server == GDB_JLINK ? "go" : "resume", text, sizeof text))
            return -1;
        (void)gdb_ask(client, "D");
        return 0;
    }
    if (gdb_ask(client, "D") != 0)
        return client->exited ? 0 : -1;
    return strcmp(client->reply.data, "OK") == 0 ? 0 : gdb_run(link, NULL, 0, GDB_FREELY);
}

int gdb_disconnect(gdb_link *link)
{
    /* One last try, unless that would be another long wait. */
    link->given_up &= link->client.silent || link->bytes_at_once == 0;
    int result = link->client.exited ? 0 : gdb_halt(link);
    for (unsigned tries = 0; result == 0 && !link->client.exited && let_go(link) != 0;)
        result = gdb_mend(link, &tries) ? 0 : -1;
    gdb_client_close(&link->client);
    return link->client.exited ? 0 : result;
}
