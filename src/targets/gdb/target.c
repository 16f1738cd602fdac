/* The target gdb:HOST:PORT. */
#include <stdlib.h>

#include "targets/gdb/access.h"
#include "targets/gdb/breakpoints.h"
#include "targets/gdb/chip.h"
#include "targets/gdb/connection.h"
#include "targets/gdb/discount.h"
#include "targets/gdb/inject.h"
#include "targets/gdb/quantum.h"
#include "targets/gdb/run.h"
#include "targets/image_check.h"
#include "targets/openocd_name.h"
#include "targets/register_meter.h"

#define LONGEST_REPLY_NS (10 * PMK_NS_PER_SECOND)

static int check_elf(target *self, pmk_problem *problem)
{
    const elf_file *elf = self->elf;
    if (self->architecture != NULL && self->architecture->machine != elf->machine)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "%s is built for %s, but the target is %s: give the firmware's ELF file",
                        elf->path, elf->machine_name, self->architecture->name);
    return elf_await_target(elf, self, problem);
}

/* The same core may be in use through the server's Tcl port. */
static int claim_by_name(gdb_link *link, pmk_problem *problem)
{
    gdb_output output;
    if (link->target_name[0] == '\0')
        return 0;
    uint64_t identity;
    const char *said = gdb_command(&link->client, &output, OPENOCD_IDENTITY_SCRIPT, pmk_now_ns());
    if (said != NULL && pmk_parse_unsigned(pmk_text_of(said), 10, &identity))
        target_add_name(link->owner, openocd_core_name(identity, link->target_name));
    return target_claim(link->owner, problem);
}

static int attach(target *self, const char *address, pmk_problem *problem)
{
    const char *core = self->options->core;
    uint64_t number = 0;
    if (*address == '\0')
        return pmk_fail(
            problem, PMK_BAD_INPUT,
            "say where the GDB server is: gdb:HOST:PORT, gdb:SOCKET or gdb:/dev/ttyACM0");
    if (core != NULL && (!pmk_parse_unsigned(pmk_text_of(core), 10, &number) || number > INT32_MAX))
        return pmk_fail(problem, PMK_BAD_INPUT, "with gdb, --core takes a number from 0, not '%s'",
                        core);
    /* Before connecting, which by itself can halt the core. */
    target_add_name(self, socket_identity(address));
    if (target_claim(self, problem) != 0)
        return -1;
    gdb_link *link = self->link = allocate(1, sizeof *link);
    link->owner = self;
    link->core = core != NULL ? (int64_t)number : -1;
    link->client.address = address;
    link->client.timeout_ns = target_reply_timeout(self, LONGEST_REPLY_NS);
    self->big_endian = self->elf != NULL && self->elf->big_endian;
    if (gdb_report(link, gdb_connect(link), problem) != 0 || claim_by_name(link, problem) != 0)
        return -1;
    self->context->config.emulated = link->server->emulator;
    if (self->elf != NULL && check_elf(self, problem) != 0)
        return -1;
    return gdb_add_chip(self, problem);
}

static int halt(target *self, pmk_problem *problem)
{
    gdb_link *link = self->link;
    return gdb_report(link, GDB_RETRY(link, gdb_halt(link)), problem);
}

static int run(target *self, const breakpoint *points, size_t point_count, enum run_mode mode,
               pmk_problem *problem)
{
    gdb_link *link = self->link;
    if (!link->announced)
        note("this stops the core for each reading, as GDB does%s",
             link->found_halted ? "; it was found stopped, and will be left so" : "");
    link->announced = true;
    return gdb_report(link, GDB_RETRY(link, gdb_run(link, points, point_count, mode)), problem);
}

static int await_halt(target *self, uint64_t deadline_ns, pmk_problem *problem)
{
    gdb_link *link = self->link;
    int result = link->running ? gdb_await_halt(link, deadline_ns) : 0;
    return result < 0 && gdb_reconnect(link) ? 0 : gdb_report(link, result, problem);
}

