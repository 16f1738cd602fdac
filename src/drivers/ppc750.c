#include "drivers/ppc750.h"

#include "drivers/holder.h"

#define SELECTS_OF_MMCR1 (PPC750_MMCR1_PMC3SELECT | PPC750_MMCR1_PMC4SELECT)
#define OVERFLOW_ACTIONS (PPC750_MMCR0_ENINT | PPC750_MMCR0_DISCOUNT | PPC750_MMCR0_PMCTRIGGER)

/* pmk_unit.state */
enum {
    FOUND_MMCR0,
    FOUND_PMC1, /* and the other three */
    FOUND_MMCR1 = FOUND_PMC1 + 4,
    PROBED_MMCR0,
    NOTES
};

enum {
    NOTE_SAVED = 1,
    NOTE_SHARED = 2, /* somebody else's counters were running */
    NOTE_COUNTS = 4
};

/* pmk_slot.saved */
enum {
    SAVED_VALUE,
    PROGRESS
};

enum {
    UNTOUCHED,
    SAVED,
    STARTED
};

/* By counter. Bit n of `codes` is set unless code n is reserved. */
static const struct {
    uint32_t select, codes;
    uint8_t shift;
} fields[5] = {
    {0, 0, 0},
    {PPC750_MMCR0_PMC1SELECT, 0x01FFF, PMK_SHIFT_OF(PPC750_MMCR0_PMC1SELECT)},
    {PPC750_MMCR0_PMC2SELECT, 0x1FFFF, PMK_SHIFT_OF(PPC750_MMCR0_PMC2SELECT)},
    {PPC750_MMCR1_PMC3SELECT, 0x3BFFF, PMK_SHIFT_OF(PPC750_MMCR1_PMC3SELECT)},
    {PPC750_MMCR1_PMC4SELECT, 0x07F7F, PMK_SHIFT_OF(PPC750_MMCR1_PMC4SELECT)},
};

static pmk_reg control_of(unsigned counter)
{
    return counter <= 2 ? PPC750_MMCR0 : PPC750_MMCR1;
}

static uint32_t selected(pmk_unit *unit, unsigned counter)
{
    return ((uint32_t)pmk_get(unit, control_of(counter)) & fields[counter].select) >>
           fields[counter].shift;
}

static void change(pmk_unit *unit, pmk_reg reg, uint32_t clear, uint32_t set)
{
    uint32_t found = (uint32_t)pmk_get(unit, reg);
    if (((found & ~clear) | set) != found)
        pmk_put(unit, reg, (found & ~clear) | set);
}

static void select_event(pmk_unit *unit, unsigned counter, uint32_t code)
{
    change(unit, control_of(counter), fields[counter].select, code << fields[counter].shift);
}

static uint32_t running(pmk_unit *unit)
{
    uint32_t counters = 0;
    if (pmk_get(unit, PPC750_MMCR0) & PPC750_MMCR0_DIS)
        return 0;
    for (unsigned counter = 1; counter <= 4; counter++)
        counters |= selected(unit, counter) != 0 ? PMK_BIT(counter) : 0;
    return counters;
}

static int identify(pmk_unit *unit)
{
    uint32_t pvr = (uint32_t)pmk_get(unit, POWERPC_PVR);
    uint32_t version = PMK_FROM(POWERPC_PVR_VERSION, pvr);
    bool original = version == 0x0008;
    bool fx = version == 0x7000 || version == 0x7001;
    if (!original && !fx && version != 0x7002)
        return PMK_WHY(IDENTITY);
    return unit->interrupts && (original || (fx && (pvr & 0xFF0F) < 0x0203)) ? PMK_WHY(ERRATUM) : 0;
}

