/* Register access for drivers, over whichever route the unit has. */
#include "core/unit.h"

pmk_word pmk_get(pmk_unit *unit, pmk_reg reg)
{
    pmk_word value = 0;
    if (unit->fault == 0)
        unit->fault = unit->route->access(unit, reg, &value, false);
    return unit->fault == 0 ? value : 0;
}

void pmk_put(pmk_unit *unit, pmk_reg reg, pmk_word value)
{
    if (unit->fault == 0)
        unit->fault = unit->route->access(unit, reg, &value, true);
}

void pmk_change(pmk_unit *unit, pmk_reg reg, pmk_word clear, pmk_word set)
{
    uintptr_t lock = pmk_lock();
    pmk_put(unit, reg, (pmk_get(unit, reg) & ~clear) | set);
    pmk_unlock(lock);
}

uint64_t pmk_get_halves(pmk_unit *unit, pmk_reg high, pmk_reg low)
{
    uint32_t before = (uint32_t)pmk_get(unit, high);
    uint32_t bottom = (uint32_t)pmk_get(unit, low);
    uint32_t after = (uint32_t)pmk_get(unit, high);
    return pmk_join_halves(before, bottom, after);
}

bool pmk_exercise(pmk_unit *unit)
{
    if (unit->route->exercise == NULL)
        return false;
    if (unit->fault == 0)
        unit->route->exercise(unit);
    return true;
}
