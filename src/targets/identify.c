#include "targets/identify.h"

#include "drivers/arm_pmu.h"

static bool could_be(const pmk_unit_type *named, const pmk_unit_type *found)
{
    /* A Cortex-M can count with any of its units in memory. */
    bool same_family = found->span == 0 ? named->driver == found->driver : named->span != 0;
    return same_family &&
           (named->identity == 0 || found->identity == 0 || named->identity == found->identity);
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

static const pmk_chip_names *arm_chip(uint32_t id, const pmk_chip_names *generic)
{
    const pmk_chip_names *chip = id != 0 ? catalogue_identify_arm(ARM_IDENTITY(id)) : NULL;
    return chip != NULL ? chip : generic;
}

int identify_cortex_m(target *self, uint32_t cpuid, pmk_problem *problem)
{
    return accept_chip(self, arm_chip(cpuid, &pmk_names_cortex_m), problem);
}

int identify_arm(target *self, uint32_t midr, pmk_problem *problem)
{
    return accept_chip(self, arm_chip(midr, &pmk_names_arm), problem);
}

int identify_riscv(target *self, bool has_qemu_events, pmk_problem *problem)
{
    return accept_chip(self, has_qemu_events ? &pmk_names_qemu_riscv : &pmk_names_riscv, problem);
}
