#include "targets/openocd/transfer.h"

#include <assert.h>
#include <inttypes.h>

#include "drivers/arm_pmu.h"
#include "os/lib/clock.h"

/* An access port's registers. */
#define CSW "0"
#define TAR "4"
#define TAR_HIGH "8"
#define DRW "0xc"

/* The first number of each reply. */
enum {
    FOUND_RUNNING,
    FOUND_HALTED,
    FOUND_IN_RESET
};

enum {
    CSW_WORDS = 2,
    CSW_ADVANCE = 0x10,
    ADVANCE_BYTES = 1024, /* a port need not carry beyond this */
    LONGEST_QUOTE = 100
};

static bool needs_halt(const ocd_access *access)
{
    return access->bus == NULL || access->bus->way == OCD_THROUGH_HALTED_CORE;
}

/* Adds a command that lacks only the value to write. */
static void add_coprocessor(ocd_script *script, const ocd_session *session, const char *command,
                            uint64_t reg)
{
    assert(session->core.family->cp15_group != NULL);
    ocd_script_add(script, "$core %s %s 15 0 %u %u %u", session->core.family->cp15_group, command,
                   (unsigned)(reg >> 7 & 15), (unsigned)(reg >> 3 & 15), (unsigned)(reg & 7));
}

static void add_selection(ocd_script *script, const ocd_session *session, int selector, bool first)
{
    if (first) {
        ocd_script_add(script, "set selected [");
        add_coprocessor(script, session, "mrc", ARM_PMSELR);
        ocd_script_add(script, "];");
    }
    add_coprocessor(script, session, "mcr", ARM_PMSELR);
    ocd_script_add(script, " %d;", selector);
}

void ocd_add_port_set_up(ocd_script *script, const ocd_bus *bus, bool advances)
{
    ocd_script_add(script,
                   "set d %s; set p %" PRIu64 "; $d apreg $p " CSW " [expr {[$d apreg $p " CSW
                   "] & ~0x37 | %#x}];",
                   bus->name, bus->port, advances ? CSW_WORDS | CSW_ADVANCE : CSW_WORDS);
}

void ocd_add_port_address(ocd_script *script, const ocd_bus *bus, uint64_t address)
{
    if (bus->wide)
        ocd_script_add(script, "$d apreg $p " TAR_HIGH " %#x;", (uint32_t)(address >> 32));
    ocd_script_add(script, "$d apreg $p " TAR " %#x;", (uint32_t)address);
}

/* OpenOCD remembers the address that was last written to a port, and skips writing it again. So the
 * port must not be left to advance by itself without another write. */
static void add_port_access(ocd_script *script, const ocd_access *access, bool set_up)
{
    const ocd_bus *bus = access->bus;
    bool advances = access->words > 1;
    if (!set_up || advances)
        ocd_add_port_set_up(script, bus, advances);
    if (advances)
        ocd_script_add(script, "set lost [catch {");
    for (unsigned index = 0; index == 0 || index < access->words; index++) {
        uint64_t address = access->address + 4ULL * index;
        if (index == 0 || address % ADVANCE_BYTES == 0)
            ocd_add_port_address(script, bus, address);
        if (access->words > 0)
            ocd_script_add(script, "lappend v [$d apreg $p " DRW "];");
        else
            ocd_script_add(script, "$d apreg $p " DRW " %#x;", access->value);
    }
    if (advances) {
        ocd_script_add(script, "}];");
        ocd_add_port_address(script, bus, access->address);
        ocd_script_add(script, "if {$lost} {error {}};");
    }
}

static void add_accesses(ocd_script *script, const ocd_session *session, const ocd_access *accesses,
                         size_t count)
{
    const ocd_bus *port = NULL; /* the one that is set up; any other access may change it */
    int selector = OCD_NO_SELECTOR;
    for (const ocd_access *access = accesses; access != PMK_END(accesses, count); access++) {
        const ocd_bus *bus = access->bus;
        if (access->selector != OCD_NO_SELECTOR && access->selector != selector) {
            add_selection(script, session, access->selector, selector == OCD_NO_SELECTOR);
            selector = access->selector;
        }
        if (bus == NULL && access->words > 0) {
            ocd_script_add(script, "lappend v [");
            add_coprocessor(script, session, "mrc", access->address);
            ocd_script_add(script, "];");
        } else if (bus == NULL) {
            add_coprocessor(script, session, "mcr", access->address);
            ocd_script_add(script, " %#x;", access->value);
        } else if (bus->way == OCD_THROUGH_PORT) {
            add_port_access(script, access, bus == port);
        } else if (access->words > 0) {
            ocd_script_add(script, "lappend v [%s read_memory %#" PRIx64 " 32 %u];", bus->name,
                           access->address, access->words);
        } else {
            ocd_script_add(script, "%s write_memory %#" PRIx64 " 32 {%#x};", bus->name,
                           access->address, access->value);
        }
        port = access->words > 1 ? NULL : bus;
    }
}

