/* Taking an Arm PMU's counters, reading them, and giving them back as found. */
#include "drivers/arm_state.h"
#include "drivers/coresight.h"
#include "drivers/cortex_m.h"

/* pmk_slot.saved; a chain's high half follows the low. */
enum {
    SAVED_TYPE,
    SAVED_VALUE,
    SAVED_HIGH_TYPE,
    SAVED_HIGH_VALUE,
    SAVED_INTERRUPTS,
    SAVED_ALL /* nothing is written until the rest is safe */
};

#define CYCLES_HIGH arm_mapped(ARM_MAPPED_CYCLES_V3 + 4)

static bool is_chained(const pmk_slot *slot)
{
    return arm_has(slot->unit, ARM_V3 | ARM_M_PROFILE) && slot->chain != PMK_CHAIN_NONE;
}

static bool is_cycle_counter(const pmk_slot *slot)
{
    return slot->counter == ARM_CYCLE_COUNTER;
}

static bool has_split_cycles(const pmk_slot *slot)
{
    return is_cycle_counter(slot) && arm_has(slot->unit, ARM_MAPPED) && arm_has(slot->unit, ARM_V3);
}

static bool has_type(const pmk_slot *slot)
{
    return !is_cycle_counter(slot) || arm_has(slot->unit, ARM_FILTERS);
}

static uint32_t bits_of(const pmk_slot *slot)
{
    return PMK_BIT(slot->counter) | (is_chained(slot) ? PMK_BIT(slot->counter_high) : 0);
}

/* Reads back, as a core without AArch32 keeps D clear and LC set whatever is written. */
static void set_control(pmk_unit *unit, uint32_t clear, uint32_t set)
{
    uint32_t kept = arm_has(unit, ARM_M_PROFILE) ? ARM_M_PMCR_SETTINGS : ARM_PMCR_SETTINGS;
    pmk_change(unit, arm_locate(unit, ARM_PMCR), ~(pmk_word)(kept & ~clear), set);
    uint32_t control = arm_get(unit, ARM_PMCR);
    if (unit->fault == 0)
        unit->state[LIVE_PMCR] = control;
}

static int acquire(pmk_unit *unit)
{
    uint32_t *state = unit->state;
    state[NOTES] &= NOTE_CYCLES_BORROWED;
    if (arm_has(unit, ARM_M_PROFILE)) {
        if (cortex_m_start_trace(unit, CORTEX_M_PMU_BASE))
            state[NOTES] |= NOTE_TRACE_WAS_OFF;
        unit->counters = arm_m_counters(unit);
        if (unit->counters == 0)
            return PMK_WHY(NO_COUNTER);
    } else if (arm_has(unit, ARM_MAPPED)) {
        if (coresight_unlock(unit))
            state[NOTES] |= NOTE_WAS_LOCKED;
        if (coresight_is_locked(unit))
            return PMK_WHY(LOCKED);
    }
    state[LIVE_PMCR] = state[FOUND_PMCR] = arm_get(unit, ARM_PMCR);
    if (state[FOUND_PMCR] & ARM_PMCR_E)
        return 0;
    uint32_t enabled = arm_get(unit, ARM_PMCNTENSET);
    uint32_t running = enabled & arm_beyond_enable(unit);
    /* Also after a power-down, when the cycle counter's owner has yet to restart it. */
    state[NOTES] &= ~(uint32_t)NOTE_CYCLES_BORROWED;
    if (running != 0)
        state[NOTES] |= NOTE_CYCLES_BORROWED;
    state[PARKED_COUNTERS] = enabled & ~running;
    state[PARKED_INTERRUPTS] = arm_get(unit, ARM_PMINTENSET);
    if (unit->fault == 0)
        state[NOTES] |= NOTE_STARTED;
    arm_put(unit, ARM_PMCNTENCLR, state[PARKED_COUNTERS]);
    arm_put(unit, ARM_PMINTENCLR, state[PARKED_INTERRUPTS]);
    set_control(unit, 0, ARM_PMCR_E);
    return state[LIVE_PMCR] & ARM_PMCR_E ? 0 : PMK_WHY(LOCKED);
}

static void release(pmk_unit *unit)
{
    const uint32_t *state = unit->state;
    uint32_t enabled = arm_get(unit, ARM_PMCNTENSET);
    /* Firmware that has started counters of its own meanwhile keeps them running. */
    bool idle =
        (enabled & ~arm_beyond_enable(unit)) == 0 || !(arm_get(unit, ARM_PMCR) & ARM_PMCR_E);
    if (idle && (state[NOTES] & NOTE_STARTED)) {
        set_control(unit, ARM_PMCR_E, 0);
        arm_put(unit, ARM_PMCNTENSET, state[PARKED_COUNTERS]);
        arm_put(unit, ARM_PMINTENSET, state[PARKED_INTERRUPTS]);
    }
    if (arm_has(unit, ARM_M_PROFILE)) {
        if (idle && (state[NOTES] & NOTE_TRACE_WAS_OFF))
            cortex_m_stop_trace(unit, CORTEX_M_PMU_BASE);
    } else if (arm_has(unit, ARM_MAPPED) && (state[NOTES] & NOTE_WAS_LOCKED)) {
        coresight_lock(unit);
    }
}

