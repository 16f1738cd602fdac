#include "drivers/freescale.h"

#include "drivers/holder.h"

#define EACH_COUNTER(counter, mask)                                                                \
    for (unsigned(counter) = 0; (mask) >> (counter) != 0; (counter)++)

static uint32_t get(pmk_unit *unit, const fsl_layout *layout, pmk_reg first, unsigned counter)
{
    return (uint32_t)pmk_get(unit, first + counter * layout->stride);
}

static void put(pmk_unit *unit, const fsl_layout *layout, pmk_reg first, unsigned counter,
                pmk_word value)
{
    pmk_put(unit, first + counter * layout->stride, value);
}

static bool is_clock(const fsl_layout *layout, unsigned counter)
{
    return (layout->clock & PMK_BIT(counter)) != 0;
}

/* The clock runs from reset, and is anybody's to read until somebody sets it up further. */
static bool is_in_use(pmk_unit *unit, const fsl_layout *layout, unsigned counter)
{
    uint32_t control = get(unit, layout, layout->local_a, counter);
    if (control & FSL_PMLCA_FC)
        return false;
    if (is_clock(layout, counter))
        return (control | get(unit, layout, layout->local_b, counter)) != 0;
    return (control & FSL_PMLCA_EVENT) != 0;
}

static uint32_t running(pmk_unit *unit, const fsl_layout *layout)
{
    uint32_t counters = 0;
    if (pmk_get(unit, layout->global) & FSL_PMGC0_FAC)
        return 0;
    EACH_COUNTER (counter, unit->counters)
        counters |= is_in_use(unit, layout, counter) ? PMK_BIT(counter) : 0;
    return counters;
}

void pmk_fsl_probe(pmk_unit *unit, const fsl_layout *layout)
{
    uint32_t others = running(unit, layout) & ~unit->claimed;
    unit->state[FSL_PROBED_GLOBAL] = (uint32_t)pmk_get(unit, layout->global);
    unit->busy = others;
    /* There is one interrupt, so it can have one owner. */
    EACH_COUNTER (counter, unit->interrupts ? others : 0) {
        if ((others & PMK_BIT(counter)) &&
            (get(unit, layout, layout->local_a, counter) & FSL_PMLCA_CE))
            unit->busy = unit->counters;
    }
}

void pmk_fsl_plan_width(pmk_slot *slot, bool may_interrupt)
{
    powerpc_plan_width(slot, may_interrupt && slot->unit->interrupts);
    if (slot->request.qualifiers[FSL_WORD_ASKS] & POWERPC_ASK_CHAIN) {
        slot->chain = PMK_CHAIN_ANY;
        slot->width = 64;
        slot->flag = PMK_FLAG_NONE;
    }
}

int pmk_fsl_acquire(pmk_unit *unit, const fsl_layout *layout)
{
    uint32_t *state = unit->state;
    uint32_t others = running(unit, layout);
    uint32_t found = (uint32_t)pmk_get(unit, layout->global);
    state[FSL_FOUND_GLOBAL] = found;
    state[FSL_HAS_GLOBAL] = unit->fault == 0;
    state[FSL_PARKED] = state[FSL_MUTED] = state[FSL_SAVED] = state[FSL_STARTED] = 0;
    EACH_COUNTER (counter, unit->counters) {
        uint32_t control = get(unit, layout, layout->local_a, counter);
        bool park = (found & FSL_PMGC0_FAC) && !(control & FSL_PMLCA_FC) &&
                    (is_clock(layout, counter) || (control & FSL_PMLCA_EVENT));
        bool mute = unit->interrupts && (control & FSL_PMLCA_CE) && !(others & PMK_BIT(counter));
        if (unit->fault != 0 || !(park || mute))
            continue;
        state[FSL_PARKED] |= park ? PMK_BIT(counter) : 0;
        state[FSL_MUTED] |= mute ? PMK_BIT(counter) : 0;
        put(unit, layout, layout->local_a, counter,
            (control & ~(mute ? FSL_PMLCA_CE : 0)) | (park ? FSL_PMLCA_FC : 0));
    }
    uint32_t wanted = (others != 0 ? found : 0) | (unit->interrupts ? FSL_PMGC0_PMIE : 0);
    if (others == 0 || wanted != found)
        pmk_put(unit, layout->global, wanted);
    return pmk_get(unit, layout->global) & FSL_PMGC0_FAC ? PMK_WHY(LOCKED) : 0;
}

