#include "drivers/xscale.h"

#include "drivers/holder.h"

#define BOTH_EVENTS (XSCALE_PMNC_EVTCOUNT0 | XSCALE_PMNC_EVTCOUNT1)
/* What can be written back: the rest would clear flags or zero counters. */
#define SETTINGS (XSCALE_PMNC_E | XSCALE_PMNC_D | XSCALE_PMNC_INTEN | BOTH_EVENTS)
#define DEFINED_EVENTS 0x773FFFU
#define CYCLE_BIT PMK_BIT(XSCALE_CYCLE_COUNTER)

enum {
    DIVIDER_SHIFT = 6
};

/* pmk_unit.state */
enum {
    FOUND_VALUES, /* three */
    FOUND_PMNC = 3,
    PROBED_PMNC,
    SAVED,
    STARTED /* a bit per counter */
};

static pmk_reg value_of(unsigned counter)
{
    return counter == XSCALE_CYCLE_COUNTER ? XSCALE_CCNT : XSCALE_PMN(counter);
}

/* The bits of PMNC that say what a counter counts, and their value for an event. */
static uint32_t field_of(unsigned counter)
{
    return counter == XSCALE_CYCLE_COUNTER ? XSCALE_PMNC_D
           : counter == 0                  ? XSCALE_PMNC_EVTCOUNT0
                                           : XSCALE_PMNC_EVTCOUNT1;
}

static uint32_t selecting(unsigned counter, uint32_t code)
{
    return counter == XSCALE_CYCLE_COUNTER ? 0 : PMK_INTO(field_of(counter), code);
}

static uint32_t wanted(const pmk_slot *slot)
{
    return selecting(slot->counter, slot->request.code) | (slot->shift != 0 ? XSCALE_PMNC_D : 0);
}

static uint32_t enable_of(unsigned counter)
{
    return PMK_INTO(XSCALE_PMNC_INTEN, PMK_BIT(counter));
}

static uint32_t flag_of(unsigned counter)
{
    return PMK_INTO(XSCALE_PMNC_FLAG, PMK_BIT(counter));
}

static void change(pmk_unit *unit, uint32_t clear, uint32_t set)
{
    pmk_put(unit, XSCALE_PMNC, (pmk_get(unit, XSCALE_PMNC) & SETTINGS & ~clear) | set);
}

/* One bit runs all three counters. If it was set, CCNT is somebody's, and is only read. */
static bool is_shared(const pmk_unit *unit)
{
    return (unit->state[FOUND_PMNC] & XSCALE_PMNC_E) != 0;
}

static bool is_borrowed(const pmk_slot *slot)
{
    return slot->counter == XSCALE_CYCLE_COUNTER && is_shared(slot->unit);
}

static uint32_t running(uint32_t control)
{
    if (!(control & XSCALE_PMNC_E))
        return 0;
    return (PMK_FROM(XSCALE_PMNC_EVTCOUNT0, control) != XSCALE_PARKED ? 1U : 0U) |
           (PMK_FROM(XSCALE_PMNC_EVTCOUNT1, control) != XSCALE_PARKED ? 2U : 0U);
}

static int probe(pmk_unit *unit)
{
    if ((pmk_get(unit, XSCALE_MAIN_ID) ^ unit->type->identity) & XSCALE_MAIN_ID_FAMILY)
        return PMK_WHY(IDENTITY);
    unit->state[PROBED_PMNC] = (uint32_t)pmk_get(unit, XSCALE_PMNC);
    if (!unit->acquired)
        unit->state[FOUND_PMNC] = unit->state[PROBED_PMNC];
    unit->counters = XSCALE_COUNTERS;
    unit->busy = running(unit->state[PROBED_PMNC]);
    return 0;
}

static int plan(pmk_slot *slot)
{
    const pmk_unit *unit = slot->unit;
    const pmk_request *request = &slot->request;
    bool cycles = request->code == XSCALE_CYCLES;
    bool divided = (request->qualifiers[0] & XSCALE_PMNC_D) != 0;
    if (!cycles && (request->code >= 32 || !(DEFINED_EVENTS >> request->code & 1)))
        return PMK_WHY(RANGE);
    if (request->modes != 0)
        return PMK_WHY(NO_FILTER);
    if (divided && !cycles)
        return PMK_WHY(QUALIFIER);
    if (divided && is_shared(unit) && !(unit->state[PROBED_PMNC] & XSCALE_PMNC_D))
        return PMK_E_BUSY;
    slot->allowed = cycles ? CYCLE_BIT : ~CYCLE_BIT;
    slot->width = 32;
    slot->must_move = cycles || request->code == XSCALE_INSTRUCTIONS;
    slot->unproven = unit->route->exercise == NULL && unit->context->config.emulated;
    return 0;
}