/* An injection would show in place of the firmware's own registers and code. */
static int show_firmware(gdb_link *link)
{
    return gdb_halt(link) == 0 ? gdb_end_injection(link) : -1;
}

static int get_registers(gdb_link *link, uint64_t wanted, core_registers *into)
{
    int numbers[REGISTER_COUNT];
    size_t listed = 0;
    into->known = 0;
    for (unsigned index = 0; index < REGISTER_COUNT; index++) {
        if ((wanted & REGISTER_BIT(index)) != 0 && link->numbers[index] != GDB_NO_REGISTER) {
            numbers[listed++] = link->numbers[index];
            into->known |= REGISTER_BIT(index);
        }
    }
    if (show_firmware(link) != 0 || gdb_prefetch(link, numbers, listed) != 0)
        return -1;
    for (unsigned index = 0; index < REGISTER_COUNT; index++) {
        if ((into->known & REGISTER_BIT(index)) != 0 &&
            gdb_get(link, link->numbers[index], &into->values[index]) != 0)
            return -1;
    }
    return 0;
}

static int read_registers(target *self, uint64_t wanted, core_registers *into, pmk_problem *problem)
{
    gdb_link *link = self->link;
    return gdb_report(link, GDB_RETRY(link, get_registers(link, wanted, into)), problem);
}

static core_state state(const target *self)
{
    const gdb_link *link = self->link;
    return (core_state){link->pc, link->connections, &link->client.problem, link->found_halted,
                        link->client.exited};
}

static size_t most_breakpoints(target *self)
{
    return gdb_most_breakpoints(self->link);
}

static int enter(target *self, pmk_problem *problem)
{
    gdb_link *link = self->link;
    /* The server may be back since the last try. */
    if (link->given_up)
        link->given_up = link->client.exited = false;
    int result = halt(self, problem);
    link->given_up |= link->client.exited;
    return result;
}

static int leave(target *self, pmk_problem *problem)
{
    return run(self, NULL, 0, RUN_FREELY, problem);
}

static int transfer(gdb_link *link, uint64_t address, void *bytes, size_t size, bool write)
{
    if (show_firmware(link) != 0)
        return -1;
    if (!write)
        return gdb_read(link, address, bytes, size);
    return gdb_write(link, address, bytes, size) == 0 ? gdb_settle(&link->client) : -1;
}

static int memory(target *self, uint64_t address, void *bytes, size_t size, bool write,
                  pmk_problem *problem)
{
    gdb_link *link = self->link;
    return gdb_report(link, GDB_RETRY(link, transfer(link, address, bytes, size, write)), problem);
}

static int detach(target *self, pmk_problem *problem)
{
    gdb_link *link = self->link;
    int result = 0;
    /* A connection that was given up has been reported already. */
    bool reported = link->given_up;
    if (gdb_restore_quantum(self) != 0)
        note("the emulator's quantum could not be put back: %s", link->client.problem.text);
    if (gdb_disconnect(link) != 0 && !reported)
        result = pmk_fail(problem, PMK_FAILED, "the target could not be set going again: %s",
                          link->client.problem.text);
    free(link);
    return result;
}

static const run_control control = {.halt = halt,
                                    .run = run,
                                    .wait = await_halt,
                                    .read_registers = read_registers,
                                    .state = state,
                                    .most_breakpoints = most_breakpoints,
                                    .prepare_sampling = gdb_prepare_sampling,
                                    .prepare_call = gdb_prepare_call,
                                    .check_call = gdb_check_call};

const target_scheme gdb_scheme = {.name = "gdb",
                                  .counters = &register_counters,
                                  .control = &control,
                                  .attach = attach,
                                  .map_unit = gdb_map_unit,
                                  .enter = enter,
                                  .leave = leave,
                                  .memory = memory,
                                  .detach = detach};
