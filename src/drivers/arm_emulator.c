/* Firmware that finds itself on an emulator.
 *
 * QEMU raises an overflow flag only if the counter's top bit was set when it last looked, and is
 * clear now. It looks at each access, and once more by a timer.
 *
 * For the cycle counter that is just after the wrap. So it is kept in its upper half and used as 31
 * bits wide, which loses the few instructions between a read and a write, once per wrap.
 *
 * For instructions it is just before the wrap, so a counter that is next read in its upper half may
 * have gone right round. It starts in its lower half, and its flag counts only while it is there.
 * A counter that interrupts needs its flag for good, and is treated as the cycle counter is. */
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

PMK_INLINE bool is_kept_in_upper_half(const pmk_unit *unit, unsigned counter)
{
    return counter == ARM_CYCLE_COUNTER || unit->interrupts;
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
    unit->state[EMULATED] |= PMK_BIT(slot->counter);
    if (!is_kept_in_upper_half(unit, slot->counter)) {
        /* For cycles on an event counter, the timer may come before the wrap or after it. */
        slot->flag = slot->request.code == EVENT_CPU_CYCLES ? PMK_FLAG_NONE : PMK_FLAG_PEEKED;
        return;
    }
    slot->width = 31;
    (void)pmk_arm_follow_emulator(unit, PMK_BIT(slot->counter), UINT32_MAX);
}

uint32_t pmk_arm_follow_emulator(pmk_unit *unit, uint32_t counters, uint32_t wrapped)
{
    counters &= unit->state[EMULATED];
    while (counters != 0) {
        unsigned counter = PMK_TOP_BIT(counters);
        pmk_word value = pmk_arm_counter_get(unit, counter, ARM_PMXEVCNTR);
        counters ^= PMK_BIT(counter);
        if (!is_kept_in_upper_half(unit, counter))
            wrapped |= (uint32_t)value / TOP_BIT << counter;
        else if ((wrapped >> counter & 1) != 0)
            pmk_arm_counter_put(unit, counter, ARM_PMXEVCNTR, value | TOP_BIT);
    }
    return wrapped;
}