/* Moves the types and values of the slot's counters into `words`, or out of it. */
static void transfer(const pmk_slot *slot, pmk_word *words, bool write)
{
    pmk_unit *unit = slot->unit;
    /* An M profile's cycle count may be the DWT's, which firmware can be using as its clock. */
    if (arm_beyond_enable(unit) && is_cycle_counter(slot))
        return;
    for (unsigned index = !has_type(slot); index < (is_chained(slot) ? 4U : 2U); index++) {
        pmk_reg which = index % 2 == SAVED_TYPE ? ARM_PMXEVTYPER : ARM_PMXEVCNTR;
        /* Renode's R5 and R8 trap a write of PMCCNTR, and 0 is its usual value. On v3 that way
         * would also zero a high half that AArch32 cannot put back. */
        if (write && is_cycle_counter(slot) && !arm_has(unit, ARM_V3) && index == SAVED_VALUE &&
            words[index] == 0)
            set_control(unit, 0, ARM_PMCR_C);
        else if (write)
            pmk_arm_counter_put(unit, slot->counter + index / 2, which, words[index]);
        else
            words[index] = pmk_arm_counter_get(unit, slot->counter + index / 2, which);
    }
    if (has_split_cycles(slot) && write)
        pmk_put(unit, CYCLES_HIGH, words[SAVED_HIGH_VALUE]);
    else if (has_split_cycles(slot))
        words[SAVED_HIGH_VALUE] = pmk_get(unit, CYCLES_HIGH);
}

/* Stops the slot's counters, since an R4 forbids writing a running one, and loads them. */
static void load(const pmk_slot *slot, pmk_word *words)
{
    arm_put(slot->unit, ARM_PMCNTENCLR, bits_of(slot));
    arm_put(slot->unit, ARM_PMINTENCLR, bits_of(slot));
    transfer(slot, words, true);
    arm_put(slot->unit, ARM_PMOVSR, bits_of(slot));
}

static void describe_cycle_counter(pmk_slot *slot)
{
    const pmk_unit *unit = slot->unit;
    uint32_t control = unit->state[LIVE_PMCR];
    bool is_long = arm_has(unit, ARM_V3) && (control & ARM_PMCR_LC);
    slot->shift = (control & ARM_PMCR_D) && !is_long ? ARM_DIVIDER_SHIFT : 0;
    if (arm_has(unit, ARM_V3) && (unit->wide || arm_has(unit, ARM_MAPPED)))
        slot->width = 64;
    if (is_long || slot->width == 64)
        slot->flag = PMK_FLAG_NONE;
}

static int borrow_cycles(pmk_slot *slot, bool interrupting)
{
    /* An owner with a handler clears the flag itself, and then it tells us nothing. */
    slot->flag = interrupting ? PMK_FLAG_NONE : PMK_FLAG_PEEKED;
    describe_cycle_counter(slot);
    return slot->shift != 0 || slot->request.modes != 0 ? 0 : pmk_arm_check(slot);
}

static int program(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    bool cycles = is_cycle_counter(slot);
    uint32_t bits = bits_of(slot);
    pmk_word fresh[4] = {arm_filter(unit, 0), 0, arm_filter(unit, 0) | EVENT_CHAIN, 0};
    slot->saved[SAVED_ALL] = false;
    unit->state[EMULATED] &= ~bits;
    if (arm_has(unit, ARM_M_PROFILE) && (bits & ~unit->counters) != 0)
        return PMK_WHY(NO_COUNTER);
    slot->saved[SAVED_INTERRUPTS] = arm_get(unit, ARM_PMINTENSET) & bits;
    if (cycles && (unit->state[NOTES] & NOTE_CYCLES_BORROWED))
        return borrow_cycles(slot, slot->saved[SAVED_INTERRUPTS] != 0);
    slot->flag = PMK_FLAG_OWNED;
    transfer(slot, slot->saved, false);
    slot->saved[SAVED_ALL] = unit->fault == 0;
    load(slot, fresh);
    if (cycles)
        set_control(unit, ARM_PMCR_D | ARM_PMCR_LC, 0);
    arm_put(unit, ARM_PMCNTENSET, bits);
    int verdict = pmk_arm_check(slot);
    if (has_type(slot))
        pmk_arm_counter_put(unit, slot->counter, ARM_PMXEVTYPER,
                            arm_filter(unit, slot->request.modes) |
                                (cycles ? 0 : slot->request.code));
    if (cycles) {
        uint32_t asked = (arm_asks(slot, ARM_ASK_DIVIDER) ? ARM_PMCR_D : 0U) |
                         (arm_asks(slot, ARM_ASK_LONG) ? ARM_PMCR_LC : 0U);
        if (asked != 0)
            set_control(unit, 0, asked);
        describe_cycle_counter(slot);
    } else if (arm_has(unit, ARM_V3) && (unit->state[LIVE_PMCR] & ARM_PMCR_LP)) {
        slot->flag = PMK_FLAG_NONE; /* the flag rises at 64 bits, of which we use 32 */
    }
    if (!PMK_HOSTED && verdict == 0)
        pmk_arm_suit_emulator(slot);
    if (unit->interrupts && verdict == 0 && slot->flag == PMK_FLAG_OWNED && slot->width < 64)
        arm_put(unit, ARM_PMINTENSET, PMK_BIT(slot->counter_high));
    return verdict;
}