/* Only the current target can be resumed. Notifications are for what others do to the core. */
static void add_resume(ocd_script *script)
{
    ocd_script_add(script, "set current [target current]; targets $core; set stuck [catch resume];"
                           "targets $current; {*}$notify on;"
                           "if {$stuck} {set failed 1; set why {the core did not resume}}");
}

/* The whole transfer is one command, so that no fate of this process leaves OpenOCD's polling off,
 * or the core halted in a sample. Polling must be off: it runs between any two commands of a
 * script, and would move the port's address between our setting and using it. */
static void compose(ocd_script *script, const ocd_session *session, const ocd_access *accesses,
                    size_t count, bool halts, bool hold)
{
    ocd_script_start(script);
    ocd_script_add(
        script,
        "set core %s; set notify {%s}; set v {}; set ours 0; poll off; set failed [catch {%s"
        "set state [$core curstate];",
        session->core.name, session->client.notifications, halts ? "$core arp_poll;" : "");
    if (halts)
        ocd_script_add(script, "if {$state ne {halted}} {set ours 1; {*}$notify off;"
                               "$core arp_halt; $core arp_waitstate halted 1000};");
    add_accesses(script, session, accesses, count);
    ocd_script_add(script, "} why];");
    if (halts && session->core.family->cp15_group != NULL) {
        /* A selector that names no counter cannot be in use, and is unpredictable to write. */
        ocd_script_add(script,
                       "if {[info exists selected] && (%#x >> ($selected & 31) & 1)} {catch {",
                       session->selectable);
        add_coprocessor(script, session, "mcr", ARM_PMSELR);
        ocd_script_add(script, " $selected}};");
    }
    if (halts) {
        ocd_script_add(script, "if {$ours && (%d || $failed)} {", !hold);
        add_resume(script);
        ocd_script_add(script, "}; {*}$notify on;");
    }
    ocd_script_add(script,
                   "%s if {$failed} {error $why};"
                   "concat [expr {$state eq {halted} ? %d : $state eq {reset} ? %d : %d}] $ours "
                   "[join $v]",
                   session->client.polls ? "poll on;" : "", FOUND_HALTED, FOUND_IN_RESET,
                   FOUND_RUNNING);
}

static int explain(const ocd_session *session, const ocd_access *access, pmk_text error,
                   pmk_problem *problem)
{
    pmk_describe(problem, PMK_FAILED, "OpenOCD could not %s ",
                 access->words > 0 ? "read" : "write");
    if (access->bus == NULL)
        pmk_problem_append(problem, "CP15 of %s", session->core.name);
    else
        pmk_problem_append(problem, "0x%" PRIx64 " through %s", access->address, access->bus->name);
    /* The first line of its own words, which may be none. */
    size_t start = error.length > 0 && error.at[0] == ' ';
    size_t end = start;
    while (end < error.length && end < LONGEST_QUOTE && error.at[end] >= ' ')
        end++;
    if (end > start)
        pmk_problem_append(problem, " (%.*s)", (int)(end - start), error.at + start);
    pmk_problem_append(problem, ": check that the core is powered%s, and see OpenOCD's log",
                       access->bus != NULL                     ? " and the address is right"
                       : session->core.family->may_run_aarch64 ? " and in AArch32 state"
                                                               : "");
    return OCD_REFUSED;
}

static bool read_words(pmk_text reply, const ocd_access *accesses, size_t count, uint32_t *words)
{
    for (const ocd_access *access = accesses; access != PMK_END(accesses, count); access++) {
        for (unsigned index = 0; index < access->words; index++) {
            uint64_t number;
            if (!ocd_next_number(&reply, &number) || number > UINT32_MAX)
                return false;
            *words++ = (uint32_t)number;
        }
    }
    return ocd_next_word(&reply).length == 0;
}

static void note_halt(ocd_session *session, uint64_t since_ns, bool hold)
{
    session->client.halts++;
    if (!hold) {
        session->halted_ns += pmk_now_ns() - since_ns;
    } else if (!session->holding) {
        session->holding = true;
        session->held_since_ns = since_ns;
    }
}