void pmk_fsl_release(pmk_unit *unit, const fsl_layout *layout)
{
    const uint32_t *state = unit->state;
    uint32_t found = state[FSL_FOUND_GLOBAL];
    uint32_t parked = state[FSL_PARKED];
    if (!state[FSL_HAS_GLOBAL])
        return;
    if (running(unit, layout) == 0) {
        pmk_put(unit, layout->global, found);
    } else {
        /* Their counters go on, so those that FAC held back must stay frozen by themselves. */
        parked = 0;
        if (unit->interrupts && !(found & FSL_PMGC0_PMIE))
            pmk_put(unit, layout->global, pmk_get(unit, layout->global) & ~FSL_PMGC0_PMIE);
    }
    EACH_COUNTER (counter, parked | state[FSL_MUTED]) {
        uint32_t thaw = parked & PMK_BIT(counter) ? FSL_PMLCA_FC : 0;
        uint32_t unmute = state[FSL_MUTED] & PMK_BIT(counter) ? FSL_PMLCA_CE : 0;
        if (thaw | unmute)
            put(unit, layout, layout->local_a, counter,
                (get(unit, layout, layout->local_a, counter) & ~thaw) | unmute);
    }
}

static uint32_t wanted_a(const pmk_slot *slot, const fsl_layout *layout, unsigned counter)
{
    if (counter != slot->counter)
        return PMK_INTO(FSL_PMLCA_EVENT, layout->first_carry + slot->counter);
    return PMK_INTO(FSL_PMLCA_EVENT, slot->request.code) |
           (uint32_t)slot->request.qualifiers[FSL_WORD_A] |
           (slot->flag == PMK_FLAG_OWNED ? FSL_PMLCA_CE : 0);
}

static uint32_t wanted_b(const pmk_slot *slot, unsigned counter)
{
    return counter == slot->counter ? (uint32_t)slot->request.qualifiers[FSL_WORD_B] : 0;
}

static bool is_as_programmed(const pmk_slot *slot, const fsl_layout *layout, unsigned counter)
{
    return get(slot->unit, layout, layout->local_a, counter) == wanted_a(slot, layout, counter) &&
           get(slot->unit, layout, layout->local_b, counter) == wanted_b(slot, counter);
}

static pmk_word *saved_of(pmk_slot *slot, unsigned counter)
{
    return &slot->saved[counter == slot->counter ? 0 : FSL_SAVED_PER_COUNTER];
}

static int start_counter(pmk_slot *slot, const fsl_layout *layout, unsigned counter)
{
    pmk_unit *unit = slot->unit;
    pmk_word *saved = saved_of(slot, counter);
    saved[FSL_SAVED_A] = get(unit, layout, layout->local_a, counter);
    saved[FSL_SAVED_B] = get(unit, layout, layout->local_b, counter);
    saved[FSL_SAVED_COUNT] = get(unit, layout, layout->count, counter);
    if (unit->fault != 0)
        return 0;
    unit->state[FSL_SAVED] |= PMK_BIT(counter);
    put(unit, layout, layout->local_b, counter, wanted_b(slot, counter));
    if (!is_clock(layout, counter))
        put(unit, layout, layout->count, counter, 0);
    if (layout->cycles != 0 && unit->route->exercise != NULL) {
        put(unit, layout, layout->local_a, counter, PMK_INTO(FSL_PMLCA_EVENT, layout->cycles));
        (void)pmk_exercise(unit);
        put(unit, layout, layout->local_a, counter, FSL_PMLCA_FC);
        if (get(unit, layout, layout->count, counter) == 0)
            return PMK_WHY(STUCK);
        put(unit, layout, layout->count, counter, 0);
    }
    put(unit, layout, layout->local_a, counter, wanted_a(slot, layout, counter));
    if (!is_as_programmed(slot, layout, counter))
        return PMK_WHY(LOCKED);
    if (unit->fault == 0)
        unit->state[FSL_STARTED] |= PMK_BIT(counter);
    return 0;
}

