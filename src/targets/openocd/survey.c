#include "targets/openocd/survey.h"

#include <inttypes.h>
#include <string.h>

enum {
    SCANNED_PORTS = 16,
    MEMORY_PORT_CLASS = 8,
    LARGE_ADDRESSES = 2 /* in a port's CFG */
};

/* In rising order of preference as the way to the firmware's memory: on a chip with both, an AHB
 * port is apt to be a Cortex-M's own. */
enum port_kind {
    NO_PORT,
    APB,
    AHB,
    AXI
};

typedef struct access_port {
    uint64_t number, base, configuration;
    enum port_kind kind;
    bool usable; /* its registers are where ADIv5 has them */
} access_port;

static bool is_word(pmk_text word, const char *string)
{
    return word.length == strlen(string) && memcmp(word.at, string, word.length) == 0;
}

/* The port runs any Tcl, so a name must not be able to end a command or start one. */
static bool take_name(pmk_text word, char name[OCD_NAME_BYTES])
{
    static const char safe[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";
    if (word.length == 0 || word.length >= OCD_NAME_BYTES)
        return false;
    memcpy(name, word.at, word.length);
    name[word.length] = '\0';
    return strspn(name, safe) == word.length;
}

static const ocd_family *family_of(pmk_text type)
{
    static const ocd_family families[] = {
        {"cortex_m", NULL, COUNTERS_IN_MEMORY, true, true, false},
        {"hla_target", NULL, COUNTERS_IN_MEMORY, true, true, false},
        {"cortex_r4", "arm", COUNTERS_IN_CP15, true, false, false},
        {"cortex_a", "arm", COUNTERS_IN_CP15, true, false, false},
        {"aarch64", "aarch64", COUNTERS_IN_CP15, true, false, true},
        {"armv8r", "aarch64", COUNTERS_IN_CP15, true, false, true},
        {"mem_ap", NULL, COUNTERS_IN_CP15, false, true, false},
        {NULL, NULL, COUNTERS_UNKNOWN, true, false, false},
    };
    const ocd_family *row = families;
    while (row->type != NULL && !is_word(type, row->type))
        row++;
    return row;
}

static bool read_target(pmk_text line, ocd_target *target)
{
    uint64_t examined;
    *target = (ocd_target){0};
    if (!take_name(ocd_next_word(&line), target->name))
        return false;
    target->family = family_of(ocd_next_word(&line));
    target->big_endian = is_word(ocd_next_word(&line), "big");
    if (!take_name(ocd_next_word(&line), target->dap))
        target->dap[0] = '\0';
    target->has_port = ocd_next_number(&line, &target->port);
    if (!ocd_next_number(&line, &target->debug_base) || !ocd_next_number(&line, &target->core_id) ||
        !ocd_next_number(&line, &examined))
        return false;
    target->examined = examined != 0;
    return true;
}

int ocd_list_targets(ocd_client *client, ocd_targets *targets, pmk_problem *problem)
{
    ocd_script script;
    pmk_text reply;
    ocd_script_start(&script);
    ocd_script_add(&script,
                   "set all {}; foreach t [target names] {"
                   "if {[catch {$t cget -dap} dap]} {set dap ?};"
                   "if {[catch {$t cget -ap-num} port]} {set port ?};"
                   "append all \"$t [$t cget -type] [$t cget -endian] $dap $port "
                   "[$t cget -dbgbase] [$t cget -coreid] [$t was_examined]\\n\"}; set all");
    int result = ocd_call(client, &script, &reply, problem);
    if (result != 0)
        return result == OCD_REFUSED ? ocd_reject(client, problem) : -1;
    targets->count = 0;
    for (const char *end;
         targets->count < OCD_MOST_TARGETS && (end = memchr(reply.at, '\n', reply.length));) {
        pmk_text line = {reply.at, (size_t)(end - reply.at)};
        targets->count += read_target(line, &targets->each[targets->count]);
        reply = (pmk_text){end + 1, reply.length - line.length - 1};
    }
    if (targets->count > 0)
        return 0;
    return pmk_fail(problem, PMK_FAILED,
                    "OpenOCD at %s has no target whose name is up to %d letters, digits and _.-: "
                    "start it with your chip's -f target/NAME.cfg",
                    client->address, OCD_NAME_BYTES - 1);
}

static enum port_kind kind_of(uint64_t identity)
{
    static const enum port_kind by_type[16] = {
        [1] = AHB, [2] = APB, [4] = AXI, [5] = AHB, [6] = APB, [7] = AXI, [8] = AHB};
    return (identity >> 13 & 0xF) == MEMORY_PORT_CLASS ? by_type[identity & 0xF] : NO_PORT;
}

/* Register 0xDFC exists only in ADIv6, where the offsets used for ADIv5 would reach memory. */
static int scan_ports(ocd_client *client, const char *dap, access_port *ports, size_t count,
                      pmk_problem *problem)
{
    ocd_script script;
    pmk_text reply;
    ocd_script_start(&script);
    ocd_script_add(&script, "set dap %s; set all {}; foreach port {", dap);
    for (size_t index = 0; index < count; index++)
        ocd_script_add(&script, "%" PRIu64 " ", ports[index].number);
    ocd_script_add(&script, "} {set row {0 0 0 0}; catch {"
                            "set id [$dap apid $port]; if {($id >> 13 & 15) == 8} {"
                            "set v5 [expr {[catch {$dap apreg $port 0xdfc}] != 0}]; set cfg 0;"
                            "if {$v5} {set cfg [$dap apreg $port 0xf4]};"
                            "set row \"$id [$dap baseaddr $port] $cfg $v5\"}};"
                            "append all \"$row \"}; set all");
    int result = ocd_call(client, &script, &reply, problem);
    if (result != 0)
        return result == OCD_REFUSED ? ocd_reject(client, problem) : -1;
    for (access_port *port = ports; port != PMK_END(ports, count); port++) {
        uint64_t identity;
        uint64_t usable;
        if (!ocd_next_number(&reply, &identity) || !ocd_next_number(&reply, &port->base) ||
            !ocd_next_number(&reply, &port->configuration) || !ocd_next_number(&reply, &usable))
            return ocd_reject(client, problem);
        port->kind = kind_of(identity);
        port->usable = usable != 0;
    }
    return 0;
}

ocd_bus ocd_bus_through(const ocd_target *target)
{
    ocd_bus bus = {.way =
                       target->family->live_memory ? OCD_THROUGH_TARGET : OCD_THROUGH_HALTED_CORE,
                   .big_endian = target->big_endian,
                   .wide = true};
    memcpy(bus.name, target->name, sizeof bus.name);
    return bus;
}

static bool is_bus_on(const ocd_target *target, const char *dap)
{
    return !target->family->is_core && target->has_port && target->examined &&
           strcmp(target->dap, dap) == 0;
}

static ocd_bus bus_of_port(const char dap[OCD_NAME_BYTES], const access_port *port)
{
    ocd_bus bus = {.way = port->usable ? OCD_THROUGH_PORT : OCD_NO_BUS,
                   .port = port->number,
                   .wide = (port->configuration & LARGE_ADDRESSES) != 0};
    memcpy(bus.name, dap, sizeof bus.name);
    return bus;
}

/* A target reads blocks, and is faster than the port's registers. */
static ocd_bus bus_behind(const ocd_targets *targets, const ocd_target *chosen,
                          const access_port *port)
{
    for (const ocd_target *each = targets->each; each != PMK_END(targets->each, targets->count);
         each++) {
        if (is_bus_on(each, chosen->dap) && each->port == port->number)
            return ocd_bus_through(each);
    }
    return bus_of_port(chosen->dap, port);
}

int ocd_find_buses(ocd_client *client, const ocd_targets *targets, const ocd_target *chosen,
                   ocd_buses *buses, pmk_problem *problem)
{
    access_port ports[1 + OCD_MOST_TARGETS + SCANNED_PORTS] = {{0}};
    const access_port *debug = NULL;
    const access_port *system = NULL;
    size_t count = 0;
    *buses = (ocd_buses){0};
    bool shows_all = chosen->family->is_core && chosen->family->live_memory;
    if (shows_all)
        buses->debug = buses->system = ocd_bus_through(chosen);
    /* An ST-Link's high-level driver has no commands for ports. */
    if (shows_all || chosen->dap[0] == '\0')
        return 0;
    if (chosen->has_port) {
        debug = ports;
        ports[count++].number = chosen->port;
    }
    for (size_t index = 0; index < targets->count; index++) {
        if (is_bus_on(&targets->each[index], chosen->dap))
            ports[count++].number = targets->each[index].port;
    }
    for (unsigned number = 0; number < SCANNED_PORTS; number++)
        ports[count++].number = number;
    if (scan_ports(client, chosen->dap, ports, count, problem) != 0)
        return -1;
    for (const access_port *port = ports; port != PMK_END(ports, count); port++) {
        if (debug == NULL && port->kind == APB)
            debug = port;
        if (port->kind > (system != NULL ? system->kind : APB))
            system = port;
    }
    if (!chosen->family->is_core && debug != NULL && debug->kind != APB)
        system = debug;
    if (system != NULL)
        buses->system = bus_behind(targets, chosen, system);
    if (debug != NULL) {
        buses->debug = bus_behind(targets, chosen, debug);
        buses->rom = debug->base & ~(uint64_t)0xFFF;
        /* Bit 1 says that bit 0 tells whether there is a table; older ports give all ones. */
        buses->has_rom = buses->debug.way != OCD_NO_BUS && debug->kind != NO_PORT &&
                         (debug->base & 3) != 2 && (uint32_t)debug->base != UINT32_MAX;
    }
    return 0;
}

int ocd_find_port(ocd_client *client, const ocd_targets *targets, ocd_bus *bus,
                  pmk_problem *problem)
{
    access_port ports[SCANNED_PORTS] = {{0}};
    const access_port *found = NULL;
    const ocd_target *through = targets->each;
    const ocd_target *end = PMK_END(targets->each, targets->count);
    while (through != end && strcmp(through->name, bus->name) != 0)
        through++;
    if (bus->way != OCD_THROUGH_TARGET || through == end || through->dap[0] == '\0')
        return 0;
    size_t count = through->has_port ? 1 : SCANNED_PORTS;
    for (size_t index = 0; index < count; index++)
        ports[index].number = through->has_port ? through->port : index;
    if (scan_ports(client, through->dap, ports, count, problem) != 0)
        return -1;
    /* A Cortex-M with no port in its configuration is behind one of the AHB ports. */
    for (const access_port *port = ports; port != PMK_END(ports, count); port++) {
        if (found != NULL && port->kind == AHB)
            return 0;
        found = through->has_port || port->kind == AHB ? port : found;
    }
    if (found != NULL && found->usable)
        *bus = bus_of_port(through->dap, found);
    return 0;
}
