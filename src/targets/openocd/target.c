/* --target openocd:HOST:PORT. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "targets/openocd/chip.h"
#include "targets/openocd/link.h"
#include "targets/openocd/pc_sampling.h"
#include "targets/openocd/pc_search.h"
#include "targets/openocd_name.h"
#include "targets/register_meter.h"
#include "targets/rom_table.h"
#include "targets/traits.h"

#define LONGEST_REPLY_NS (20 * PMK_NS_PER_SECOND)

enum {
    USUAL_GDB_PORT = 3333
};

/* The core itself sees through its caches and into its tightly coupled memory, so it is the better
 * way to firmware's data, and the last resort for a device. */
static const ocd_bus *system_bus(target *self, bool prefer_core, pmk_problem *problem)
{
    openocd_link *link = self->link;
    bool has_port = link->buses.system.way != OCD_NO_BUS;
    if (self->options->halt && link->session.core.family->is_core && (prefer_core || !has_port))
        return &link->through_core;
    if (has_port)
        return &link->buses.system;
    pmk_describe(problem, PMK_BAD_INPUT,
                 "OpenOCD has no way to the memory of %s while it runs: add a mem_ap target for "
                 "the system bus to its configuration, or --halt if the core may stop for a moment",
                 link->session.core.name);
    return NULL;
}

/* The driver checks the kind of component. Some servers refuse these four registers, which is no
 * evidence either way. */
static int check_component(openocd_link *link, uint64_t address, pmk_problem *problem)
{
    int class = rom_class_at(openocd_read_debug_bus, &(openocd_reading){link, problem}, address);
    if (class == ROM_LOST)
        return -1;
    if (class == ROM_CORESIGHT || class == ROM_UNREADABLE)
        return 0;
    return pmk_fail(problem, PMK_BAD_INPUT,
                    "no CoreSight component starts at 0x%" PRIx64 " on the debug bus: give the "
                    "address that OpenOCD's 'dap info' shows, or leave out --pmu",
                    address);
}

static int map_unit(target *self, pmk_unit *unit, uint64_t address, pmk_problem *problem)
{
    openocd_link *link = self->link;
    const ocd_bus *bus = &link->buses.debug;
    bool on_debug_bus = unit_traits_of(unit->type)->on_debug_bus && bus->way != OCD_NO_BUS;
    if (on_debug_bus ? check_component(link, address, problem) != 0
                     : (bus = system_bus(self, false, problem)) == NULL)
        return -1;
    for (const pmk_unit *other = self->context->units; other != NULL; other = other->next) {
        if (other->route == &ocd_route && other->base == address &&
            ((const ocd_unit *)other->link)->bus == bus)
            return pmk_fail(problem, PMK_BAD_INPUT,
                            "0x%" PRIx64 " is already the unit '%s': drop that --pmu", address,
                            other->name);
    }
    unit->base = address;
    openocd_route_unit(self, unit, bus);
    return 0;
}

static int check_address(const target *self, const char *address, pmk_problem *problem)
{
    const char *colon = strrchr(address, ':');
    uint64_t port = 0;
    if (address[0] == '\0')
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "give the address of OpenOCD's Tcl port, as in openocd:localhost:6666");
    (void)pmk_parse_unsigned(pmk_text_of(colon != NULL ? colon + 1 : address), 10, &port);
    if (port == USUAL_GDB_PORT && !self->options->halt)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "3333 is usually OpenOCD's GDB port, where connecting halts the core: give "
                        "its Tcl port, usually 6666, or write gdb:%s",
                        address);
    return 0;
}

/* By its address too, so that a killed pmukit is still known of after OpenOCD has been restarted.
 */
static void add_names(target *self, const char *address)
{
    const openocd_link *link = self->link;
    const char *core = link->session.core.name;
    char *server = socket_identity(address);
    target_add_name(self, format_string("%s %s %" PRIu64, server, core, link->pmu_number));
    free(server);
    if (link->session.core.family->is_core)
        target_add_name(self, openocd_core_name(link->session.client.identity, core));
}

