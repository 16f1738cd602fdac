#include "targets/openocd/tcl.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "targets/openocd_name.h"

#define END_OF_MESSAGE '\x1a'

/* Replies have no status of their own, and the tag tells them from notifications. */
#define TAG "pmukit "
#define NOTIFICATION "type "

void ocd_script_start(ocd_script *script)
{
    script->length = 0;
    ocd_script_add(script, "%s", "apply {{} {format {" TAG "%d %s} [catch {");
}

void ocd_script_add(ocd_script *script, const char *format, ...)
{
    va_list arguments;
    if (script->length >= sizeof script->text)
        return;
    va_start(arguments, format);
    script->length += (size_t)vsnprintf(script->text + script->length,
                                        sizeof script->text - script->length, format, arguments);
    va_end(arguments);
}

void ocd_disconnect(ocd_client *client)
{
    socket_close(&client->descriptor);
    client->filled = client->taken = 0;
}

int ocd_reject(ocd_client *client, pmk_problem *problem)
{
    ocd_disconnect(client);
    return pmk_fail(problem, PMK_FAILED,
                    "%s does not answer as OpenOCD 0.12 or later does: give its Tcl port, which "
                    "is usually 6666",
                    client->address);
}

static bool starts_with(pmk_text text, const char *start)
{
    return text.length >= strlen(start) && memcmp(text.at, start, strlen(start)) == 0;
}

static bool may_start_with(pmk_text text, const char *start)
{
    return memcmp(text.at, start, text.length < strlen(start) ? text.length : strlen(start)) == 0;
}

static void take_notification(ocd_client *client, pmk_text message)
{
    if (starts_with(message, NOTIFICATION "target_event event halted"))
        client->halts++;
    if (starts_with(message, NOTIFICATION "target_reset") ||
        starts_with(message, NOTIFICATION "target_event event reset-") ||
        starts_with(message, NOTIFICATION "target_state state reset"))
        client->resets++;
}

enum {
    MALFORMED = SOCKET_TIMED_OUT - 1
};

/* Waits for a message that is no notification. Returns 0, MALFORMED or a SOCKET_* code. */
static long receive(ocd_client *client, uint64_t deadline_ns, pmk_text *message)
{
    for (;;) {
        client->filled -= client->taken;
        memmove(client->inbox, client->inbox + client->taken, client->filled);
        client->taken = 0;
        *message = (pmk_text){client->inbox, client->filled};
        if (!may_start_with(*message, TAG) && !may_start_with(*message, NOTIFICATION))
            return MALFORMED;
        const char *end = memchr(client->inbox, END_OF_MESSAGE, client->filled);
        if (end != NULL) {
            message->length = (size_t)(end - client->inbox);
            client->taken = message->length + 1;
            if (starts_with(*message, TAG))
                return 0;
            take_notification(client, *message);
            continue;
        }
        if (client->filled == sizeof client->inbox)
            return MALFORMED;
        long received =
            socket_receive(client->descriptor, client->inbox + client->filled,
                           sizeof client->inbox - client->filled, deadline_ns, SOCKET_GRACE_NS);
        if (received < 0)
            return received;
        client->filled += (size_t)received;
        /* A stream of notifications that never ends must not hold the wait open. */
        if (pmk_now_ns() > deadline_ns + SOCKET_GRACE_NS)
            return SOCKET_TIMED_OUT;
    }
}

bool ocd_is_connected(ocd_client *client)
{
    pmk_text message;
    if (client->descriptor >= 0 && receive(client, pmk_now_ns(), &message) != SOCKET_TIMED_OUT)
        ocd_disconnect(client);
    return client->descriptor >= 0;
}

static long exchange(ocd_client *client, const ocd_script *script, pmk_text *reply)
{
    uint64_t deadline_ns = pmk_now_ns() + client->timeout_ns;
    if (client->descriptor < 0)
        return SOCKET_CLOSED;
    long result = socket_send(client->descriptor, script->text, script->length, deadline_ns);
    return result == 0 ? receive(client, deadline_ns, reply) : result;
}