int ocd_transfer(ocd_session *session, const ocd_access *accesses, size_t count, uint32_t *words,
                 bool hold, pmk_problem *problem)
{
    ocd_client *client = &session->client;
    ocd_script script;
    pmk_text reply;
    uint64_t found = FOUND_RUNNING;
    uint64_t ours = 0;
    bool halts = false;
    for (const ocd_access *access = accesses; access != PMK_END(accesses, count); access++) {
        halts |= needs_halt(access);
        if (access->bus != NULL && !access->bus->wide &&
            access->address + 4ULL * access->words > (uint64_t)UINT32_MAX + (access->words > 0)) {
            pmk_describe(problem, PMK_FAILED,
                         "0x%" PRIx64 " is beyond the 32-bit addresses of %s: check the address",
                         access->address, access->bus->name);
            return OCD_REFUSED;
        }
    }
    compose(&script, session, accesses, count, halts, hold);
    bool was_connected = client->descriptor >= 0;
    uint64_t began_ns = pmk_now_ns();
    int result = ocd_call(client, &script, &reply, problem);
    if (result == 0 && !(ocd_next_number(&reply, &found) && ocd_next_number(&reply, &ours) &&
                         read_words(reply, accesses, count, words)))
        result = ocd_reject(client, problem);
    if (result != 0) {
        /* With no reply, the core may be halted and waiting for us. */
        if (halts && was_connected && !session->was_halted)
            note_halt(session, began_ns, hold && result != OCD_REFUSED);
        return result == OCD_REFUSED ? explain(session, accesses, reply, problem) : -1;
    }
    if (ours != 0)
        note_halt(session, began_ns, hold);
    client->halts += found == FOUND_HALTED || session->was_halted;
    client->resets += found == FOUND_IN_RESET;
    session->was_halted = found == FOUND_HALTED;
    return 0;
}

int ocd_release(ocd_session *session, pmk_problem *problem)
{
    ocd_client *client = &session->client;
    ocd_script script;
    pmk_text reply;
    if (!session->holding)
        return 0;
    ocd_script_start(&script);
    ocd_script_add(
        &script, "set core %s; set notify {%s}; set failed 0; if {[$core curstate] eq {halted}} {",
        session->core.name, client->notifications);
    add_resume(&script);
    ocd_script_add(&script, "}; if {$failed} {error $why}");
    if ((!ocd_is_connected(client) && ocd_connect(client, problem) != 0) ||
        ocd_call(client, &script, &reply, problem) != 0)
        return pmk_fail(problem, PMK_FAILED,
                        "%s may still be halted, as OpenOCD at %s did not resume it: see its log, "
                        "and run 'resume' there",
                        session->core.name, client->address);
    session->holding = session->was_halted = false;
    note_halt(session, session->held_since_ns, false);
    return 0;
}

static unsigned shift_of(const ocd_bus *bus, size_t byte)
{
    return 8 * (unsigned)(bus->big_endian ? 3 - byte % 4 : byte % 4);
}

static int write_memory(ocd_session *session, const ocd_bus *bus, uint64_t address,
                        const uint8_t *bytes, size_t size, pmk_problem *problem)
{
    if (address % 4 != 0 || size % 4 != 0)
        return pmk_fail(problem, PMK_FAILED, "cannot write part of a word, at 0x%" PRIx64, address);
    for (size_t done = 0; done < size; done += 4) {
        ocd_access access = {bus, address + done, 0, 0, OCD_NO_SELECTOR};
        for (size_t byte = 0; byte < 4; byte++)
            access.value |= (uint32_t)bytes[done + byte] << shift_of(bus, byte);
        if (ocd_transfer(session, &access, 1, NULL, true, problem) != 0)
            return -1;
    }
    return 0;
}

int ocd_memory(ocd_session *session, const ocd_bus *bus, uint64_t address, uint8_t *bytes,
               size_t size, bool write, pmk_problem *problem)
{
    uint32_t words[OCD_MOST_WORDS];
    if (write)
        return write_memory(session, bus, address, bytes, size, problem);
    while (size > 0) {
        size_t start = (size_t)(address % 4);
        size_t part = size < sizeof words - start ? size : sizeof words - start;
        ocd_access access = {bus, address - start, (unsigned)(start + part + 3) / 4, 0,
                             OCD_NO_SELECTOR};
        if (ocd_transfer(session, &access, 1, words, true, problem) != 0)
            return -1;
        for (size_t byte = start; byte < PMK_END(start, part); byte++)
            *bytes++ = (uint8_t)(words[byte / 4] >> shift_of(bus, byte));
        address += part;
        size -= part;
    }
    return 0;
}
