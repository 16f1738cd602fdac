#include "core/context.h"
#include "drivers/arm_registers.h"
#include "drivers/coresight.h"

enum {
    EVENT_SW_INCR = 0x00,
    EVENT_LD_RETIRED = 0x06,
    EVENT_INST_RETIRED = 0x08,
    EVENT_CPU_CYCLES = 0x11,
    EVENT_MEM_ACCESS = 0x13,
    EVENT_CHAIN = 0x1E,
    FIRST_UNDESCRIBED_EVENT = 0x40,
    DIVIDER_SHIFT = 6
};

/* pmk_unit.state */
enum {
    FOUND_PMCR,
    PARKED_COUNTERS, /* enabled under a clear PMCR.E, so not ours to set running */
    PARKED_INTERRUPTS,
    LIVE_PMCR,
    CYCLE_FILTER,
    ADMITTED_LOW, /* PMCEID0 and PMCEID1 */
    ADMITTED_HIGH,
    NOTES
};

enum {
    NOTE_WAS_LOCKED = 1,
    NOTE_CYCLES_BORROWED = 2,
    NOTE_RETYPED = 4, /* a counter's event changed under us */
    NOTE_CHECKED = 8,
    NOTE_INCREMENTS = 16,
    NOTE_SEES_LOADS = 32
};

/* pmk_slot.saved; a chain's high half follows the low. */
enum {
    SAVED_TYPE,
    SAVED_VALUE,
    SAVED_HIGH_TYPE,
    SAVED_HIGH_VALUE,
    SAVED_INTERRUPTS
};

static bool asks(const pmk_slot *slot, unsigned qualifier)
{
    return ((uint32_t)slot->request.qualifiers[0] >> qualifier & 1) != 0;
}

static bool is_chained(const pmk_slot *slot)
{
    return arm_has(slot->unit, ARM_V3) && slot->chain != PMK_CHAIN_NONE;
}

static bool is_borrowed(const pmk_slot *slot)
{
    return slot->counter == ARM_CYCLE_COUNTER && (slot->unit->state[NOTES] & NOTE_CYCLES_BORROWED);
}

static uint32_t filter_for(const pmk_unit *unit, unsigned modes)
{
    if (!arm_has(unit, ARM_FILTERS))
        return 0;
    if (modes == 0)
        return ARM_FILTER_NSH;
    return (modes & PMK_MODE_USER ? 0 : ARM_FILTER_U) |
           (modes & PMK_MODE_KERNEL ? 0 : ARM_FILTER_P) |
           (modes & PMK_MODE_HYPERVISOR ? ARM_FILTER_NSH : 0);
}

static int identify_mapped(pmk_unit *unit, unsigned *count)
{
    /* The component ID registers are left alone, as some debug servers refuse them. */
    if ((pmk_get(unit, arm_mapped(ARM_MAPPED_PMDEVTYPE)) & 0xFF) != 0x16)
        return PMK_WHY(IDENTITY);
    uint32_t layout = (uint32_t)pmk_get(unit, arm_mapped(ARM_MAPPED_PMCFGR));
    unsigned part = (pmk_get(unit, arm_mapped(ARM_MAPPED_PIDR0)) & 0xFF) |
                    (pmk_get(unit, arm_mapped(ARM_MAPPED_PIDR1)) & 0xF) << 8;
    if (*count == 0)
        *count = layout & 31;
    if ((layout >> 8 & 0x3F) == 0x3F) {
        unit->features |= ARM_V3 | ARM_FILTERS | ARM_CYCLE_EVENT;
        if ((pmk_get(unit, arm_mapped(ARM_MAPPED_PMDEVARCH)) & 0xFFF) == 0xA26)
            return PMK_WHY(IDENTITY);                             /* the 64-bit layout */
    } else if (part == 0x9A7 || part == 0x9AE || part == 0x9AF) { /* A7, A17, A15 */
        unit->features |= ARM_FILTERS | ARM_CYCLE_EVENT;
    }
    return 0;
}

