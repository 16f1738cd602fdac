/* Which of OpenOCD's targets to count, which chip that is, and where its counters are. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/arm_pmu.h"
#include "targets/arm_core.h"
#include "targets/openocd/target.h"
#include "targets/rom_table.h"

enum {
    DEBUG_MIDR = 0xD00
};

static const ocd_target *nth_core(const ocd_targets *targets, uint64_t number)
{
    for (const ocd_target *each = targets->each; each != PMK_END(targets->each, targets->count);
         each++) {
        if (each->family != OCD_BUS && number-- == 0)
            return each;
    }
    return NULL;
}

static void append_names(const ocd_targets *targets, pmk_problem *problem)
{
    for (size_t index = 0; index < targets->count; index++)
        pmk_problem_append(problem, "%s%s", index > 0 ? ", " : "", targets->each[index].name);
}

int openocd_choose_core(target *self, pmk_problem *problem)
{
    openocd_link *link = self->link;
    const ocd_targets *targets = &link->targets;
    const char *wanted = self->options->core;
    const ocd_target *chosen = NULL;
    uint64_t number = 0;
    bool numbered = wanted != NULL && pmk_parse_unsigned(pmk_text_of(wanted), 10, &number);
    if (wanted != NULL && !numbered) {
        for (size_t index = 0; index < targets->count; index++) {
            if (strcmp(targets->each[index].name, wanted) == 0)
                chosen = &targets->each[index];
        }
    } else if (nth_core(targets, 0) == NULL) {
        chosen = targets->each;
        link->has_pmu_number = numbered;
        link->pmu_number = number;
    } else {
        chosen = nth_core(targets, number);
    }
    if (chosen == NULL) {
        pmk_describe(problem, PMK_BAD_INPUT,
                     "OpenOCD has no core '%s': give --core a number from 0, or one of ", wanted);
        append_names(targets, problem);
        return -1;
    }
    if (wanted == NULL && nth_core(targets, 1) != NULL)
        note("this is %s, the first of several cores; --core picks another", chosen->name);
    link->session.core = *chosen;
    return 0;
}

int openocd_read_debug_bus(void *user, uint64_t address, uint32_t *words, size_t count)
{
    const openocd_reading *from = user;
    const ocd_bus *bus = &from->link->buses.debug;
    ocd_access read = {bus, address, (unsigned)count, 0, OCD_NO_SELECTOR};
    int result = ocd_transfer(&from->link->session, &read, 1, words, false, from->problem);
    /* Debug registers are little-endian on every core. */
    for (size_t index = 0; result == 0 && bus->big_endian && index < count; index++)
        words[index] = ocd_swap(words[index]);
    return result == OCD_REFUSED ? ROM_FAULT : result;
}

static int add_cortex_m(target *self, pmk_problem *problem)
{
    openocd_reading from = {self->link, problem};
    uint32_t cpuid;
    if (openocd_read_debug_bus(&from, CORTEX_M_CPUID_ADDRESS, &cpuid, 1) != 0)
        return -1;
    if (self->chip == NULL)
        self->chip = identify_cortex_m(cpuid);
    if (self->chip->chip->units[0].type->span == 0)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "OpenOCD's target is a Cortex-M, not a %s: drop --chip", self->chip->name);
    return target_add_chip(self, NULL, false, problem);
}

static int refuse_access(pmk_unit *unit, pmk_reg reg, pmk_word *value, bool write)
{
    target *self = unit->link;
    (void)reg;
    (void)write;
    *value = 0;
    pmk_describe(&self->fault, PMK_BAD_INPUT, "%s", ((openocd_link *)self->link)->refusal);
    return PMK_E_ACCESS;
}

/* The firmware's own results, or another unit, may be all that is wanted. */
static int add_unreachable_core(target *self, char *refusal, pmk_problem *problem)
{
    static const pmk_route refusing = {.access = refuse_access};
    ((openocd_link *)self->link)->refusal = refusal;
    if (self->options->elf == NULL && self->options->pmus.count == 0)
        return pmk_fail(problem, PMK_BAD_INPUT, "%s", refusal);
    if (self->chip == NULL)
        return 0;
    if (target_add_chip(self, &refusing, false, problem) != 0)
        return -1;
    for (pmk_unit *unit = self->context->units; unit != NULL; unit = unit->next) {
        if (unit->route == &refusing)
            unit->link = self;
    }
    return 0;
}

static bool has_arm_core(const pmk_chip_names *chip)
{
    return chip->chip->units[0].type->driver == &pmk_arm_driver &&
           chip->chip->units[0].type->span == 0;
}

/* As OpenOCD picks it: by the configured address, whose top bit only tells a debugger's access from
 * the chip's own, or else by position. */
static void pick_for_target(const ocd_target *core, const rom_survey *survey, rom_core *found)
{
    uint64_t base = core->debug_base & ~(uint64_t)0xFFF;
    uint64_t position = 0;
    *found = (rom_core){.debug = base, .has_debug = base != 0};
    for (const rom_core *each = survey->cores; each != PMK_END(survey->cores, survey->count);
         each++) {
        if (each->has_debug && (base != 0 ? ((each->debug ^ base) & ~(uint64_t)0x80000000U) == 0
                                          : position++ == core->core_id))
            *found = *each;
    }
}