int ocd_call(ocd_client *client, ocd_script *script, pmk_text *reply, pmk_problem *problem)
{
    ocd_script_add(script, "} result] $result}}%c", END_OF_MESSAGE);
    if (script->length >= sizeof script->text)
        return pmk_fail(problem, PMK_FAILED,
                        "too much for one OpenOCD command: count fewer events");
    long result = exchange(client, script, reply);
    if (result == MALFORMED)
        return ocd_reject(client, problem);
    if (result != 0) {
        ocd_disconnect(client);
        if (result == SOCKET_CLOSED)
            return pmk_fail(problem, PMK_FAILED,
                            "lost the connection to OpenOCD at %s: see its log, and restart it",
                            client->address);
        return pmk_fail(problem, PMK_FAILED,
                        "no answer from %s: check that it is OpenOCD's Tcl port (usually 6666), "
                        "and see its log",
                        client->address);
    }
    (void)ocd_next_word(reply);
    pmk_text status = ocd_next_word(reply);
    return status.length == 1 && status.at[0] == '0' ? 0 : OCD_REFUSED;
}

int ocd_connect(ocd_client *client, pmk_problem *problem)
{
    ocd_script script;
    pmk_text reply;
    uint64_t polls;
    uint64_t renamed;
    uint64_t reads_memory;
    ocd_disconnect(client);
    client->descriptor = socket_connect(client->address, "OpenOCD server",
                                        pmk_now_ns() + client->timeout_ns, problem);
    if (client->descriptor < 0)
        return -1;
    client->halts++; /* a halt may have gone unnoticed while there was no connection */
    ocd_script_start(&script);
    /* Releases after 0.12 keep the old name as a procedure that logs a warning at each use. */
    ocd_script_add(&script,
                   "set renamed [expr {![catch {tcl notifications on}]}];"
                   "if {!$renamed} {tcl_notifications on};"
                   "catch poll state; list [expr {![string match {*polling: off*} $state]}] "
                   "$renamed [llength [info commands read_memory]] [" OPENOCD_IDENTITY_SCRIPT "]",
                   pmk_now_ns());
    int result = ocd_call(client, &script, &reply, problem);
    if (result == OCD_REFUSED) {
        ocd_disconnect(client);
        return pmk_fail(problem, PMK_FAILED, "OpenOCD at %s has not started: let it run 'init'",
                        client->address);
    }
    if (result != 0)
        return -1;
    if (!ocd_next_number(&reply, &polls) || !ocd_next_number(&reply, &renamed) ||
        !ocd_next_number(&reply, &reads_memory) || !ocd_next_number(&reply, &client->identity))
        return ocd_reject(client, problem);
    client->polls = polls != 0;
    client->notifications = renamed != 0 ? "tcl notifications" : "tcl_notifications";
    if (reads_memory != 0)
        return 0;
    ocd_disconnect(client);
    return pmk_fail(problem, PMK_FAILED,
                    "OpenOCD at %s has no read_memory command, which came with 0.12: use its GDB "
                    "port, as in gdb:localhost:3333",
                    client->address);
}

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\n' || letter == '\r';
}

pmk_text ocd_next_word(pmk_text *reply)
{
    pmk_text word = {reply->at, 0};
    for (; reply->length > 0 && (word.length == 0 || !is_blank(*reply->at)); reply->length--) {
        if (is_blank(*reply->at++))
            word.at++;
        else
            word.length++;
    }
    return word;
}

bool ocd_next_number(pmk_text *reply, uint64_t *number)
{
    pmk_text word = ocd_next_word(reply);
    unsigned base = pmk_skip_prefix(&word, "0x") ? 16 : 10;
    return pmk_parse_unsigned(word, base, number);
}
