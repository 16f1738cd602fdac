/* Folding raw counters into 64-bit totals, and judging whether a wrap could have been missed. */
#include "core/set.h"

#define ASSUMED_CYCLES_HZ 4000000000U

/* The ticks in which the slot's counter cannot go all the way round. Rates are rounded to powers
 * of two, on the safe side, to avoid a division. */
static uint64_t ticks_per_lap(const pmk_slot *slot)
{
    const pmk_config *config = &slot->set->context->config;
    uint64_t cycles_hz = config->cycles_hz != 0 ? config->cycles_hz : ASSUMED_CYCLES_HZ;
    uint64_t clock_hz = config->clock_hz;
    int bits = slot->width + slot->shift - slot->rate;
    if (config->clock == NULL)
        return 0;
    for (; clock_hz > cycles_hz; bits++)
        cycles_hz <<= 1;
    for (; clock_hz < cycles_hz; bits--)
        clock_hz <<= 1;
    return bits > 0 ? pmk_low_bits((unsigned)bits) : 0;
}

uint64_t pmk_safe_ticks(const pmk_set *set)
{
    uint64_t safe = UINT64_MAX;
    PMK_EACH_SLOT (slot, set) {
        /* A counter that laps within a few hundred cycles is beyond any polling. */
        if (slot->dead == 0 && slot->width > 8 && slot->width < 64 && ticks_per_lap(slot) < safe)
            safe = ticks_per_lap(slot);
    }
    return safe;
}

/* Works out how far the counter went. Returns 0, or why that is in doubt. */
static int measure(const pmk_slot *slot, uint64_t ticks, uint64_t *steps)
{
    uint64_t mask = pmk_low_bits(slot->width);
    uint64_t half = mask >> 1;
    bool backwards = slot->raw < slot->last;
    bool owned = slot->flag == PMK_FLAG_OWNED;
    *steps = (slot->raw - slot->last) & mask;

    if (slot->width == 64 || (slot->flag != PMK_FLAG_NONE && !slot->wrapped)) {
        if (!backwards)
            return 0;
        if (slot->width == 64 ? *steps > half : owned)
            return PMK_WHY(STATE_LOST);
        if (slot->width == 64)
            return 0;
    }

    uint64_t reach = slot->set->longest_gap >> slot->shift << slot->rate;
    bool promised = pmk_gap_suffices(slot, mask);
    bool timed = ticks < ticks_per_lap(slot);
    if (owned) {
        if (!backwards)
            *steps += mask + 1;
        /* The counter's value is how long ago the flag rose. */
        if ((timed && backwards) || (promised && slot->raw <= reach) ||
            (slot->unit->interrupts && slot->raw <= half))
            return 0;
        return PMK_WHY(MAY_HAVE_WRAPPED);
    }
    if (timed)
        return backwards && *steps > half && ticks < ticks_per_lap(slot) / 2 ? PMK_WHY(STATE_LOST)
                                                                             : 0;
    if (promised && *steps <= (half >> 1) + reach)
        return 0;
    return promised && backwards ? PMK_WHY(STATE_LOST) : PMK_WHY(MAY_HAVE_WRAPPED);
}

/* Counters first and flags second, then a flagged counter again: a wrap between the two reads is
 * then neither lost nor counted twice. */
static int read_unit(pmk_set *set, pmk_unit *unit)
{
    uint32_t counters = 0;
    uint32_t wrapped = 0;
    unit->fault = 0;
    PMK_EACH_SLOT (slot, set) {
        if (pmk_slot_is_on(slot, unit)) {
#if PMK_HOSTED
            if (counters == 0 && unit->route->begin_sample != NULL)
                unit->route->begin_sample(unit);
#endif
            counters |= pmk_slot_counters(slot);
            slot->raw = unit->type->driver->read(slot);
        }
    }
    if (counters == 0)
        return 0;
    int health = unit->type->driver->status(unit, counters, &wrapped);
    PMK_EACH_SLOT (slot, set) {
        if (pmk_slot_is_on(slot, unit) && (wrapped & PMK_BIT(slot->counter_high)) != 0) {
            slot->wrapped = true;
            if (slot->flag == PMK_FLAG_OWNED)
                slot->raw = unit->type->driver->read(slot);
        }
    }
#if PMK_HOSTED
    int doubt = unit->route->end_sample != NULL ? unit->route->end_sample(unit) : 0;
    health = health != 0 ? health : doubt;
#endif
    return unit->fault != 0 ? PMK_WHY(NO_ANSWER) : health;
}

int pmk_fold(pmk_set *set)
{
    pmk_context *context = set->context;
    uint64_t started = pmk_context_now(context);
    int error = 0;
    set->peekable = 0;
    if (context->suspended)
        return 0;
    if (set->observer != NULL)
        set->observer->before_fold(set);
    for (pmk_unit *unit = context->units; unit != NULL; unit = unit->next) {
        int health = read_unit(set, unit);
        /* From before the last read to after this one, as a read over a probe takes time. */
        uint64_t ticks = pmk_context_now(context) - set->folded_at;
        PMK_EACH_SLOT (slot, set) {
            if (!pmk_slot_is_on(slot, unit))
                continue;
            if (health == PMK_WHY(NO_ANSWER)) {
                slot->stale = (int8_t)health;
                error = unit->fault != 0 ? unit->fault : health;
                continue;
            }
            uint64_t steps;
            int doubt = measure(slot, ticks, &steps);
            if (health != 0)
                doubt = health;
            steps = doubt == PMK_WHY(STATE_LOST) ? 0 : steps << slot->shift;
#if PMK_HOSTED
            int route_doubt = unit->route->discount ? unit->route->discount(slot, &steps) : 0;
            doubt = doubt != 0 ? doubt : route_doubt;
#endif
            if (set->observer != NULL)
                set->observer->progress(slot, steps, doubt);
            if (doubt != 0 && slot->doubt != PMK_WHY(STATE_LOST) &&
                (set->running || doubt == PMK_WHY(STATE_LOST)))
                slot->doubt = (int8_t)doubt;
            slot->total += steps;
            slot->last = slot->raw;
            slot->wrapped = false;
            slot->stale = 0;
        }
    }
    if (error == 0)
        set->folded_at = started;
    return error;
}
