#include "targets/gdb/run.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "os/signals.h"
#include "targets/gdb/access.h"
#include "targets/gdb/breakpoints.h"
#include "targets/gdb/smp.h"

#define GROUP_POLL_NS (5 * PMK_NS_PER_MS)
#define INTERRUPT_RESEND_NS (100 * PMK_NS_PER_MS)

enum {
    CONSOLE_BYTES = 256,
    MOST_CONSOLE_BYTES = 65536
};

/* Which stop is awaited. */
enum awaited {
    BREAKPOINT,     /* it may never come, and a stop signal ends the wait at once */
    UNCERTAIN_STOP, /* it may never come, but is worth a wait even after a stop signal */
    CERTAIN_STOP    /* after a step or an interrupt; it is a failure if none comes */
};

int gdb_select_core(gdb_link *link)
{
    if (link->group.count > 0)
        return smp_select(link, link->group.chosen);
    return link->thread != 0 ? gdb_post(&link->client, "Hg%" PRIx64, link->thread) : 0;
}

int gdb_finish_halt(gdb_link *link)
{
    gdb_client *client = &link->client;
    int pc = link->numbers[REGISTER_PC];
    link->stops++;
    if (gdb_remove_breakpoints(link) != 0 || gdb_select_core(link) != 0)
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
    if (link->group.count > 0)
        return link->stepping ? smp_step(link, link->group.chosen) : smp_resume(link);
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

static int await_stop_reply(gdb_link *link, uint64_t deadline_ns, enum awaited awaited)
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
                return 0;
            if (reply[0] != 'F')
                return gdb_unexpected(client, "running the core");
            if (serve_system_call(link, awaited == CERTAIN_STOP) != 0)
                return -1;
        }
        if (result != 0 || pmk_now_ns() > deadline_ns || (awaited == BREAKPOINT && stop_signal()))
            return awaited == CERTAIN_STOP ? gdb_timed_out(client) : STILL_RUNNING;
    }
}

/* A group sends no stop reply, and its steps are over by the time that they return. */
static int await_group(gdb_link *link, uint64_t deadline_ns, enum awaited awaited)
{
    if (awaited == CERTAIN_STOP)
        return smp_halt(link);
    int result;
    while ((result = smp_poll(link)) == STILL_RUNNING && pmk_now_ns() < deadline_ns &&
           sleep_until(pmk_earliest(deadline_ns, pmk_now_ns() + GROUP_POLL_NS)))
        continue;
    return result;
}

static int await_stop(gdb_link *link, uint64_t deadline_ns, enum awaited awaited)
{
    int result = link->group.count > 0 ? await_group(link, deadline_ns, awaited)
                                       : await_stop_reply(link, deadline_ns, awaited);
    if (result == 0) {
        link->running = false;
        link->halted_at = pmk_now_ns();
    }
    return result;
}

static int await_reply(gdb_link *link, enum awaited awaited)
{
    return await_stop(link, pmk_now_ns() + link->client.timeout_ns, awaited);
}

int gdb_step(gdb_link *link)
{
    return resume(link, 's', link->thread) == 0 ? await_reply(link, CERTAIN_STOP) : -1;
}

int gdb_absorb_interrupt(gdb_link *link)
{
    if (!link->late_interrupt)
        return 0;
    link->late_interrupt = false;
    return gdb_step(link) == 0 ? gdb_finish_halt(link) : -1;
}

int gdb_start(gdb_link *link, const breakpoint *points, size_t count, enum run_mode mode)
{
    assert(!link->injection.active);
    link->mode = mode > link->mode ? mode : link->mode;
    link->awake = link->asleep = link->selector_known = false;
    if (link->late_interrupt) {
        int result = gdb_absorb_interrupt(link);
        if (result != 0 || mode == RUN_STEP || is_breakpoint(link->pc, points, count))
            return result;
    }
    for (size_t index = 0; index < count; index++) {
        if (gdb_insert_breakpoint(link, &points[index]) != 0)
            return -1;
    }
    return resume(link, mode == RUN_STEP ? 's' : 'c', mode == RUN_FREELY ? 0 : link->thread);
}