static int identify_core(pmk_unit *unit)
{
    if (!arm_has(unit, ARM_UNLISTED)) {
        uint32_t midr = (uint32_t)pmk_get(unit, ARM_MIDR);
        return ARM_IDENTITY(midr) == unit->type->identity ? 0 : PMK_WHY(IDENTITY);
    }
    unsigned version = pmk_get(unit, ARM_ID_DFR0) >> (unit->wide ? 8 : 24) & 0xF;
    if (version == 0xF || (unit->wide && version == 0))
        return PMK_WHY(NO_COUNTER);
    if (unit->wide || version >= 2)
        unit->features |= ARM_FILTERS | ARM_CYCLE_EVENT;
    if (unit->wide || version >= 3)
        unit->features |= ARM_V3;
    return 0;
}

static int probe(pmk_unit *unit)
{
    uint32_t *state = unit->state;
    unit->features = unit->type->features;
    if (unit->features & ARM_MAPPED & ~(uint32_t)ARM_POSSIBLE_FEATURES)
        return PMK_WHY(IDENTITY);
    int error = arm_has(unit, ARM_MAPPED) ? 0 : identify_core(unit);
    if (error != 0)
        return error;
    uint32_t control = arm_get(unit, ARM_PMCR);
    unsigned count = control >> 11 & 31;
    if (arm_has(unit, ARM_MAPPED) && (error = identify_mapped(unit, &count)) != 0)
        return error;
    uint32_t running = control & ARM_PMCR_E ? arm_get(unit, ARM_PMCNTENSET) : 0;
    unit->counters = ARM_CYCLE_BIT | (PMK_BIT(count) - 1);
    unit->busy = running & ~ARM_CYCLE_BIT;
    state[LIVE_PMCR] = control & ARM_PMCR_SETTINGS;
    if ((unit->claimed & ARM_CYCLE_BIT) == 0) {
        state[NOTES] &= ~(uint32_t)NOTE_CYCLES_BORROWED;
        if (running & ARM_CYCLE_BIT)
            state[NOTES] |= NOTE_CYCLES_BORROWED;
    }
    if (arm_has(unit, ARM_FILTERS) && (running & ARM_CYCLE_BIT))
        state[CYCLE_FILTER] = (uint32_t)pmk_arm_counter_get(unit, 31, ARM_PMXEVTYPER);
    if (arm_has(unit, ARM_V3)) {
        state[ADMITTED_LOW] = arm_get(unit, ARM_PMCEID0);
        state[ADMITTED_HIGH] = arm_get(unit, ARM_PMCEID1);
    }
    return 0;
}

static bool admits(const pmk_unit *unit, uint32_t code)
{
    /* QEMU hides instructions unless it counts them; the known-answer check says how to fix that.
     */
    if (!arm_has(unit, ARM_V3) || code >= FIRST_UNDESCRIBED_EVENT || code == EVENT_INST_RETIRED)
        return true;
    return (unit->state[code < 32 ? ADMITTED_LOW : ADMITTED_HIGH] >> (code & 31) & 1) != 0;
}

static int plan_cycles(pmk_slot *slot)
{
    const pmk_unit *unit = slot->unit;
    uint32_t control = unit->state[LIVE_PMCR];
    bool dedicated = asks(slot, ARM_ASK_DIVIDER) || asks(slot, ARM_ASK_LONG);
    slot->rate = 0;
    slot->preferred = ARM_CYCLE_BIT;
    if (dedicated || !arm_has(unit, ARM_CYCLE_EVENT))
        slot->allowed = 0;
    if (unit->state[NOTES] & NOTE_CYCLES_BORROWED) {
        /* It can be shared only as its owner set it up. */
        uint32_t differs = unit->state[CYCLE_FILTER] ^ filter_for(unit, slot->request.modes);
        if ((differs & ~(slot->request.modes == 0 ? ARM_FILTER_NSH : 0)) != 0 ||
            (asks(slot, ARM_ASK_DIVIDER) && !(control & ARM_PMCR_D)) ||
            (asks(slot, ARM_ASK_LONG) && !(control & ARM_PMCR_LC)))
            return slot->allowed != 0 ? 0 : PMK_E_BUSY;
        if (differs != 0)
            slot->preferred = ~ARM_CYCLE_BIT; /* the owner's filter leaves out Hyp mode */
    }
    slot->allowed |= ARM_CYCLE_BIT;
    return 0;
}