int pmk_fsl_program(pmk_slot *slot, const fsl_layout *layout)
{
    /* The high half first, so that it misses no carry. */
    int verdict = start_counter(slot, layout, slot->counter_high);
    if (verdict == 0 && slot->counter != slot->counter_high)
        verdict = start_counter(slot, layout, slot->counter);
    return verdict;
}

static bool restore_counter(pmk_slot *slot, const fsl_layout *layout, unsigned counter)
{
    pmk_unit *unit = slot->unit;
    const pmk_word *saved = saved_of(slot, counter);
    bool was_saved = (unit->state[FSL_SAVED] & PMK_BIT(counter)) != 0;
    bool was_started = (unit->state[FSL_STARTED] & PMK_BIT(counter)) != 0;
    unit->state[FSL_SAVED] &= ~PMK_BIT(counter);
    unit->state[FSL_STARTED] &= ~PMK_BIT(counter);
    /* Whoever reprogrammed the counter owns it now. */
    if (!was_saved || (was_started && !is_as_programmed(slot, layout, counter) &&
                       is_in_use(unit, layout, counter)))
        return false;
    put(unit, layout, layout->local_a, counter, saved[FSL_SAVED_A]);
    put(unit, layout, layout->local_b, counter, saved[FSL_SAVED_B]);
    if (!is_clock(layout, counter) || (saved[FSL_SAVED_A] & FSL_PMLCA_FC))
        put(unit, layout, layout->count, counter, saved[FSL_SAVED_COUNT]);
    return true;
}

bool pmk_fsl_restore(pmk_slot *slot, const fsl_layout *layout)
{
    if (slot->counter != slot->counter_high)
        (void)restore_counter(slot, layout, slot->counter_high);
    return restore_counter(slot, layout, slot->counter);
}

uint64_t pmk_fsl_read(pmk_slot *slot, const fsl_layout *layout)
{
    pmk_reg low = layout->count + slot->counter * (pmk_reg)layout->stride;
    if (slot->chain != PMK_CHAIN_NONE)
        return pmk_get_halves(slot->unit,
                              layout->count + slot->counter_high * (pmk_reg)layout->stride, low);
    return pmk_get(slot->unit, low) & pmk_low_bits(slot->width);
}

int pmk_fsl_status(pmk_unit *unit, const fsl_layout *layout, uint32_t counters, uint32_t *wrapped)
{
    uint32_t global = (uint32_t)pmk_get(unit, layout->global);
    int health = 0;
    if (global == UINT32_MAX)
        return PMK_WHY(NO_ANSWER);
    EACH_COUNTER (counter, counters) {
        const pmk_slot *slot = counters & PMK_BIT(counter) ? pmk_holder(unit, counter) : NULL;
        if (slot == NULL)
            continue;
        if (((global ^ slot->setting) & (slot->setting_mask | FSL_PMGC0_FAC)) != 0 ||
            !is_as_programmed(slot, layout, counter))
            health = PMK_WHY(STATE_LOST);
        if (slot->flag == PMK_FLAG_OWNED &&
            powerpc_take_overflow(unit, layout->count + counter * layout->stride))
            *wrapped |= PMK_BIT(counter);
    }
    if (unit->interrupts && health == 0) {
        /* The interrupt may clear its own enable. */
        global = (uint32_t)pmk_get(unit, layout->global);
        if (!(global & FSL_PMGC0_PMIE))
            pmk_put(unit, layout->global, global | FSL_PMGC0_PMIE);
    }
    return health;
}
