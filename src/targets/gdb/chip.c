#include "targets/gdb/chip.h"

#include <inttypes.h>

#include "drivers/riscv.h"
#include "targets/gdb/connection.h"
#include "targets/gdb/cp15.h"
#include "targets/gdb/routes.h"
#include "targets/identify.h"
#include "targets/rom_table.h"
#include "targets/traits.h"

/* As a rom_read does: 0, ROM_FAULT if the server refused, or -1. */
static int read_register(gdb_link *link, uint64_t base, pmk_reg reg, uint32_t *value)
{
    pmk_word word = 0;
    if (gdb_route.access(&(pmk_unit){.link = link, .base = base}, reg, &word, false) != 0)
        return link->client.broken ? -1 : ROM_FAULT;
    *value = (uint32_t)word;
    return 0;
}

static int read_words(void *link, uint64_t address, uint32_t *words, size_t count)
{
    int result = 0;
    for (size_t index = 0; index < count && result == 0; index++)
        result = read_register(link, address, PMK_REG(PMK_SPACE_LE32, 4 * index), &words[index]);
    return result;
}

static int check_core_number(const gdb_link *link, pmk_problem *problem)
{
    if (link->core < (int64_t)link->cores || link->server->attach != NULL)
        return 0;
    if (link->cores > 1)
        return pmk_fail(problem, PMK_BAD_INPUT, "--core takes 0 to %zu on this server",
                        link->cores - 1);
    return pmk_fail(
        problem, PMK_BAD_INPUT,
        "the server shows one core on this port: drop --core, or give that core's port");
}

/* The address of a ROM table will do for a PMU's: --core then picks among those it lists. */
static int find_pmu(gdb_link *link, uint64_t *address, pmk_problem *problem)
{
    rom_contents rom;
    if (rom_walk(read_words, link, *address, &rom) != 0)
        return gdb_report(link, -1, problem);
    if (rom.pmu_count == 0 || rom.cores[0].pmu == *address)
        return check_core_number(link, problem);
    const rom_core *chosen =
        rom_choose_pmu(&rom, link->core < 0 ? 0 : (uint64_t)link->core, problem);
    if (chosen != NULL)
        *address = chosen->pmu;
    return chosen != NULL ? 0 : -1;
}

int gdb_map_unit(target *self, pmk_unit *unit, uint64_t address, pmk_problem *problem)
{
    gdb_link *link = self->link;
    if (unit_traits_of(unit->type)->on_debug_bus && find_pmu(link, &address, problem) != 0)
        return -1;
    if (self->architecture != NULL && !link->wide && address > UINT32_MAX)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "0x%" PRIx64 " is beyond a 32-bit core's reach: check the address",
                        address);
    unit->route = &gdb_route;
    unit->link = link;
    unit->base = address;
    return 0;
}

/* Where the core's own counters are out of reach, memory-mapped units still count. */
static int add_other(target *self, pmk_problem *problem)
{
    const char *name = ((gdb_link *)self->link)->description.architecture;
    if (self->chip != NULL)
        return target_add_chip(self, NULL, false, problem);
    if (self->options->pmus.count > 0)
        return 0;
    return pmk_fail(problem, PMK_FAILED,
                    "gdb reaches the counters of Arm and RISC-V cores, and this target's is '%s': "
                    "give a memory-mapped unit with --pmu",
                    name[0] != '\0' ? name : "unnamed");
}

static int add_arm(target *self, pmk_problem *problem)
{
    gdb_link *link = self->link;
    uint32_t midr = 0;
    if (self->chip != NULL && self->chip->chip->units[1].type != NULL)
        return add_other(self, problem); /* such as an XScale chip */
    if (gdb_report(link, GDB_RETRY(link, gdb_find_cp15(link, &midr)), problem) != 0 ||
        identify_arm(self, midr, problem) != 0)
        return -1;
    if (target_is_given_core_pmu(self))
        return target_add_mapped_core(self, problem);
    if (gdb_injects(link))
        return target_add_chip(self, &gdb_injecting_route, link->wide, problem);
    if (link->cp15 != NULL)
        return target_add_chip(self, &gdb_route, false, problem);
    if (self->options->pmus.count > 0)
        return 0;
    return pmk_fail(problem, PMK_FAILED,
                    "%s has no command for the core's PMU registers: give their "
                    "address with --pmu arm-pmu@ADDRESS%s",
                    link->server->name, link->wide ? "" : ", or use OpenOCD's or J-Link's server");
}

static int add_cortex_m(target *self, pmk_problem *problem)
{
    uint32_t cpuid;
    if (read_words(self->link, CORTEX_M_CPUID_ADDRESS, &cpuid, 1) != 0)
        return gdb_report(self->link, -1, problem);
    if (identify_cortex_m(self, cpuid, problem) != 0)
        return -1;
    return target_add_chip(self, NULL, false, problem);
}

static int add_riscv(target *self, pmk_problem *problem)
{
    gdb_link *link = self->link;
    uint32_t vendor = 0;
    uint32_t value;
    unsigned counter = RISCV_FIRST_EVENT_COUNTER;
    if (link->server->qemu_riscv_events)
        (void)read_register(link, 0, RISCV_CSR(RISCV_MVENDORID), &vendor);
    while (counter < PMK_MAX_COUNTERS &&
           read_register(link, 0, RISCV_CSR(RISCV_MCOUNTER + counter), &value) == 0)
        counter++;
    if (link->client.broken)
        return gdb_report(link, -1, problem);
    unsigned event_counters = counter - RISCV_FIRST_EVENT_COUNTER;
    self->context->config.riscv_counters = event_counters;
    if (identify_riscv(self, link->server->qemu_riscv_events && vendor == 0 && event_counters > 0,
                       problem) != 0)
        return -1;
    return target_add_chip(self, &gdb_route, link->wide, problem);
}

int gdb_add_chip(target *self, pmk_problem *problem)
{
    static int (*const add[])(target *, pmk_problem *) = {[COUNTERS_UNKNOWN] = add_other,
                                                          [COUNTERS_IN_CP15] = add_arm,
                                                          [COUNTERS_IN_MEMORY] = add_cortex_m,
                                                          [COUNTERS_IN_CSRS] = add_riscv};
    if (!target_is_given_core_pmu(self) && check_core_number(self->link, problem) != 0)
        return -1;
    return add[self->architecture ? self->architecture->counters : COUNTERS_UNKNOWN](self, problem);
}