static int plan(pmk_slot *slot)
{
    const pmk_unit *unit = slot->unit;
    const pmk_request *request = &slot->request;
    bool v3 = arm_has(unit, ARM_V3);
    bool cycles = request->code == EVENT_CPU_CYCLES;
    bool chain = asks(slot, ARM_ASK_CHAIN);
    if (request->code > (v3 ? 0xFFFFU : 0xFFU))
        return PMK_WHY(RANGE);
    if (request->modes != 0 && !arm_has(unit, ARM_FILTERS))
        return PMK_WHY(NO_FILTER);
    if ((asks(slot, ARM_ASK_LONG) && !v3) || (chain && !(v3 && admits(unit, EVENT_CHAIN))))
        return PMK_WHY(NO_FEATURE);
    if (asks(slot, ARM_ASK_DIVIDER) + asks(slot, ARM_ASK_LONG) > (cycles && !chain))
        return PMK_WHY(QUALIFIER);
    slot->allowed = ~ARM_CYCLE_BIT;
    slot->width = v3 && chain ? 64 : 32;
    slot->rate = v3 ? 3 : 2;
    slot->flag = PMK_FLAG_OWNED;
    slot->must_move = request->modes == 0 && (cycles || request->code == EVENT_INST_RETIRED);
    if (v3 && chain)
        slot->chain = PMK_CHAIN_ADJACENT;
    else if (cycles)
        return plan_cycles(slot);
    return admits(unit, request->code) ? 0 : PMK_WHY(NO_EVENT);
}

static void set_control(pmk_unit *unit, uint32_t clear, uint32_t set)
{
    uint32_t control = (arm_get(unit, ARM_PMCR) & ARM_PMCR_SETTINGS & ~clear) | set;
    arm_put(unit, ARM_PMCR, control);
    unit->state[LIVE_PMCR] = control;
}

static int acquire(pmk_unit *unit)
{
    uint32_t *state = unit->state;
    state[NOTES] &= NOTE_CYCLES_BORROWED;
    if (arm_has(unit, ARM_MAPPED) && coresight_unlock(unit))
        state[NOTES] |= NOTE_WAS_LOCKED;
    state[FOUND_PMCR] = arm_get(unit, ARM_PMCR);
    if (state[FOUND_PMCR] & ARM_PMCR_E)
        return arm_has(unit, ARM_MAPPED) && coresight_is_locked(unit) ? PMK_WHY(LOCKED) : 0;
    /* Also after a power-down, when the cycle counter's owner has yet to restart it. */
    state[NOTES] &= ~(uint32_t)NOTE_CYCLES_BORROWED;
    state[PARKED_COUNTERS] = arm_get(unit, ARM_PMCNTENSET);
    state[PARKED_INTERRUPTS] = arm_get(unit, ARM_PMINTENSET);
    arm_put(unit, ARM_PMCNTENCLR, state[PARKED_COUNTERS]);
    arm_put(unit, ARM_PMINTENCLR, state[PARKED_INTERRUPTS]);
    set_control(unit, 0, ARM_PMCR_E);
    return arm_get(unit, ARM_PMCR) & ARM_PMCR_E ? 0 : PMK_WHY(LOCKED);
}

static void release(pmk_unit *unit)
{
    const uint32_t *state = unit->state;
    /* Firmware that has started counters of its own meanwhile keeps them running. */
    if (!(state[FOUND_PMCR] & ARM_PMCR_E) && arm_get(unit, ARM_PMCNTENSET) == 0) {
        set_control(unit, ARM_PMCR_E, 0);
        arm_put(unit, ARM_PMCNTENSET, state[PARKED_COUNTERS]);
        arm_put(unit, ARM_PMINTENSET, state[PARKED_INTERRUPTS]);
    }
    if (arm_has(unit, ARM_MAPPED) && (state[NOTES] & NOTE_WAS_LOCKED))
        coresight_lock(unit);
}

/* Whether the running counter moves, with this event on it, when the core does a little work. */
static bool responds(pmk_unit *unit, unsigned counter, uint32_t event)
{
    if (counter != ARM_CYCLE_COUNTER)
        pmk_arm_counter_put(unit, counter, ARM_PMXEVTYPER, event | filter_for(unit, 0));
    pmk_word before = pmk_arm_counter_get(unit, counter, ARM_PMXEVCNTR);
    if (event == EVENT_SW_INCR)
        arm_put(unit, ARM_PMSWINC, PMK_BIT(counter));
    else
        (void)pmk_exercise(unit);
    return pmk_arm_counter_get(unit, counter, ARM_PMXEVCNTR) != before;
}

