/* The platform of a firmware build: the units of the chip that PMUKIT_CHIP names. */
#include "catalogue/chip.h"
#include "routes/native/native.h"

#if !PMK_HOSTED && !PMK_LEAN

#define QUOTED_(word) #word
#define QUOTED(word) QUOTED_(word)

void pmk_native_exercise(pmk_unit *unit)
{
    (void)*(const volatile int *)&unit->fault;
}

int pmk_platform_add_units(pmk_context *context)
{
    const pmk_chip *chip = &PMK_JOIN(pmk_chip_, PMUKIT_CHIP);
    context->chip = QUOTED(PMUKIT_CHIP);
    for (unsigned index = 0;
         index < (PMK_BOUND_WHOLE ? 1 : PMK_CHIP_UNITS) && chip->units[index].type != NULL;
         index++) {
        pmk_unit *unit = pmk_context_append(context, chip->units[index].type);
        if (unit == NULL)
            return PMK_E_STORAGE;
        unit->base = chip->units[index].base;
        unit->wide = sizeof(pmk_word) > 4;
        if (PMK_BOUND_WHOLE || (index == 0 && (unit->type->span == 0 || unit->base != 0)))
            unit->route = &pmk_native_core_route;
        else if (unit->base != 0)
            unit->route = &pmk_native_memory_route;
    }
    return 0;
}

void pmk_platform_name_units(pmk_context *context)
{
    const pmk_chip_names *names = &PMK_JOIN(pmk_names_, PMUKIT_CHIP);
    pmk_unit *unit = context->units;
    context->chip = names->name;
    for (unsigned index = 0; index < PMK_CHIP_UNITS && names->units[index].kind != NULL; index++) {
        unit->kind = names->units[index].kind;
        if (unit->name == NULL)
            unit->name = names->units[index].name;
        unit = unit->next;
    }
}

#endif