static int probe(pmk_unit *unit)
{
    int error = unit->type->identity != 0 ? identify(unit) : 0;
    if (error != 0)
        return error;
    if (pmk_get(unit, PPC750_MMCR1) & ~SELECTS_OF_MMCR1)
        return PMK_WHY(IDENTITY);
    unit->state[PROBED_MMCR0] = (uint32_t)pmk_get(unit, PPC750_MMCR0);
    unit->counters = PPC750_COUNTERS;
    unit->busy = running(unit) & ~unit->claimed;
    /* One bit governs the overflow of three counters, so only polled owners can share. */
    if (unit->busy != 0 && (unit->interrupts || (unit->state[PROBED_MMCR0] & OVERFLOW_ACTIONS)))
        unit->busy = PPC750_COUNTERS;
    return 0;
}

static int plan(pmk_slot *slot)
{
    const pmk_unit *unit = slot->unit;
    const pmk_request *request = &slot->request;
    uint32_t code = request->code;
    uint32_t asked = (uint32_t)request->qualifiers[0];
    uint32_t filters = powerpc_filters(request);
    if (request->modes & PMK_MODE_HYPERVISOR)
        return PMK_WHY(NO_FILTER);
    slot->allowed = 0;
    for (unsigned counter = 1; counter <= 4 && code < 32; counter++)
        slot->allowed |= (fields[counter].codes >> code & 1) << counter;
    if (slot->allowed == 0 || (request->counters != 0 && !(request->counters & slot->allowed)))
        return PMK_WHY(RANGE);
    if (code > PPC750_LAST_COMMON_EVENT && request->counters == 0)
        return PMK_WHY(NEEDS_COUNTER);
    slot->setting_mask = POWERPC_FILTERS | (code == PPC750_BIT_TRANS ? PPC750_MMCR0_RTCSELECT : 0);
    slot->setting = filters | asked;
    if (unit->busy != 0 && ((unit->state[PROBED_MMCR0] ^ slot->setting) & slot->setting_mask))
        return PMK_E_BUSY;
    if (code == PPC750_L1_MISS_LATENT && request->counters == PMK_BIT(1))
        slot->setting_mask |= PPC750_MMCR0_THRESHOLD;
    if (asked & ~slot->setting_mask)
        return PMK_WHY(QUALIFIER);
    powerpc_plan_width(slot, unit->interrupts);
    slot->rate = code == PPC750_CYCLE ? 0 : 2;
    slot->must_move = filters == 0 && (code == PPC750_CYCLE || code == PPC750_INST_CMPLT);
    return 0;
}

static int acquire(pmk_unit *unit)
{
    uint32_t *state = unit->state;
    bool shared = running(unit) != 0;
    state[NOTES] = 0;
    state[FOUND_MMCR0] = (uint32_t)pmk_get(unit, PPC750_MMCR0);
    state[FOUND_MMCR1] = (uint32_t)pmk_get(unit, PPC750_MMCR1);
    for (unsigned counter = 1; counter <= 4 && unit->interrupts; counter++)
        state[FOUND_PMC1 + counter - 1] = (uint32_t)pmk_get(unit, PPC750_PMC(counter));
    if (unit->fault != 0)
        return 0;
    state[NOTES] = NOTE_SAVED | (shared ? NOTE_SHARED : 0);
    if (shared)
        return 0;
    pmk_put(unit, PPC750_MMCR0, PPC750_MMCR0_DIS);
    pmk_put(unit, PPC750_MMCR1, 0);
    /* A negative counter would interrupt although nobody uses it. */
    for (unsigned counter = 1; counter <= 4 && unit->interrupts; counter++)
        pmk_put(unit, PPC750_PMC(counter), 0);
    return pmk_get(unit, PPC750_MMCR0) == PPC750_MMCR0_DIS ? 0 : PMK_WHY(LOCKED);
}

static void release(pmk_unit *unit)
{
    const uint32_t *state = unit->state;
    if (state[NOTES] & NOTE_SHARED)
        change(unit, PPC750_MMCR0, PPC750_MMCR0_THRESHOLD,
               state[FOUND_MMCR0] & PPC750_MMCR0_THRESHOLD);
    /* Whoever has started counters meanwhile keeps them running. */
    if ((state[NOTES] & (NOTE_SAVED | NOTE_SHARED)) != NOTE_SAVED || running(unit) != 0)
        return;
    pmk_put(unit, PPC750_MMCR0, PPC750_MMCR0_DIS);
    for (unsigned counter = 1; counter <= 4 && unit->interrupts; counter++)
        pmk_put(unit, PPC750_PMC(counter), state[FOUND_PMC1 + counter - 1]);
    pmk_put(unit, PPC750_MMCR1, state[FOUND_MMCR1]);
    pmk_put(unit, PPC750_MMCR0, state[FOUND_MMCR0]);
}