static int pick_for_bus(const openocd_link *link, const rom_survey *survey, rom_core *found,
                        pmk_problem *problem)
{
    uint64_t pmus = 0;
    for (const rom_core *each = survey->cores; each != PMK_END(survey->cores, survey->count);
         each++) {
        if (each->has_pmu && pmus++ == link->pmu_number)
            *found = *each;
    }
    if (pmus > 0 && !found->has_pmu)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "the ROM table has PMUs 0 to %" PRIu64 ": give --core one of those",
                        pmus - 1);
    if (pmus > 1 && !link->has_pmu_number)
        note("this is the PMU at 0x%" PRIx64 ", the first of %" PRIu64 "; --core picks another",
             found->pmu, pmus);
    return 0;
}

/* Names the chip by its MIDR, which the debug registers show without a halt. */
static int identify(target *self, const rom_core *found, pmk_problem *problem)
{
    openocd_link *link = self->link;
    openocd_reading from = {link, problem};
    ocd_access read = {NULL, ARM_MIDR, 1, 0, OCD_NO_SELECTOR};
    uint32_t midr = 0;
    if (found->has_debug && link->buses.debug.way != OCD_NO_BUS) {
        if (openocd_read_debug_bus(&from, found->debug + DEBUG_MIDR, &midr, 1) < 0)
            return -1;
    } else if (self->options->halt && link->session.core.family == OCD_ARMV7 &&
               ocd_transfer(&link->session, &read, 1, &midr, true, problem) != 0) {
        return -1;
    }
    const pmk_chip_names *known =
        midr != 0 ? catalogue_identify(&pmk_arm_driver, ARM_IDENTITY(midr)) : NULL;
    if (self->chip == NULL)
        self->chip = known != NULL ? known : &pmk_names_arm;
    uint32_t expected = self->chip->chip->units[0].type->identity;
    if (known != NULL && expected != 0 && expected != ARM_IDENTITY(midr))
        return pmk_fail(problem, PMK_BAD_INPUT, "%s is a %s, not a %s: drop --chip, or give --core",
                        link->session.core.name, known->name, self->chip->name);
    return 0;
}

static char *why_no_mapped_pmu(const target *self, const rom_survey *survey)
{
    const openocd_link *link = self->link;
    const ocd_target *core = &link->session.core;
    const char *name = self->chip->name;
    if (core->family != OCD_BUS && (!strcmp(name, "cortex-r4") || !strcmp(name, "cortex-r5")))
        return format_string("a %s must be halted for each sample, and a stopped core can leave a "
                             "motor driven: add --halt if that is safe, or --elf to read what "
                             "firmware publishes with PMK_LIVE",
                             name);
    return format_string(
        "found no memory-mapped PMU for %s%s: %s, or give --pmu arm-pmu@ADDRESS%s", core->name,
        survey->unreadable > 0 ? " (part of the ROM table is unreadable)" : "",
        link->buses.debug.way == OCD_NO_BUS ? "add a mem_ap target for the debug bus to OpenOCD"
                                            : "check that the core is powered",
        core->family == OCD_BUS ? "" : ", or --halt to stop an AArch32 core for each sample");
}

static int add_arm_core(target *self, pmk_problem *problem)
{
    openocd_link *link = self->link;
    const ocd_target *core = &link->session.core;
    openocd_reading from = {link, problem};
    rom_survey survey = {0};
    rom_core found = {0};
    if (target_is_given_arm_pmu(self)) {
        if (self->chip != NULL)
            return target_add_mapped_core(self, &link->mapped_core, problem);
        self->chip = &pmk_names_arm;
        self->context->chip = self->chip->name;
        return 0;
    }
    if (link->buses.has_rom &&
        rom_walk(openocd_read_debug_bus, &from, link->buses.rom, &survey) != 0)
        return -1;
    if (core->family != OCD_BUS)
        pick_for_target(core, &survey, &found);
    else if (pick_for_bus(link, &survey, &found, problem) != 0)
        return -1;
    if (identify(self, &found, problem) != 0)
        return -1;
    if (found.has_pmu)
        return target_add_mapped_core(self, &link->mapped_core, problem) != 0
                   ? -1
                   : target_add_unit(self, pmk_arm_pmu(), NULL, found.pmu, problem);
    if (!self->options->halt || core->family == OCD_BUS)
        return add_unreachable_core(self, why_no_mapped_pmu(self, &survey), problem);
    if (target_add_chip(self, NULL, false, problem) != 0)
        return -1;
    openocd_route_unit(self, self->context->units, NULL);
    if (self->options->clock_hz == 0)
        note("the core is halted about 12 times a second, so that no wrap is missed; give "
             "--clock-hz to make that rarer");
    return 0;
}

int openocd_add_chip(target *self, pmk_problem *problem)
{
    const openocd_link *link = self->link;
    const ocd_target *core = &link->session.core;
    bool other_chip = self->chip != NULL && !has_arm_core(self->chip);
    if (core->family == OCD_CORTEX_M)
        return add_cortex_m(self, problem);
    if (core->family == OCD_BUS && other_chip && self->chip->chip->units[0].type->span != 0)
        return target_add_chip(self, NULL, false, problem);
    if (core->family != OCD_OTHER && !other_chip)
        return add_arm_core(self, problem);
    return add_unreachable_core(
        self,
        format_string("OpenOCD's Tcl port reaches only an Arm core's own counters, and %s is not "
                      "taken for one: use its GDB port, as in gdb:localhost:3333",
                      other_chip ? self->chip->name : core->name),
        problem);
}
