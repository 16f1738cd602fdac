#include "targets/identify.h"

#include <inttypes.h>

#include "drivers/arm_pmu.h"

static bool could_be(const pmk_unit_type *named, const pmk_unit_type *found)
{
    /* A Cortex-M can count with any of its units in memory. */
    return found->span == 0 ? named->driver == found->driver : named->span != 0;
}

static int accept_chip(target *self, const pmk_chip_names *found, pmk_problem *problem)
{
    if (self->chip == NULL)
        self->chip = found;
    if (could_be(self->chip->chip->units[0].type, found->chip->units[0].type))
        return 0;
    return pmk_fail(problem, PMK_BAD_INPUT, "the target's core is a %s, not a %s: drop --chip",
                    found->name, self->chip->name);
}

static int identify_by_id(target *self, const char *register_name, uint32_t id,
                          const pmk_chip_names *generic, pmk_problem *problem)
{
    const pmk_chip_names *known = id != 0 ? catalogue_identify_arm(ARM_IDENTITY(id)) : NULL;
    uint32_t named = self->chip != NULL ? self->chip->chip->units[0].type->identity : 0;
    if (id == 0 || named == 0 || named == ARM_IDENTITY(id))
        return accept_chip(self, known != NULL ? known : generic, problem);
    return pmk_fail(problem, PMK_BAD_INPUT,
                    "the target's core is %s%s, not a %s (its %s is 0x%08" PRIx32
                    "): drop --chip, or pick another core with --core",
                    known != NULL ? "a " : "one that pmukit has no name for",
                    known != NULL ? known->name : "", self->chip->name, register_name, id);
}

int identify_cortex_m(target *self, uint32_t cpuid, pmk_problem *problem)
{
    if (cpuid == 0)
        return pmk_fail(problem, PMK_FAILED,
                        "the core's CPUID reads as 0: check that it is powered, and open to a "
                        "debugger");
    return identify_by_id(self, "CPUID", cpuid, &pmk_names_cortex_m, problem);
}

int identify_arm(target *self, uint32_t midr, pmk_problem *problem)
{
    return identify_by_id(self, "MIDR", midr, &pmk_names_arm, problem);
}

int identify_riscv(target *self, bool has_qemu_events, pmk_problem *problem)
{
    return accept_chip(self, has_qemu_events ? &pmk_names_qemu_riscv : &pmk_names_riscv, problem);
}