static int acquire(pmk_unit *unit)
{
    uint32_t *state = unit->state;
    state[FOUND_PMNC] = (uint32_t)pmk_get(unit, XSCALE_PMNC);
    for (unsigned counter = 0; counter < 3; counter++)
        state[FOUND_VALUES + counter] = (uint32_t)pmk_get(unit, value_of(counter));
    state[SAVED] = unit->fault == 0;
    state[STARTED] = 0;
    if (is_shared(unit))
        return 0;
    pmk_put(unit, XSCALE_PMNC, BOTH_EVENTS | XSCALE_PMNC_E);
    return pmk_get(unit, XSCALE_PMNC) & XSCALE_PMNC_E ? 0 : PMK_WHY(LOCKED);
}

static void release(pmk_unit *unit)
{
    const uint32_t *state = unit->state;
    /* Whoever has started counters meanwhile keeps them running. */
    if (!state[SAVED] || is_shared(unit) || running((uint32_t)pmk_get(unit, XSCALE_PMNC)) != 0)
        return;
    pmk_put(unit, XSCALE_PMNC,
            (state[FOUND_PMNC] & SETTINGS) | (~state[FOUND_PMNC] & XSCALE_PMNC_FLAG));
    for (unsigned counter = 0; counter < 3; counter++)
        pmk_put(unit, value_of(counter), state[FOUND_VALUES + counter]);
}

/* The known-answer check: whether the running counter moves when the core does a little work. */
static bool responds(pmk_unit *unit, unsigned counter)
{
    pmk_word before = pmk_get(unit, value_of(counter));
    (void)pmk_exercise(unit);
    return pmk_get(unit, value_of(counter)) != before;
}

static int program(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    unsigned counter = slot->counter;
    bool can_run = unit->route->exercise != NULL;
    uint32_t owned = field_of(counter) | enable_of(counter);
    if (is_borrowed(slot)) {
        uint32_t control = (uint32_t)pmk_get(unit, XSCALE_PMNC);
        /* An owner with a handler clears the flag itself, and then it tells us nothing. */
        slot->flag = control & enable_of(counter) ? PMK_FLAG_NONE : PMK_FLAG_PEEKED;
        slot->shift = control & XSCALE_PMNC_D ? DIVIDER_SHIFT : 0;
        slot->must_move = slot->shift == 0;
        return !can_run || slot->shift != 0 || responds(unit, counter) ? 0 : PMK_WHY(STUCK);
    }
    slot->flag = PMK_FLAG_OWNED;
    slot->shift = slot->request.qualifiers[0] & XSCALE_PMNC_D ? DIVIDER_SHIFT : 0;
    slot->must_move &= slot->shift == 0;
    pmk_put(unit, value_of(counter), 0);
    if (can_run) {
        change(unit, owned, selecting(counter, XSCALE_INSTRUCTIONS));
        if (!responds(unit, counter))
            return PMK_WHY(STUCK);
    }
    change(unit, owned,
           wanted(slot) | flag_of(counter) | (unit->interrupts ? enable_of(counter) : 0));
    if (unit->fault == 0)
        unit->state[STARTED] |= PMK_BIT(counter);
    return 0;
}

static void restore(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    unsigned counter = slot->counter;
    uint32_t control = (uint32_t)pmk_get(unit, XSCALE_PMNC);
    bool started = (unit->state[STARTED] & PMK_BIT(counter)) != 0;
    unit->state[STARTED] &= ~PMK_BIT(counter);
    /* Whoever reprogrammed the counter owns it now. */
    if (is_borrowed(slot) || (started && (control & field_of(counter)) != wanted(slot)))
        return;
    change(unit, field_of(counter) | enable_of(counter),
           selecting(counter, XSCALE_PARKED) | flag_of(counter) |
               (is_shared(unit) ? unit->state[FOUND_PMNC] & enable_of(counter) : 0));
    pmk_put(unit, value_of(counter), unit->state[FOUND_VALUES + counter]);
}

static uint64_t read_counter(pmk_slot *slot)
{
    return pmk_get(slot->unit, value_of(slot->counter));
}

static int status(pmk_unit *unit, uint32_t counters, uint32_t *wrapped)
{
    uint32_t control = (uint32_t)pmk_get(unit, XSCALE_PMNC);
    uint32_t flagged = PMK_FROM(XSCALE_PMNC_FLAG, control) & counters;
    uint32_t owned = flagged & ~(is_shared(unit) ? CYCLE_BIT : 0);
    if (owned != 0)
        pmk_put(unit, XSCALE_PMNC, (control & SETTINGS) | PMK_INTO(XSCALE_PMNC_FLAG, owned));
    *wrapped = unit->fault == 0 ? flagged : 0;
    for (unsigned counter = 0; counter < 3; counter++) {
        const pmk_slot *slot = counters & PMK_BIT(counter) ? pmk_holder(unit, counter) : NULL;
        if (slot != NULL && (control & field_of(counter)) != wanted(slot))
            return PMK_WHY(STATE_LOST);
    }
    return control & XSCALE_PMNC_E ? 0 : PMK_WHY(STATE_LOST);
}

const pmk_driver pmk_xscale_driver = {
    probe, plan, acquire, program, read_counter, status, restore, release, PMK_OVERFLOW_XSCALE};
