/* Letting the core run, and stopping it. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "os/lib/clock.h"
#include "targets/gdb/link.h"

enum {
    CONSOLE_BYTES = 256,
    MOST_CONSOLE_BYTES = 65536
};

enum waiting {
    PATIENTLY, /* for a breakpoint */
    FOR_A_STEP,
    FOR_AN_INTERRUPT
};

static int remove_breakpoints(gdb_link *link)
{
    for (size_t index = 0; index < link->breakpoint_count; index++) {
        const gdb_breakpoint *point = &link->breakpoints[index];
        if (gdb_post(&link->client, "z%u,%" PRIx64 ",%x", point->type, point->address, point->kind))
            return -1;
    }
    return 0;
}

static int request_breakpoint(gdb_link *link, gdb_breakpoint *point, unsigned type)
{
    point->type = type;
    return gdb_post(&link->client, "Z%u,%" PRIx64 ",%x", type, point->address, point->kind);
}

/* A hardware breakpoint works in flash and in RAM alike, so that kind comes first. */
static int insert_breakpoint(gdb_link *link, const gdb_breakpoint *wanted)
{
    gdb_client *client = &link->client;
    gdb_breakpoint *point = &link->breakpoints[link->breakpoint_count++];
    *point = *wanted;
    if (!link->software_breakpoints) {
        if (request_breakpoint(link, point, 1) == 0)
            return 0;
        link->software_breakpoints = !client->broken && client->reply.length == 0;
    }
    if (!client->broken && request_breakpoint(link, point, 0) == 0)
        return 0;
    if (client->broken)
        return -1;
    link->breakpoint_count--;
    return gdb_fail(link,
                    "the GDB server cannot set a breakpoint at 0x%" PRIx64
                    ": two hardware breakpoints must be free, or run the code from RAM",
                    point->address);
}

int gdb_take_stock(gdb_link *link)
{
    gdb_client *client = &link->client;
    link->stops++;
    if (remove_breakpoints(link) != 0 ||
        (link->thread != 0 && gdb_post(client, "Hg%" PRIx64, link->thread) != 0))
        return -1;
    if (link->pc_register != GDB_NO_REGISTER &&
        (gdb_prefetch_usual(link) != 0 || gdb_get(link, link->pc_register, &link->pc) != 0))
        return -1;
    if (gdb_settle(client) != 0)
        return -1;
    for (; link->breakpoint_count > 0; link->breakpoint_count--)
        link->awake |= link->breakpoints[link->breakpoint_count - 1].address == link->pc;
    return 0;
}

static int resume(gdb_link *link, char action, uint64_t thread)
{
    gdb_client *client = &link->client;
    gdb_forget_registers(link);
    link->running = true;
    link->stepping = action == 's';
    link->halted_ns += pmk_now_ns() - link->halted_at;
    int result = thread != 0 ? gdb_queue(client, "vCont;%c:%" PRIx64, action, thread)
                             : gdb_queue(client, "%c", action);
    return result == 0 ? gdb_settle(client) : -1;
}

/* The firmware's semihosting comes this way from QEMU. Its console is served, but not files. */
static int serve_system_call(gdb_link *link, bool then_stop)
{
    gdb_client *client = &link->client;
    const char *stop = then_stop ? ",C" : "";
    char *at = client->reply.data + strlen("Fwrite");
    if (strncmp(client->reply.data, "Fwrite,1,", 9) != 0 &&
        strncmp(client->reply.data, "Fwrite,2,", 9) != 0)
        return gdb_queue(client, "F-1,d%s", stop) == 0 ? gdb_settle(client) : -1;
    uint64_t address = strtoull(at + 3, &at, 16);
    uint64_t size = *at == ',' ? strtoull(at + 1, NULL, 16) : 0;
    for (uint64_t done = 0; done < size && done < MOST_CONSOLE_BYTES; done += CONSOLE_BYTES) {
        char text[CONSOLE_BYTES];
        size_t part = size - done < sizeof text ? (size_t)(size - done) : sizeof text;
        if (gdb_read(link, address + done, text, part) == 0)
            link->console(text, part);
    }
    return gdb_queue(client, "F%" PRIx64 ",0%s", size, stop) == 0 ? gdb_settle(client) : -1;
}

static int await_stop(gdb_link *link, uint64_t deadline_ns, enum waiting how)
{
    gdb_client *client = &link->client;
    const char *reply = client->reply.data;
    for (;;) {
        int result = gdb_listen(client, deadline_ns, how != PATIENTLY);
        if (result != 0)
            return result;
        /* Renode says S05 after every stop that it has reported already, sometimes late. */
        bool echo = link->server == GDB_RENODE && !link->stepping && strcmp(reply, "S05") == 0 &&
                    how == PATIENTLY;
        if (gdb_is_stop(reply) && !echo)
            break;
        if (!echo && reply[0] != 'F')
            return gdb_nonsense(client, "running the core");
        if (!echo && serve_system_call(link, how != PATIENTLY) != 0)
            return -1;
        if (how == PATIENTLY && (pmk_now_ns() > deadline_ns || (client->stop && client->stop())))
            return GDB_NOT_YET;
        if (pmk_now_ns() > deadline_ns)
            return gdb_nonsense(client, "stopping the core");
    }
    link->running = false;
    link->halted_at = pmk_now_ns();
    return 0;
}