/* The known-answer checks. Emulators count cycles, instructions and increments only, so a load
 * stands witness for every other event. */
static int check(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    uint32_t *notes = &unit->state[NOTES];
    uint32_t code = slot->request.code;
    unsigned counter = slot->counter;
    bool can_run = unit->route->exercise != NULL;
    bool certain = code == EVENT_CPU_CYCLES || code == EVENT_INST_RETIRED;
    if (counter == ARM_CYCLE_COUNTER)
        return !can_run || responds(unit, counter, code) ? 0 : PMK_WHY(STUCK);
    if (!(*notes & NOTE_CHECKED)) {
        *notes |= NOTE_CHECKED;
        if (responds(unit, counter, EVENT_SW_INCR))
            *notes |= NOTE_INCREMENTS;
        if (can_run && (responds(unit, counter, EVENT_LD_RETIRED) ||
                        responds(unit, counter, EVENT_MEM_ACCESS)))
            *notes |= NOTE_SEES_LOADS;
    }
    if (!can_run) {
        /* A halted core counts nothing, not even increments, so a failure here proves nothing. */
        slot->unproven = !(*notes & NOTE_INCREMENTS) || unit->context->config.emulated;
        return 0;
    }
    if (!(*notes & NOTE_INCREMENTS))
        return PMK_WHY(PROHIBITED);
    bool counts = certain ? responds(unit, counter, code)
                          : code == EVENT_SW_INCR || (*notes & NOTE_SEES_LOADS);
    return counts ? 0 : PMK_WHY(SILENT);
}

static void describe_cycle_counter(pmk_slot *slot, uint32_t control)
{
    const pmk_unit *unit = slot->unit;
    bool is_long = arm_has(unit, ARM_V3) && (control & ARM_PMCR_LC);
    slot->shift = (control & ARM_PMCR_D) && !is_long ? DIVIDER_SHIFT : 0;
    if (arm_has(unit, ARM_V3) && (unit->wide || arm_has(unit, ARM_MAPPED)))
        slot->width = 64;
    if (is_long || slot->width == 64)
        slot->flag = PMK_FLAG_NONE;
}

static bool has_split_cycles(const pmk_slot *slot)
{
    return slot->counter == ARM_CYCLE_COUNTER && arm_has(slot->unit, ARM_MAPPED) &&
           arm_has(slot->unit, ARM_V3);
}

static bool has_type(const pmk_slot *slot)
{
    return slot->counter != ARM_CYCLE_COUNTER || arm_has(slot->unit, ARM_FILTERS);
}

/* Stops the slot's counters, and trades their types and values for those in slot->saved. */
static void exchange(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    uint32_t bits = PMK_BIT(slot->counter) | PMK_BIT(slot->counter_high);
    arm_put(unit, ARM_PMCNTENCLR, bits);
    arm_put(unit, ARM_PMINTENCLR, bits);
    for (unsigned index = !has_type(slot); index < (is_chained(slot) ? 4U : 2U); index++) {
        pmk_reg which = index % 2 == SAVED_TYPE ? ARM_PMXEVTYPER : ARM_PMXEVCNTR;
        pmk_word found = pmk_arm_counter_get(unit, slot->counter + index / 2, which);
        pmk_arm_counter_put(unit, slot->counter + index / 2, which, slot->saved[index]);
        slot->saved[index] = found;
    }
    if (has_split_cycles(slot)) {
        pmk_word found = pmk_get(unit, arm_mapped(ARM_MAPPED_CYCLES_V3 + 4));
        pmk_put(unit, arm_mapped(ARM_MAPPED_CYCLES_V3 + 4), slot->saved[SAVED_HIGH_VALUE]);
        slot->saved[SAVED_HIGH_VALUE] = found;
    }
    arm_put(unit, ARM_PMOVSR, bits);
}