static void restore(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    if (!slot->saved[SAVED_ALL])
        return;
    /* Whoever reprogrammed the counter owns it now, but nobody would answer our interrupt. */
    if (slot->doubt == PMK_WHY(STATE_LOST)) {
        if (unit->interrupts)
            arm_put(unit, ARM_PMINTENCLR, bits_of(slot));
        return;
    }
    load(slot, slot->saved);
    if (is_cycle_counter(slot))
        set_control(unit, ARM_PMCR_D | ARM_PMCR_LC,
                    unit->state[FOUND_PMCR] & (ARM_PMCR_D | ARM_PMCR_LC));
    arm_put(unit, ARM_PMINTENSET, (uint32_t)slot->saved[SAVED_INTERRUPTS]);
}

static uint64_t read_chain(const pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    uint32_t before = (uint32_t)pmk_arm_counter_get(unit, slot->counter_high, ARM_PMXEVCNTR);
    uint32_t low = (uint32_t)pmk_arm_counter_get(unit, slot->counter, ARM_PMXEVCNTR);
    uint32_t after = (uint32_t)pmk_arm_counter_get(unit, slot->counter_high, ARM_PMXEVCNTR);
    if (arm_has(unit, ARM_M_PROFILE))
        return (uint32_t)(after << 16 | (before == after ? low & 0xFFFF : 0));
    return pmk_join_halves(before, low, after);
}

static uint64_t read_counter(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    if (has_split_cycles(slot))
        return pmk_get_halves(unit, CYCLES_HIGH, arm_mapped(ARM_MAPPED_CYCLES_V3));
    if (!is_cycle_counter(slot) &&
        (pmk_arm_counter_get(unit, slot->counter, ARM_PMXEVTYPER) & 0xFF) !=
            (slot->request.code & 0xFF) &&
        unit->fault == 0)
        unit->state[NOTES] |= NOTE_RETYPED;
    if (is_chained(slot))
        return read_chain(slot);
    pmk_word value = pmk_arm_counter_get(unit, slot->counter, ARM_PMXEVCNTR);
    if (arm_has(unit, ARM_M_PROFILE) && slot->width == 16)
        return value & 0xFFFF;
    return slot->width == 64 ? value : (uint32_t)value;
}

/* With PMCR all zeros: whether the unit is there, and so was reset. */
static bool answers(pmk_unit *unit)
{
    if (!arm_has(unit, ARM_MAPPED))
        return false;
    return pmk_get(unit, arm_has(unit, ARM_M_PROFILE) ? CORTEX_M_CPUID(CORTEX_M_PMU_BASE)
                                                      : arm_mapped(ARM_MAPPED_PMDEVTYPE)) != 0;
}

static int status(pmk_unit *unit, uint32_t counters, uint32_t *wrapped)
{
    uint32_t *notes = &unit->state[NOTES];
    uint32_t watched = ARM_PMCR_E | (counters & ARM_CYCLE_BIT ? ARM_PMCR_D | ARM_PMCR_LC : 0U);
    bool retyped = (*notes & NOTE_RETYPED) != 0;
    *notes &= ~(uint32_t)NOTE_RETYPED;
    *wrapped = arm_get(unit, ARM_PMOVSR) & counters;
    uint32_t owned = *wrapped & ~(*notes & NOTE_CYCLES_BORROWED ? ARM_CYCLE_BIT : 0);
    if (owned != 0)
        arm_put(unit, ARM_PMOVSR, owned);
    if (!PMK_HOSTED)
        *wrapped = pmk_arm_follow_emulator(unit, counters, *wrapped);
    uint32_t control = arm_get(unit, ARM_PMCR);
    if (control == 0 && !answers(unit))
        return PMK_WHY(NO_ANSWER);
    if (retyped || ((control ^ (unit->state[LIVE_PMCR] | ARM_PMCR_E)) & watched) != 0 ||
        (arm_get(unit, ARM_PMCNTENSET) & counters) != counters ||
        (arm_has(unit, ARM_M_PROFILE) && !cortex_m_is_tracing(unit, CORTEX_M_PMU_BASE)))
        return PMK_WHY(STATE_LOST);
    return 0;
}

const pmk_driver pmk_arm_driver = {pmk_arm_probe, pmk_arm_plan, acquire,
                                   program,       read_counter, status,
                                   restore,       release,      PMK_OVERFLOW_ARM};
