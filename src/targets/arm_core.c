#include "targets/arm_core.h"

#include <string.h>

#include "drivers/arm_pmu.h"
#include "drivers/dwt.h"

const pmk_chip_names *identify_cortex_m(uint32_t cpuid)
{
    const pmk_chip_names *chip = catalogue_identify(&pmk_arm_driver, ARM_IDENTITY(cpuid));
    if (chip == NULL)
        chip = catalogue_identify(&pmk_dwt_driver, ARM_IDENTITY(cpuid));
    return chip != NULL ? chip : &pmk_names_cortex_m;
}

bool target_is_given_arm_pmu(const target *self)
{
    const string_list *pmus = &self->options->pmus;
    for (size_t index = 0; index < pmus->count; index++) {
        const char *equals = strchr(pmus->items[index], '=');
        const char *kind = equals != NULL ? equals + 1 : pmus->items[index];
        if (pmk_same_name((pmk_text){kind, strcspn(kind, "@")}, pmk_arm_pmu()->name))
            return true;
    }
    return false;
}

int target_add_mapped_core(target *self, pmk_unit_type *type, pmk_problem *problem)
{
    if (target_add_chip(self, NULL, false, problem) != 0)
        return -1;
    pmk_unit *core = self->context->units;
    *type = *core->type;
    type->features |= ARM_MAPPED;
    type->span = pmk_arm_pmu()->type->span;
    core->type = type;
    return 0;
}
