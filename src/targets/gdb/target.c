/* The scheme gdb:HOST:PORT. */
#include "targets/gdb/target.h"

#include <stdlib.h>
#include <string.h>

#include "os/signals.h"
#include "targets/image_check.h"
#include "targets/register_meter.h"

#define LEAST_PATIENCE_NS (2 * PMK_NS_PER_SECOND)
#define MOST_PATIENCE_NS (10 * PMK_NS_PER_SECOND)

extern const target_scheme gdb_scheme;

gdb_target *gdb_target_of(const target *on)
{
    return on != NULL && on->scheme == &gdb_scheme ? on->link : NULL;
}

int gdb_blame(const gdb_target *self, pmk_problem *problem)
{
    *problem = self->link.client.problem;
    return -1;
}

void gdb_announce(gdb_target *self)
{
    if (!self->announced)
        note("this stops the core for each reading, as GDB does%s",
             self->link.found_stopped ? "; it was found stopped, and will be left so" : "");
    self->announced = true;
}

static void show_console(const char *text, size_t length)
{
    for (size_t index = 0; index < length; index++) {
        char letter = text[index];
        bool plain = (letter >= ' ' && letter <= '~') || letter == '\n' || letter == '\t';
        fputc(plain ? letter : '?', stderr);
    }
}

static enum gdb_architecture architecture_of(const elf_file *elf)
{
    switch (elf != NULL ? elf->machine : ELF_OTHER) {
    case ELF_ARM:
        return GDB_ARM;
    case ELF_AARCH64:
        return GDB_AARCH64;
    case ELF_RISCV:
        return GDB_RISCV;
    default:
        return GDB_UNKNOWN_CORE;
    }
}

static int check_elf(target *self, pmk_problem *problem)
{
    static const char *const names[] = {"", "32-bit Arm", "Cortex-M", "AArch64", "RISC-V"};
    const gdb_target *gdb = self->link;
    enum gdb_architecture found = gdb->link.architecture;
    if (found != GDB_UNKNOWN_CORE &&
        architecture_of(gdb->elf) != (found == GDB_CORTEX_M ? GDB_ARM : found))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "%s is built for %s, but the target is %s: give the firmware's ELF file",
                        gdb->elf->path, gdb->elf->machine_name, names[found]);
    return elf_check_target(gdb->elf, self, problem);
}

static int attach(target *self, const char *address, pmk_problem *problem)
{
    const target_options *options = self->options;
    gdb_target *gdb = self->link = allocate(1, sizeof *gdb);
    gdb_link *link = &gdb->link;
    uint64_t patience_ns = options->timeout_ns != 0 ? options->timeout_ns : MOST_PATIENCE_NS;
    uint64_t core = 0;
    if (*address == '\0')
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "say where the GDB server is: gdb:HOST:PORT or gdb:SOCKET");
    if (options->core != NULL &&
        (!pmk_parse_unsigned(pmk_text_of(options->core), 10, &core) || core > INT32_MAX))
        return pmk_fail(problem, PMK_BAD_INPUT, "with gdb, --core takes a number from 0, not '%s'",
                        options->core);
    if (options->elf != NULL && (gdb->elf = elf_open(options->elf, problem)) == NULL)
        return -1;
    patience_ns = patience_ns < MOST_PATIENCE_NS ? patience_ns : MOST_PATIENCE_NS;
    link->client.patience_ns = patience_ns > LEAST_PATIENCE_NS ? patience_ns : LEAST_PATIENCE_NS;
    link->client.address = address;
    link->client.stop = stop_signal;
    link->fault = &self->fault;
    link->console = show_console;
    link->core = options->core != NULL ? (int64_t)core : -1;
    link->architecture = architecture_of(gdb->elf);
    link->big_endian = gdb->elf != NULL && gdb->elf->big_endian;
    if (gdb_connect(link) != 0)
        return gdb_blame(gdb, problem);
    self->context->config.emulated = gdb_is_emulator(link);
    if (gdb->elf != NULL && check_elf(self, problem) != 0)
        return -1;
    return gdb_add_chip(self, problem);
}

static int enter(target *self, pmk_problem *problem)
{
    gdb_target *gdb = self->link;
    /* The server may be back since the last try. */
    if (gdb->link.given_up)
        gdb->link.given_up = gdb->link.client.exited = false;
    int result = gdb_halt(&gdb->link);
    gdb->link.given_up |= gdb->link.client.exited;
    return result == 0 ? 0 : gdb_blame(gdb, problem);
}

static int leave(target *self, pmk_problem *problem)
{
    gdb_target *gdb = self->link;
    gdb_announce(gdb);
    int result = gdb_run(&gdb->link, NULL, 0, GDB_FREELY);
    self->halted_ns = gdb->link.halted_ns;
    for (size_t mode = 0; mode < GDB_MODES; mode++)
        self->intruded |= gdb->link.own_steps[mode] != 0;
    return result == 0 ? 0 : gdb_blame(gdb, problem);
}

static int move_bytes(gdb_link *link, uint64_t address, void *bytes, size_t size, bool write)
{
    /* What is on loan would show in place of the firmware's code. */
    if (gdb_halt(link) != 0 || gdb_return_loan(link) != 0)
        return -1;
    if (!write)
        return gdb_read(link, address, bytes, size);
    return gdb_write(link, address, bytes, size) == 0 ? gdb_settle(&link->client) : -1;
}

static int memory(target *self, uint64_t address, void *bytes, size_t size, bool write,
                  pmk_problem *problem)
{
    gdb_target *gdb = self->link;
    for (unsigned tries = 0; move_bytes(&gdb->link, address, bytes, size, write) != 0;) {
        if (!gdb_mend(&gdb->link, &tries))
            return gdb_blame(gdb, problem);
    }
    return 0;
}

static int detach(target *self, pmk_problem *problem)
{
    gdb_target *gdb = self->link;
    int result = 0;
    if (gdb == NULL)
        return 0;
    /* A connection that was given up has been reported already. */
    bool reported = gdb->link.given_up;
    if (gdb->link.connections > 0 && gdb_disconnect(&gdb->link) != 0 && !reported)
        result = pmk_fail(problem, PMK_FAILED, "the target could not be set going again: %s",
                          gdb->link.client.problem.text);
    elf_close(gdb->elf);
    free(gdb);
    return result;
}

const target_scheme gdb_scheme = {.name = "gdb",
                                  .counters = &register_counters,
                                  .attach = attach,
                                  .map_unit = gdb_map_unit,
                                  .enter = enter,
                                  .leave = leave,
                                  .memory = memory,
                                  .detach = detach};
