#include "targets/gdb/run.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "os/signals.h"
#include "targets/gdb/access.h"

enum {
    CONSOLE_BYTES = 256,
    MOST_CONSOLE_BYTES = 65536
};

/* Which stop is awaited. */
enum awaited {
    BREAKPOINT,  /* it may never come, and a stop signal ends the wait at once */
    WAKING_STEP, /* it may never come, but is worth a wait even after a stop signal */
    CERTAIN_STOP /* after a step or an interrupt; it is a failure if none comes */
};

static int post_breakpoint(gdb_link *link, char action, const gdb_breakpoint *point)
{
    return gdb_post(&link->client, "%c%d,%" PRIx64 ",%x", action, point->in_hardware,
                    point->at.address, point->at.length);
}

/* A hardware breakpoint works in flash and in RAM alike, so that kind comes first. */
static int insert_breakpoint(gdb_link *link, const breakpoint *wanted)
{
    gdb_client *client = &link->client;
    assert(link->breakpoint_count < MOST_BREAKPOINTS);
    gdb_breakpoint *point = &link->breakpoints[link->breakpoint_count++];
    *point = (gdb_breakpoint){*wanted, !link->software_breakpoints};
    if (post_breakpoint(link, 'Z', point) == 0)
        return 0;
    if (point->in_hardware && !client->broken) {
        link->software_breakpoints = client->reply.length == 0;
        point->in_hardware = false;
        if (post_breakpoint(link, 'Z', point) == 0)
            return 0;
    }
    if (client->broken)
        return -1;
    link->breakpoint_count--;
    return gdb_fail(link,
                    "the GDB server cannot set a breakpoint at 0x%" PRIx64
                    ": two hardware breakpoints must be free, or run the code from RAM",
                    wanted->address);
}

int gdb_finish_halt(gdb_link *link)
{
    gdb_client *client = &link->client;
    int pc = link->numbers[REGISTER_PC];
    link->stops++;
    for (size_t index = 0; index < link->breakpoint_count; index++) {
        if (post_breakpoint(link, 'z', &link->breakpoints[index]) != 0)
            return -1;
    }
    if (link->thread != 0 && gdb_post(client, "Hg%" PRIx64, link->thread) != 0)
        return -1;
    if (pc != GDB_NO_REGISTER && (gdb_prefetch_recent(link) != 0 || gdb_get(link, pc, &link->pc)))
        return -1;
    if (gdb_settle(client) != 0)
        return -1;
    for (; link->breakpoint_count > 0; link->breakpoint_count--)
        link->awake |= link->breakpoints[link->breakpoint_count - 1].at.address == link->pc;
    return 0;
}

static int resume(gdb_link *link, char action, uint64_t thread)
{
    gdb_client *client = &link->client;
    gdb_clear_cache(link);
    link->running = true;
    link->stepping = action == 's';
    link->owner->halted_ns += pmk_now_ns() - link->halted_at;
    int result = thread != 0 ? gdb_queue(client, "vCont;%c:%" PRIx64, action, thread)
                             : gdb_queue(client, "%c", action);
    return result == 0 ? gdb_settle(client) : -1;
}

static void show_console(const char *text, size_t length)
{
    for (size_t index = 0; index < length; index++) {
        char letter = text[index];
        bool plain = (letter >= ' ' && letter <= '~') || letter == '\n' || letter == '\t';
        fputc(plain ? letter : '?', stderr);
    }
}

/* The firmware's semihosting calls come as requests. Its console is served, but not files. */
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
            show_console(text, part);
    }
    return gdb_queue(client, "F%" PRIx64 ",0%s", size, stop) == 0 ? gdb_settle(client) : -1;
}