static int await_soon(gdb_link *link, enum waiting how)
{
    return await_stop(link, pmk_now_ns() + link->client.patience_ns, how);
}

int gdb_step(gdb_link *link)
{
    return resume(link, 's', link->thread) == 0 ? await_soon(link, FOR_A_STEP) : -1;
}

static int start(gdb_link *link, const gdb_breakpoint *points, size_t count, enum gdb_pace pace)
{
    if (gdb_tidy_core(link) != 0)
        return -1;
    for (size_t index = 0; index < count; index++) {
        if (insert_breakpoint(link, &points[index]) != 0)
            return -1;
    }
    link->pace = pace > link->pace ? pace : link->pace;
    link->awake = link->asleep = link->selector_known = false;
    return resume(link, pace == GDB_STEPPED ? 's' : 'c', pace == GDB_FREELY ? 0 : link->thread);
}

int gdb_run(gdb_link *link, const gdb_breakpoint *points, size_t count, enum gdb_pace pace)
{
    for (unsigned tries = 0; start(link, points, count, pace) != 0;) {
        if (!gdb_mend(link, &tries))
            return -1;
    }
    return 0;
}

/* Breakpoints are for all cores, so another may have met one. */
static int move_other_core_on(gdb_link *link, uint64_t thread)
{
    gdb_breakpoint points[GDB_MOST_BREAKPOINTS];
    size_t count = link->breakpoint_count;
    memcpy(points, link->breakpoints, sizeof points);
    if (gdb_take_stock(link) != 0 || resume(link, 's', thread) != 0 ||
        await_soon(link, FOR_A_STEP) != 0)
        return -1;
    return start(link, points, count, GDB_FREELY);
}

static int wait_for_own_core(gdb_link *link, uint64_t deadline_ns)
{
    for (;;) {
        int result = await_stop(link, deadline_ns, PATIENTLY);
        if (result != 0)
            return result;
        uint64_t thread = gdb_stop_thread(link->client.reply.data);
        if (link->thread == 0 || thread == 0 || thread == link->thread || !link->breakpoint_count)
            return gdb_take_stock(link);
        if (move_other_core_on(link, thread) != 0)
            return -1;
        if (pmk_now_ns() > deadline_ns)
            return GDB_NOT_YET;
    }
}

int gdb_wait(gdb_link *link, uint64_t deadline_ns)
{
    unsigned tries = 0;
    int result = link->running ? wait_for_own_core(link, deadline_ns) : 0;
    return result >= 0 ? result : gdb_mend(link, &tries) ? 0 : -1;
}

static int interrupt(gdb_link *link)
{
    /* A step ends by itself, and an interrupt might then be answered as well. */
    if (link->stepping && link->server != GDB_QEMU)
        return await_soon(link, FOR_A_STEP);
    if (gdb_send_interrupt(&link->client) != 0 || await_soon(link, FOR_AN_INTERRUPT) != 0)
        return -1;
    /* Renode's interrupt only pauses the core until the next access; a step holds it. */
    return link->server == GDB_RENODE ? gdb_step(link) : 0;
}

int gdb_step_if_woken(gdb_link *link)
{
    gdb_client *client = &link->client;
    pmk_stop_test stop = client->stop;
    int result = resume(link, 's', link->thread);
    if (result == 0)
        result = await_stop(link, pmk_now_ns() + client->patience_ns, PATIENTLY);
    /* When told to stop, there are still registers to put back. */
    if (result == GDB_NOT_YET && stop != NULL && stop()) {
        client->stop = NULL;
        result = await_stop(link, pmk_now_ns() + GDB_PATIENCE_WHEN_STOPPING_NS, PATIENTLY);
        client->stop = stop;
    }
    return result == GDB_NOT_YET && interrupt(link) != 0 ? -1 : result;
}

int gdb_halt(gdb_link *link)
{
    gdb_client *client = &link->client;
    unsigned tries = 0;
    if (!link->running && !client->broken && link->breakpoint_count == 0)
        return 0;
    /* A core that has stopped by itself would not answer an interrupt. */
    int result = link->running ? await_stop(link, 0, PATIENTLY) : 0;
    if (result == GDB_NOT_YET)
        result = interrupt(link);
    if (result == 0 && gdb_take_stock(link) == 0)
        return 0;
    return gdb_mend(link, &tries) ? 0 : -1;
}
