#include "targets/openocd/chip.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/arm_pmu.h"
#include "targets/identify.h"
#include "targets/openocd/link.h"
#include "targets/rom_table.h"
#include "targets/traits.h"

enum {
    DEBUG_MIDR = 0xD00
};

static const ocd_target *nth_core(const ocd_targets *targets, uint64_t number)
{
    for (const ocd_target *each = targets->each; each != PMK_END(targets->each, targets->count);
         each++) {
        if (each->family->is_core && number-- == 0)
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

static int add_cortex_m(target *self, pmk_problem *problem)
{
    openocd_reading from = {self->link, problem};
    uint32_t cpuid;
    if (openocd_read_debug_bus(&from, CORTEX_M_CPUID_ADDRESS, &cpuid, 1) != 0)
        return -1;
    if (identify_cortex_m(self, cpuid, problem) != 0)
        return -1;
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
    return unit_traits_of(chip->chip->units[0].type)->on_debug_bus &&
           chip->chip->units[0].type->span == 0;
}

/* As OpenOCD picks it: by the configured address, whose top bit only tells a debugger's access from
 * the chip's own, or else by position. */
static void pick_for_target(const ocd_target *core, const rom_contents *survey, rom_core *found)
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

static int pick_for_bus(const openocd_link *link, const rom_contents *survey, rom_core *found,
                        pmk_problem *problem)
{
    if (survey->pmu_count == 0)
        return 0;
    const rom_core *chosen = rom_choose_pmu(survey, link->pmu_number, problem);
    if (chosen == NULL)
        return -1;
    *found = *chosen;
    if (survey->pmu_count > 1 && !link->has_pmu_number)
        note("this is the PMU at 0x%" PRIx64 ", the first of %zu; --core picks another", found->pmu,
             survey->pmu_count);
    return 0;
}

/* Names the chip by its MIDR, which the debug registers show without a halt. */
static int identify(target *self, const rom_core *found, pmk_problem *problem)
{
    openocd_link *link = self->link;
    openocd_reading from = {link, problem};
    ocd_access read = {NULL, ARM_MIDR, 1, 0, OCD_NO_SELECTOR};
    const ocd_family *family = link->session.core.family;
    uint32_t midr = 0;
    if (found->has_debug && link->buses.debug.way != OCD_NO_BUS) {
        if (openocd_read_debug_bus(&from, found->debug + DEBUG_MIDR, &midr, 1) < 0)
            return -1;
    } else if (self->options->halt && family->cp15_group != NULL && !family->may_run_aarch64 &&
               ocd_transfer(&link->session, &read, 1, &midr, true, problem) != 0) {
        return -1;
    }
    return identify_arm(self, midr, problem);
}

static char *why_no_mapped_pmu(const target *self, const rom_contents *survey)
{
    const openocd_link *link = self->link;
    const ocd_target *core = &link->session.core;
    const char *name = self->chip->name;
    if (core->family->is_core && core_traits_of(name)->no_mapped_pmu)
        return format_string("a %s must be halted for each sample, and a stopped core can leave a "
                             "motor driven: add --halt if that is safe, or --elf to read what "
                             "firmware publishes with PMK_LIVE",
                             name);
    return format_string(
        "found no memory-mapped PMU for %s%s: %s, or give --pmu arm-pmu@ADDRESS%s", core->name,
        survey->unreadable > 0 ? " (part of the ROM table is unreadable)" : "",
        link->buses.debug.way == OCD_NO_BUS ? "add a mem_ap target for the debug bus to OpenOCD"
                                            : "check that the core is powered",
        !core->family->is_core ? "" : ", or --halt to stop an AArch32 core for each sample");
}

static int add_arm_core(target *self, pmk_problem *problem)
{
    openocd_link *link = self->link;
    const ocd_target *core = &link->session.core;
    openocd_reading from = {link, problem};
    rom_contents survey = {0};
    rom_core found = {0};
    if (target_is_given_core_pmu(self)) {
        if (self->chip != NULL)
            return target_add_mapped_core(self, problem);
        int result = identify_arm(self, 0, problem);
        self->context->chip = self->chip->name;
        return result;
    }
    if (link->buses.has_rom &&
        rom_walk(openocd_read_debug_bus, &from, link->buses.rom, &survey) != 0)
        return -1;
    if (core->family->is_core)
        pick_for_target(core, &survey, &found);
    else if (pick_for_bus(link, &survey, &found, problem) != 0)
        return -1;
    link->core_place = found;
    if (identify(self, &found, problem) != 0)
        return -1;
    if (found.has_pmu)
        return target_add_mapped_core(self, problem) != 0
                   ? -1
                   : target_add_unit(self, pmk_arm_pmu(), NULL, found.pmu, problem);
    if (!self->options->halt || !core->family->is_core)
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
    if (core->family->counters == COUNTERS_IN_MEMORY)
        return add_cortex_m(self, problem);
    if (!core->family->is_core && other_chip && self->chip->chip->units[0].type->span != 0)
        return target_add_chip(self, NULL, false, problem);
    if (core->family->counters == COUNTERS_IN_CP15 && !other_chip)
        return add_arm_core(self, problem);
    return add_unreachable_core(
        self,
        format_string("OpenOCD's Tcl port reaches only an Arm core's own counters, and %s is not "
                      "taken for one: use its GDB port, as in gdb:localhost:3333",
                      other_chip ? self->chip->name : core->name),
        problem);
}