/* The known-answer check: the zeroed counter must count cycles. A filter could hide them, so
 * under one an earlier counter's verdict stands. */
static int check(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    bool can_run = unit->route->exercise != NULL;
    if (can_run && !(pmk_get(unit, PPC750_MMCR0) & POWERPC_FILTERS)) {
        select_event(unit, slot->counter, PPC750_CYCLE);
        change(unit, PPC750_MMCR0, PPC750_MMCR0_DIS, 0);
        (void)pmk_exercise(unit);
        select_event(unit, slot->counter, 0);
        if (pmk_get(unit, PPC750_PMC(slot->counter)) == 0)
            return PMK_WHY(STUCK);
        unit->state[NOTES] |= NOTE_COUNTS;
    }
    slot->unproven = slot->request.code != 0 && !(unit->state[NOTES] & NOTE_COUNTS) &&
                     (can_run || unit->context->config.emulated);
    return 0;
}

static int program(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    unsigned counter = slot->counter;
    uint32_t on_wrap = counter == 1 ? PPC750_MMCR0_PMC1INTCONTROL : PPC750_MMCR0_PMCINTCONTROL;
    slot->saved[SAVED_VALUE] = pmk_get(unit, PPC750_PMC(counter));
    slot->saved[PROGRESS] = unit->fault == 0 ? SAVED : UNTOUCHED;
    pmk_put(unit, PPC750_PMC(counter), 0);
    int verdict = check(slot);
    if (verdict != 0)
        return verdict;
    select_event(unit, counter, slot->request.code);
    change(unit, PPC750_MMCR0, PPC750_MMCR0_DIS | slot->setting_mask,
           slot->setting | (unit->interrupts ? PPC750_MMCR0_ENINT | on_wrap : 0));
    if (unit->fault == 0)
        slot->saved[PROGRESS] = STARTED;
    return 0;
}

static void restore(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    uint32_t code = selected(unit, slot->counter);
    /* Whoever reprogrammed the counter owns it now. */
    if (slot->saved[PROGRESS] == UNTOUCHED ||
        (slot->saved[PROGRESS] == STARTED && code != 0 && code != slot->request.code))
        return;
    select_event(unit, slot->counter, 0);
    pmk_put(unit, PPC750_PMC(slot->counter), slot->saved[SAVED_VALUE]);
}

static uint64_t read_counter(pmk_slot *slot)
{
    return pmk_get(slot->unit, PPC750_PMC(slot->counter)) & pmk_low_bits(slot->width);
}

static int status(pmk_unit *unit, uint32_t counters, uint32_t *wrapped)
{
    uint32_t control = (uint32_t)pmk_get(unit, PPC750_MMCR0);
    int health = 0;
    for (unsigned counter = 1; counter <= 4; counter++) {
        const pmk_slot *slot = counters & PMK_BIT(counter) ? pmk_holder(unit, counter) : NULL;
        if (slot == NULL)
            continue;
        if (((control ^ slot->setting) & (slot->setting_mask | PPC750_MMCR0_DIS)) != 0 ||
            selected(unit, counter) != slot->request.code)
            health = PMK_WHY(STATE_LOST);
        if (unit->interrupts && powerpc_take_overflow(unit, PPC750_PMC(counter)))
            *wrapped |= PMK_BIT(counter);
    }
    /* Signalling the interrupt clears its enable. */
    if (unit->interrupts && health == 0)
        change(unit, PPC750_MMCR0, 0, PPC750_MMCR0_ENINT);
    return health;
}

const pmk_driver pmk_ppc750_driver = {
    probe, plan, acquire, program, read_counter, status, restore, release, PMK_OVERFLOW_PPC750};
