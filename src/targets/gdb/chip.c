/* Which chip is behind a GDB server, and how each of its units is reached. */
#include <inttypes.h>

#include "drivers/arm_pmu.h"
#include "drivers/riscv.h"
#include "targets/arm_core.h"
#include "targets/gdb/target.h"
#include "targets/rom_table.h"

static int read_words(void *user, uint64_t address, uint32_t *words, size_t count)
{
    gdb_link *link = user;
    pmk_unit window = {.link = link, .base = address};
    for (size_t index = 0; index < count; index++) {
        pmk_word word = 0;
        if (gdb_mapped_route.access(&window, PMK_REG(PMK_SPACE_LE32, 4 * index), &word, false))
            return link->client.broken ? -1 : ROM_FAULT;
        words[index] = (uint32_t)word;
    }
    return 0;
}

static int refuse_core(const gdb_link *link, pmk_problem *problem)
{
    if (link->cores > 1)
        return pmk_fail(problem, PMK_BAD_INPUT, "--core takes 0 to %zu on this server",
                        link->cores - 1);
    return pmk_fail(
        problem, PMK_BAD_INPUT,
        "the server shows one core on this port: drop --core, or give that core's port");
}

static bool lacks_core(const gdb_link *link)
{
    return link->core >= (int64_t)link->cores;
}

/* The address of a ROM table will do for an Arm PMU's: --core then picks among those it lists. */
static int find_pmu(gdb_target *gdb, uint64_t *address, pmk_problem *problem)
{
    gdb_link *link = &gdb->link;
    rom_survey survey = {0};
    int64_t pmus = 0;
    uint64_t table = *address;
    if (rom_walk(read_words, link, table, &survey) != 0)
        return gdb_blame(gdb, problem);
    for (const rom_core *each = survey.cores; each != PMK_END(survey.cores, survey.count); each++) {
        if (each->has_pmu && each->pmu != table && pmus++ == (link->core < 0 ? 0 : link->core))
            *address = each->pmu;
    }
    if (pmus > 0 && *address == table)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the ROM table has PMUs 0 to %" PRId64 ": give --core one of those",
                        pmus - 1);
    return pmus == 0 && lacks_core(link) ? refuse_core(link, problem) : 0;
}

int gdb_map_unit(target *self, pmk_unit *unit, uint64_t address, pmk_problem *problem)
{
    gdb_target *gdb = self->link;
    if (unit->type->driver == &pmk_arm_driver && find_pmu(gdb, &address, problem) != 0)
        return -1;
    if (gdb->link.architecture != GDB_UNKNOWN_CORE && !gdb->link.wide && address > UINT32_MAX)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "0x%" PRIx64 " is beyond a 32-bit core's reach: check the address",
                        address);
    unit->route = &gdb_mapped_route;
    unit->link = gdb;
    unit->base = address;
    return 0;
}

/* Takes `found` unless --chip named one, which must then be of the same family and identity. */
static int settle_chip(target *self, const pmk_chip_names *found, pmk_problem *problem)
{
    const pmk_unit_type *seen = found->chip->units[0].type;
    if (self->chip == NULL)
        self->chip = found;
    const pmk_unit_type *named = self->chip->chip->units[0].type;
    if ((seen->span == 0 ? named->driver == seen->driver : named->span != 0) &&
        (named->identity == 0 || seen->identity == 0 || named->identity == seen->identity))
        return 0;
    return pmk_fail(problem, PMK_BAD_INPUT, "the target's core is %s, not %s: drop --chip",
                    found->name, self->chip->name);
}

static int add_arm(target *self, pmk_problem *problem)
{
    gdb_target *gdb = self->link;
    gdb_link *link = &gdb->link;
    uint32_t midr = 0;
    if (gdb_find_cp15(link, &midr) != 0)
        return gdb_blame(gdb, problem);
    const pmk_chip_names *known =
        midr != 0 ? catalogue_identify(&pmk_arm_driver, ARM_IDENTITY(midr)) : NULL;
    if (settle_chip(self, known != NULL ? known : &pmk_names_arm, problem) != 0)
        return -1;
    if (target_is_given_arm_pmu(self))
        return target_add_mapped_core(self, &gdb->mapped_core, problem);
    if (link->cp15 != GDB_CP15_NONE)
        return target_add_chip(self, gdb_cp15_route(link),
                               link->wide && link->cp15 == GDB_CP15_INJECTED, problem);
    if (self->options->pmus.count > 0)
        return 0;
    return pmk_fail(problem, PMK_FAILED,
                    "this GDB server has no command for the core's PMU registers: give their "
                    "address with --pmu arm-pmu@ADDRESS%s",
                    link->wide ? "" : ", or use OpenOCD's or J-Link's server");
}

static int add_cortex_m(target *self, pmk_problem *problem)
{
    gdb_target *gdb = self->link;
    uint32_t cpuid;
    if (read_words(&gdb->link, CORTEX_M_CPUID_ADDRESS, &cpuid, 1) != 0)
        return gdb_blame(gdb, problem);
    if (settle_chip(self, identify_cortex_m(cpuid), problem) != 0)
        return -1;
    return target_add_chip(self, NULL, false, problem);
}

static int add_riscv(target *self, pmk_problem *problem)
{
    gdb_target *gdb = self->link;
    gdb_link *link = &gdb->link;
    pmk_unit hart = {.link = link, .route = &gdb_csr_route};
    bool qemu = link->server == GDB_QEMU && pmk_get(&hart, RISCV_CSR(RISCV_MVENDORID)) == 0;
    if (gdb_count_hpm_counters(link, &self->context->config.riscv_counters) != 0)
        return gdb_blame(gdb, problem);
    qemu &= self->context->config.riscv_counters > 0;
    if (settle_chip(self, qemu ? &pmk_names_qemu_riscv : &pmk_names_riscv, problem) != 0)
        return -1;
    return target_add_chip(self, &gdb_csr_route, link->wide, problem);
}

int gdb_add_chip(target *self, pmk_problem *problem)
{
    const gdb_link *link = self->link;
    if (lacks_core(link) && !target_is_given_arm_pmu(self))
        return refuse_core(link, problem);
    switch (link->architecture) {
    case GDB_ARM:
    case GDB_AARCH64:
        if (self->chip == NULL || self->chip->chip->units[1].type == NULL)
            return add_arm(self, problem);
        break; /* such as an XScale chip, whose other unit is in reach */
    case GDB_CORTEX_M:
        return add_cortex_m(self, problem);
    case GDB_RISCV:
        return add_riscv(self, problem);
    default:
        break;
    }
    if (self->chip != NULL)
        return target_add_chip(self, NULL, false, problem);
    if (self->options->pmus.count > 0)
        return 0;
    return pmk_fail(problem, PMK_FAILED,
                    "gdb reaches the counters of Arm and RISC-V cores, and this target's is '%s': "
                    "give a memory-mapped unit with --pmu",
                    link->description.architecture[0] ? link->description.architecture : "unnamed");
}