/* Steps the group's other cores that stand at one of the points. Returns how many, or -1. */
static int step_other_members(gdb_link *link, const breakpoint *points, size_t count)
{
    const gdb_group *group = &link->group;
    int stepped = 0;
    for (const gdb_member *each = group->members; each != group->members + group->count; each++) {
        uint64_t pc;
        if (each == group->chosen)
            continue;
        gdb_clear_cache(link);
        if (smp_select(link, each) != 0 || gdb_get(link, link->numbers[REGISTER_PC], &pc) != 0 ||
            !is_breakpoint(pc, points, count))
            continue;
        stepped++;
        if (smp_step(link, each) != 0)
            return -1;
    }
    gdb_clear_cache(link);
    return gdb_select_core(link) == 0 ? stepped : -1;
}

/* Breakpoints are for all cores, so another may have met one. Returns STILL_RUNNING if so, after
 * taking it past that. */
static int finish_stop(gdb_link *link)
{
    breakpoint points[MOST_BREAKPOINTS];
    size_t count = link->breakpoint_count;
    uint64_t thread = link->thread != 0 ? gdb_stop_thread(link->client.reply.data) : 0;
    for (size_t index = 0; index < count; index++)
        points[index] = link->breakpoints[index].at;
    if (gdb_finish_halt(link) != 0)
        return -1;
    if (count == 0 || is_breakpoint(link->pc, points, count))
        return 0;
    int stepped = link->group.count > 0 ? step_other_members(link, points, count) : 0;
    if (thread != 0 && thread != link->thread)
        stepped = resume(link, 's', thread) == 0 && await_reply(link, CERTAIN_STOP) == 0 ? 1 : -1;
    if (stepped <= 0)
        return stepped;
    return gdb_start(link, points, count, RUN_FREELY) == 0 ? STILL_RUNNING : -1;
}

int gdb_await_halt(gdb_link *link, uint64_t deadline_ns)
{
    int result;
    do {
        if ((result = await_stop(link, deadline_ns, BREAKPOINT)) != 0)
            return result;
    } while ((result = finish_stop(link)) == STILL_RUNNING && pmk_now_ns() <= deadline_ns);
    return result;
}

/* Returns 0, -1, or STILL_RUNNING if the answer is yet to be waited for. */
static int send_interrupt(gdb_link *link)
{
    uint64_t deadline_ns = pmk_now_ns() + pmk_earliest(link->client.timeout_ns, SOCKET_GRACE_NS);
    int result = STILL_RUNNING;
    do {
        if (gdb_send_interrupt(&link->client) != 0)
            return -1;
        if (link->server->drops_interrupts)
            result = await_stop(link, pmk_now_ns() + INTERRUPT_RESEND_NS, UNCERTAIN_STOP);
    } while (link->server->drops_interrupts && result == STILL_RUNNING &&
             pmk_now_ns() < deadline_ns);
    return result;
}

static int interrupt(gdb_link *link)
{
    /* A step that is sure to end needs no interrupt, which might be answered as well. */
    if (link->group.count > 0 || (link->stepping && link->server->step_with_timers == NULL))
        return await_reply(link, CERTAIN_STOP);
    int result = send_interrupt(link);
    if (result < 0 || (result == STILL_RUNNING && await_reply(link, CERTAIN_STOP) != 0))
        return -1;
    bool by_interrupt = strncmp(link->client.reply.data + 1, "02", 2) == 0; /* SIGINT */
    link->late_interrupt = link->server->keeps_interrupts && !by_interrupt;
    return link->server->step_after_interrupt ? gdb_step(link) : 0;
}

int gdb_step_if_woken(gdb_link *link)
{
    int result = resume(link, 's', link->thread) == 0 ? await_reply(link, UNCERTAIN_STOP) : -1;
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