static int await_stop(gdb_link *link, uint64_t deadline_ns, enum awaited awaited)
{
    gdb_client *client = &link->client;
    const char *reply = client->reply.data;
    const char *echo = awaited == BREAKPOINT && !link->stepping ? link->server->stop_echo : NULL;
    for (;;) {
        int result = gdb_listen(client, deadline_ns, awaited == BREAKPOINT ? 0 : SOCKET_GRACE_NS);
        if (result < 0)
            return -1;
        if (result == 0 && (echo == NULL || strcmp(reply, echo) != 0)) {
            if (gdb_is_stop(reply))
                break;
            if (reply[0] != 'F')
                return gdb_unexpected(client, "running the core");
            if (serve_system_call(link, awaited == CERTAIN_STOP) != 0)
                return -1;
        }
        if (result != 0 || pmk_now_ns() > deadline_ns || (awaited == BREAKPOINT && stop_signal()))
            return awaited == CERTAIN_STOP ? gdb_timed_out(client) : STILL_RUNNING;
    }
    link->running = false;
    link->halted_at = pmk_now_ns();
    return 0;
}

static int await_reply(gdb_link *link, enum awaited awaited)
{
    return await_stop(link, pmk_now_ns() + link->client.timeout_ns, awaited);
}

int gdb_step(gdb_link *link)
{
    return resume(link, 's', link->thread) == 0 ? await_reply(link, CERTAIN_STOP) : -1;
}

int gdb_start(gdb_link *link, const breakpoint *points, size_t count, enum run_mode mode)
{
    assert(!link->injection.active);
    for (size_t index = 0; index < count; index++) {
        if (insert_breakpoint(link, &points[index]) != 0)
            return -1;
    }
    link->mode = mode > link->mode ? mode : link->mode;
    link->awake = link->asleep = link->selector_known = false;
    return resume(link, mode == RUN_STEP ? 's' : 'c', mode == RUN_FREELY ? 0 : link->thread);
}

/* Breakpoints are for all cores, so another may have met one. */
static int move_other_core_on(gdb_link *link, uint64_t thread)
{
    breakpoint points[MOST_BREAKPOINTS];
    size_t count = link->breakpoint_count;
    for (size_t index = 0; index < count; index++)
        points[index] = link->breakpoints[index].at;
    if (gdb_finish_halt(link) != 0 || resume(link, 's', thread) != 0 ||
        await_reply(link, CERTAIN_STOP) != 0)
        return -1;
    return gdb_start(link, points, count, RUN_FREELY);
}

int gdb_await_halt(gdb_link *link, uint64_t deadline_ns)
{
    do {
        int result = await_stop(link, deadline_ns, BREAKPOINT);
        if (result != 0)
            return result;
        uint64_t thread = gdb_stop_thread(link->client.reply.data);
        if (link->thread == 0 || thread == 0 || thread == link->thread || !link->breakpoint_count)
            return gdb_finish_halt(link);
        if (move_other_core_on(link, thread) != 0)
            return -1;
    } while (pmk_now_ns() <= deadline_ns);
    return STILL_RUNNING;
}

static int interrupt(gdb_link *link)
{
    /* A step that is sure to end needs no interrupt, which might be answered as well. */
    if (link->stepping && link->server->step_with_timers == NULL)
        return await_reply(link, CERTAIN_STOP);
    if (gdb_send_interrupt(&link->client) != 0 || await_reply(link, CERTAIN_STOP) != 0)
        return -1;
    return link->server->step_after_interrupt ? gdb_step(link) : 0;
}

int gdb_step_if_woken(gdb_link *link)
{
    int result = resume(link, 's', link->thread) == 0 ? await_reply(link, WAKING_STEP) : -1;
    return result == STILL_RUNNING && interrupt(link) != 0 ? -1 : result;
}

int gdb_halt(gdb_link *link)
{
    if (!link->running && link->breakpoint_count == 0)
        return link->client.broken ? -1 : 0;
    /* A core that has stopped by itself would not answer an interrupt. */
    int result = link->running ? await_stop(link, 0, BREAKPOINT) : 0;
    if (result == STILL_RUNNING)
        result = interrupt(link);
    return result == 0 ? gdb_finish_halt(link) : -1;
}