static int attach(target *self, const char *address, pmk_problem *problem)
{
    openocd_link *link = self->link = allocate(1, sizeof *link);
    ocd_client *client = &link->session.client;
    client->address = address;
    client->descriptor = -1;
    client->timeout_ns = target_reply_timeout(self, LONGEST_REPLY_NS);
    link->sampler.session = &link->session;
    link->sampler.fault = &self->fault;
    if (check_address(self, address, problem) != 0 || ocd_connect(client, problem) != 0 ||
        ocd_list_targets(client, &link->targets, problem) != 0 ||
        openocd_choose_core(self, problem) != 0 ||
        ocd_find_buses(client, &link->targets, &link->session.core, &link->buses, problem) != 0)
        return -1;
    add_names(self, address);
    link->through_core = ocd_bus_through(&link->session.core);
    return openocd_add_chip(self, problem);
}

/* What is known of the chip must still hold, or the writes would go to another's registers. */
static int reconnect(openocd_link *link, pmk_problem *problem)
{
    ocd_client *client = &link->session.client;
    const ocd_target *core = &link->session.core;
    if (ocd_connect(client, problem) != 0 ||
        ocd_list_targets(client, &link->targets, problem) != 0) {
        ocd_disconnect(client);
        return -1;
    }
    for (size_t index = 0; index < link->targets.count; index++) {
        const ocd_target *found = &link->targets.each[index];
        if (strcmp(found->name, core->name) == 0 && strcmp(found->dap, core->dap) == 0 &&
            found->family == core->family && found->port == core->port &&
            found->big_endian == core->big_endian)
            return 0;
    }
    ocd_disconnect(client);
    return pmk_fail(problem, PMK_FAILED,
                    "OpenOCD at %s no longer has the target %s: start it with the configuration "
                    "that it had",
                    client->address, core->name);
}

static int enter(target *self, pmk_problem *problem)
{
    openocd_link *link = self->link;
    return ocd_is_connected(&link->session.client) ? 0 : reconnect(link, problem);
}

static int leave(target *self, pmk_problem *problem)
{
    openocd_link *link = self->link;
    int result = ocd_release(&link->session, problem);
    ocd_end_round(&link->sampler);
    self->halted_ns = link->session.halted_ns;
    return result;
}

static int memory(target *self, uint64_t address, void *bytes, size_t size, bool write,
                  pmk_problem *problem)
{
    openocd_link *link = self->link;
    const ocd_bus *bus = system_bus(self, true, problem);
    if (bus == NULL)
        return -1;
    ocd_end_round(&link->sampler);
    return ocd_memory(&link->session, bus, address, bytes, size, write, problem);
}

static int detach(target *self, pmk_problem *problem)
{
    openocd_link *link = self->link;
    int result = ocd_release(&link->session, problem);
    pmk_problem why;
    /* Sampling did not get to do it: the connection was lost, or the process is exiting. */
    if (link->enabled_trace &&
        (enter(self, &why) != 0 || ocd_release_pc_register(self, &why) != 0) && result == 0)
        result =
            pmk_fail(problem, PMK_FAILED, "DEMCR.TRCENA could not be cleared again: %s", why.text);
    ocd_disconnect(&link->session.client);
    for (size_t index = 0; index < link->unit_count; index++)
        free(link->units[index]);
    free(link->units);
    free(link->refusal);
    free(link);
    return result;
}

const target_scheme openocd_scheme = {.name = "openocd",
                                      .counters = &register_counters,
                                      .without_control =
                                          "--function needs breakpoints, which OpenOCD offers on "
                                          "its GDB port: write --target gdb:HOST:3333",
                                      .pc_sampling = &ocd_pc_sampling,
                                      .attach = attach,
                                      .map_unit = map_unit,
                                      .enter = enter,
                                      .leave = leave,
                                      .memory = memory,
                                      .detach = detach};
