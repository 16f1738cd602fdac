/* Known-answer checks: an Arm PMU that cannot count gives no error, only zeros. */
#include "core/context.h"
#include "drivers/arm_state.h"

/* Whether the running counter moves, with this event on it, when the core does a little work. */
static bool responds(pmk_unit *unit, unsigned counter, uint32_t event)
{
    if (counter != ARM_CYCLE_COUNTER)
        pmk_arm_counter_put(unit, counter, ARM_PMXEVTYPER, event | arm_filter(unit, 0));
    pmk_word before = pmk_arm_counter_get(unit, counter, ARM_PMXEVCNTR);
    if (event == EVENT_SW_INCR)
        arm_put(unit, ARM_PMSWINC, PMK_BIT(counter));
    else
        (void)pmk_exercise(unit);
    return pmk_arm_counter_get(unit, counter, ARM_PMXEVCNTR) != before;
}

static bool can_run(const pmk_unit *unit)
{
    return ARM_V1_IMAGE || unit->route->exercise != NULL;
}

/* Emulators count cycles, instructions and increments only, so a load stands witness for every
 * other event. */
void pmk_arm_examine(pmk_unit *unit, unsigned counter)
{
    uint32_t *notes = &unit->state[NOTES];
    if (*notes & NOTE_CHECKED)
        return;
    if (responds(unit, counter, EVENT_SW_INCR))
        *notes |= NOTE_INCREMENTS;
    if (can_run(unit) && (responds(unit, counter, EVENT_LD_RETIRED) ||
                          (!ARM_V1_IMAGE && responds(unit, counter, EVENT_MEM_ACCESS))))
        *notes |= NOTE_SEES_LOADS;
    *notes = unit->fault == 0 ? *notes | NOTE_CHECKED
                              : *notes & ~(uint32_t)(NOTE_INCREMENTS | NOTE_SEES_LOADS);
}

int pmk_arm_check(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    uint32_t *notes = &unit->state[NOTES];
    uint32_t code = slot->request.code;
    unsigned counter = slot->counter;
    bool certain = code == EVENT_CPU_CYCLES || code == EVENT_INST_RETIRED;
    if (counter == ARM_CYCLE_COUNTER)
        return !can_run(unit) || responds(unit, counter, code) ? 0 : PMK_WHY(STUCK);
    pmk_arm_examine(unit, counter);
    if (!can_run(unit)) {
        /* A halted core counts nothing, not even increments, so a failure here proves nothing. */
        slot->unproven |= !(*notes & NOTE_INCREMENTS) || unit->context->config.emulated;
        return 0;
    }
    if (!(*notes & NOTE_INCREMENTS))
        return PMK_WHY(PROHIBITED);
    bool counts = certain ? responds(unit, counter, code)
                          : code == EVENT_SW_INCR || (*notes & NOTE_SEES_LOADS);
    return counts ? 0 : PMK_WHY(SILENT);
}
