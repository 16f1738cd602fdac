/* Firmware that finds itself on an emulator.
 *
 * QEMU raises an overflow flag only if the counter's top bit was set when it last looked, so a
 * counter that goes from its lower half right round wraps without one. There, counters are kept in
 * their upper half and used as 31 bits wide. That loses the few instructions of the library's own
 * between a read and a write, once per wrap. */
#include "core/context.h"
#include "drivers/arm_state.h"

#define TOP_BIT 0x80000000U

/* For a set with no event counter so far. */
static void examine_with_idle_counter(pmk_unit *unit)
{
    if ((unit->state[NOTES] & NOTE_CHECKED) || !(unit->counters & ~unit->busy & 1))
        return;
    pmk_word type = pmk_arm_counter_get(unit, 0, ARM_PMXEVTYPER);
    pmk_word value = pmk_arm_counter_get(unit, 0, ARM_PMXEVCNTR);
    pmk_arm_counter_put(unit, 0, ARM_PMXEVCNTR, 0);
    arm_put(unit, ARM_PMCNTENSET, 1);
    pmk_arm_examine(unit, 0);
    arm_put(unit, ARM_PMCNTENCLR, 1);
    pmk_arm_counter_put(unit, 0, ARM_PMXEVTYPER, type);
    pmk_arm_counter_put(unit, 0, ARM_PMXEVCNTR, value);
}

void pmk_arm_suit_emulator(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    if (arm_has(unit, ARM_MAPPED))
        return;
    examine_with_idle_counter(unit);
    if ((unit->state[NOTES] & (NOTE_INCREMENTS | NOTE_SEES_LOADS)) != NOTE_INCREMENTS)
        return;
    unit->context->config.emulated = 1;
    /* Renode, which claims 31 event counters, traps a write of the cycle counter. */
    if (slot->flag != PMK_FLAG_OWNED || slot->width > 32 || unit->counters == UINT32_MAX)
        return;
    slot->width = 31;
    unit->state[UPPER_HALF] |= PMK_BIT(slot->counter);
    pmk_arm_keep_in_upper_half(unit, PMK_BIT(slot->counter));
}

void pmk_arm_keep_in_upper_half(pmk_unit *unit, uint32_t counters)
{
    counters &= unit->state[UPPER_HALF];
    for (unsigned counter = 0; counters != 0; counter++, counters >>= 1) {
        if (counters & 1)
            pmk_arm_counter_put(unit, counter, ARM_PMXEVCNTR,
                                pmk_arm_counter_get(unit, counter, ARM_PMXEVCNTR) | TOP_BIT);
    }
}
