/* Adding a memory-mapped unit by its address. */
#include "core/names.h"

#if !PMK_LEAN

int pmk_add_unit(pmk_context *context, const pmk_kind *kind, const char *name,
                 volatile void *registers)
{
    pmk_unit *unit;
    int number = 0;
    if (context == NULL || kind == NULL || name == NULL || registers == NULL ||
        (uintptr_t)registers % 4 != 0)
        return PMK_E_ARGUMENT;
    for (unit = context->units; unit != NULL; unit = unit->next, number++) {
        if (unit->route == NULL && unit->type->driver == kind->type->driver)
            break;
        if (unit->route == &pmk_native_memory_route && unit->base == (uintptr_t)registers)
            return PMK_E_BUSY;
    }
    if (unit == NULL) {
        unit = pmk_context_append(context, kind->type);
        if (unit == NULL)
            return PMK_E_STORAGE;
        unit->kind = kind;
    }
    pmk_use_extras(context);
    unit->name = name;
    unit->base = (uintptr_t)registers;
    unit->route = &pmk_native_memory_route;
    return number;
}

#endif
