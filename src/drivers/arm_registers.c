#include "drivers/arm_registers.h"

static pmk_word transfer(pmk_unit *unit, unsigned counter, pmk_reg which, const pmk_word *value)
{
    bool cycles = counter == ARM_CYCLE_COUNTER;
    bool v3 = arm_has(unit, ARM_V3);
    pmk_word selected = counter;
    pmk_word result = 0;
    uintptr_t lock = pmk_lock(); /* a handler may select another counter */
    if (arm_has(unit, ARM_MAPPED)) {
        if (which == ARM_PMXEVTYPER)
            which = arm_mapped(ARM_MAPPED_TYPES + 4 * counter);
        else
            which = arm_mapped(counter * (v3 ? 8 : 4));
    } else if (cycles && which == ARM_PMXEVCNTR) {
        which = ARM_PMCCNTR;
    } else if (cycles && v3) {
        which = ARM_PMCCFILTR; /* selector 31 is reported not to reach it on an R52 */
    } else {
        selected = pmk_get(unit, ARM_PMSELR);
    }
    if (selected != counter)
        pmk_put(unit, ARM_PMSELR, counter);
    if (value != NULL)
        pmk_put(unit, which, *value);
    else
        result = pmk_get(unit, which);
    /* A selector that names no counter cannot be in use, and is unpredictable to write. */
    if (selected != counter &&
        (selected == ARM_CYCLE_COUNTER ? arm_has(unit, ARM_FILTERS)
                                       : (unit->counters >> (selected & 31) & 1) != 0))
        pmk_put(unit, ARM_PMSELR, selected);
    pmk_unlock(lock);
    return result;
}

pmk_word pmk_arm_counter_get(pmk_unit *unit, unsigned counter, pmk_reg which)
{
    return transfer(unit, counter, which, NULL);
}

void pmk_arm_counter_put(pmk_unit *unit, unsigned counter, pmk_reg which, pmk_word value)
{
    (void)transfer(unit, counter, which, &value);
}