static int program(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    bool cycles = slot->counter == ARM_CYCLE_COUNTER;
    uint32_t bits = PMK_BIT(slot->counter) | PMK_BIT(slot->counter_high);
    uint32_t interrupting = arm_get(unit, ARM_PMINTENSET) & bits;
    if (is_borrowed(slot)) {
        /* An owner with a handler clears the flag itself, and then it tells us nothing. */
        slot->flag = interrupting != 0 ? PMK_FLAG_NONE : PMK_FLAG_PEEKED;
        describe_cycle_counter(slot, unit->state[LIVE_PMCR]);
        return slot->shift != 0 || slot->request.modes != 0 ? 0 : check(slot);
    }
    slot->flag = PMK_FLAG_OWNED;
    slot->saved[SAVED_INTERRUPTS] = interrupting;
    slot->saved[SAVED_TYPE] = filter_for(unit, 0);
    slot->saved[SAVED_HIGH_TYPE] = filter_for(unit, 0) | EVENT_CHAIN;
    slot->saved[SAVED_VALUE] = slot->saved[SAVED_HIGH_VALUE] = 0;
    exchange(slot);
    if (cycles)
        set_control(unit, ARM_PMCR_D | ARM_PMCR_LC, 0);
    arm_put(unit, ARM_PMCNTENSET, bits);
    int verdict = check(slot);
    if (has_type(slot))
        pmk_arm_counter_put(unit, slot->counter, ARM_PMXEVTYPER,
                            filter_for(unit, slot->request.modes) |
                                (cycles ? 0 : slot->request.code));
    if (cycles) {
        set_control(unit, 0,
                    (asks(slot, ARM_ASK_DIVIDER) ? ARM_PMCR_D : 0U) |
                        (asks(slot, ARM_ASK_LONG) ? ARM_PMCR_LC : 0U));
        describe_cycle_counter(slot, unit->state[LIVE_PMCR]);
    } else if (arm_has(unit, ARM_V3) && (unit->state[LIVE_PMCR] & ARM_PMCR_LP)) {
        slot->flag = PMK_FLAG_NONE; /* the flag rises at 64 bits, of which we use 32 */
    }
    if (unit->interrupts && verdict == 0 && slot->flag == PMK_FLAG_OWNED && slot->width < 64)
        arm_put(unit, ARM_PMINTENSET, bits);
    return verdict;
}

static void restore(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    /* Whoever reprogrammed the counter owns it now. */
    if (is_borrowed(slot) || slot->doubt == PMK_WHY(STATE_LOST))
        return;
    exchange(slot);
    if (slot->counter == ARM_CYCLE_COUNTER)
        set_control(unit, ARM_PMCR_D | ARM_PMCR_LC,
                    unit->state[FOUND_PMCR] & (ARM_PMCR_D | ARM_PMCR_LC));
    arm_put(unit, ARM_PMINTENSET, (uint32_t)slot->saved[SAVED_INTERRUPTS]);
}

static uint64_t read_counter(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    if (has_split_cycles(slot))
        return pmk_get_halves(unit, arm_mapped(ARM_MAPPED_CYCLES_V3 + 4),
                              arm_mapped(ARM_MAPPED_CYCLES_V3));
    if (slot->counter != ARM_CYCLE_COUNTER &&
        (pmk_arm_counter_get(unit, slot->counter, ARM_PMXEVTYPER) & 0xFF) !=
            (slot->request.code & 0xFF))
        unit->state[NOTES] |= NOTE_RETYPED;
    if (is_chained(slot)) {
        uint32_t before = (uint32_t)pmk_arm_counter_get(unit, slot->counter_high, ARM_PMXEVCNTR);
        uint32_t low = (uint32_t)pmk_arm_counter_get(unit, slot->counter, ARM_PMXEVCNTR);
        uint32_t after = (uint32_t)pmk_arm_counter_get(unit, slot->counter_high, ARM_PMXEVCNTR);
        return pmk_join_halves(before, low, after);
    }
    pmk_word value = pmk_arm_counter_get(unit, slot->counter, ARM_PMXEVCNTR);
    return slot->width == 64 ? value : (uint32_t)value;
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
    uint32_t control = arm_get(unit, ARM_PMCR);
    if (control == 0 &&
        (!arm_has(unit, ARM_MAPPED) || pmk_get(unit, arm_mapped(ARM_MAPPED_PMDEVTYPE)) == 0))
        return PMK_WHY(NO_ANSWER);
    if (retyped || ((control ^ unit->state[LIVE_PMCR]) & watched) != 0 || !(control & ARM_PMCR_E) ||
        (arm_get(unit, ARM_PMCNTENSET) & counters) != counters)
        return PMK_WHY(STATE_LOST);
    return 0;
}

const pmk_driver pmk_arm_driver = {probe,        plan,   acquire, program,
                                   read_counter, status, restore, release};
