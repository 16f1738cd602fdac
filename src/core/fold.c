/* Folding raw counters into 64-bit totals, and judging whether a wrap could have been missed. */
#include "core/set.h"

/* Whether, by the clock, the counter went less than the given part of the way round. */
static bool is_within(const pmk_slot *slot, unsigned halvings)
{
    const pmk_timing *timing = slot->set->context->timing;
    return timing != NULL && timing->is_within(slot, halvings);
}

/* Whether the counter cannot have gone that far in the time: then it was reset, not wrapped. */
static bool is_too_far(const pmk_slot *slot, pmk_raw steps)
{
    /* Short of a 32nd of a lap, clocks are too coarse and rates too unsure to say. */
    for (unsigned halvings = 1; halvings <= 5; halvings++) {
        if (steps > slot->top >> halvings)
            return is_within(slot, halvings);
    }
    return false;
}

/* Returns 0, or why `steps`, the counter's movement within one lap, is in doubt. */
static PMK_NOINLINE int judge(const pmk_slot *slot, pmk_raw steps)
{
    pmk_raw half = slot->top >> 1;
    bool backwards = slot->raw < slot->last;
    if (slot->width == 64)
        return steps > half ? PMK_WHY(STATE_LOST) : 0;
    if (slot->flag == PMK_FLAG_OWNED) {
        pmk_raw since_flag = slot->raw & slot->top;
        if (!slot->wrapped)
            return backwards ? PMK_WHY(STATE_LOST) : 0;
        if (since_flag < slot->reach || (slot->unit->interrupts && since_flag <= half) ||
            (backwards && is_within(slot, 0)))
            return 0;
        return PMK_WHY(MAY_HAVE_WRAPPED);
    }
    if (slot->flag == PMK_FLAG_PEEKED && !slot->wrapped && !backwards)
        return 0;
    if (is_within(slot, 0))
        return backwards && is_too_far(slot, steps) ? PMK_WHY(STATE_LOST) : 0;
    if (slot->reach == 0)
        return PMK_WHY(MAY_HAVE_WRAPPED);
    if (steps <= (half >> 1) + slot->reach)
        return 0;
    return backwards ? PMK_WHY(STATE_LOST) : PMK_WHY(MAY_HAVE_WRAPPED);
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
            slot->raw = (pmk_raw)unit->type->driver->read(slot);
        }
    }
    if (counters == 0)
        return 0;
    int health = unit->type->driver->status(unit, counters, &wrapped);
    PMK_EACH_SLOT (slot, set) {
        if (pmk_slot_is_on(slot, unit) && (wrapped & PMK_BIT(slot->counter_high)) != 0) {
            slot->wrapped = true;
            if (slot->flag == PMK_FLAG_OWNED)
                slot->raw = (pmk_raw)unit->type->driver->read(slot);
        }
    }
#if PMK_HOSTED
    if (unit->route->end_sample != NULL)
        unit->route->end_sample(unit);
#endif
    return unit->fault != 0 ? PMK_WHY(NO_ANSWER) : health;
}

int pmk_fold(pmk_set *set)
{
    pmk_context *context = set->context;
    uint64_t started = context->timing != NULL ? context->timing->now(context) : 0;
    int error = 0;
    set->peekable = 0;
    if (context->suspended)
        return 0;
    if (set->observer != NULL)
        set->observer->before_fold(set);
    for (pmk_unit *unit = context->units; unit != NULL; unit = unit->next) {
        int health = read_unit(set, unit);
        PMK_EACH_SLOT (slot, set) {
            if (!pmk_slot_is_on(slot, unit))
                continue;
            if (health == PMK_WHY(NO_ANSWER)) {
                slot->stale = (int8_t)health;
                error = unit->fault != 0 ? unit->fault : health;
                continue;
            }
            pmk_raw moved = (slot->raw - slot->last) & slot->top;
            int doubt = health != 0 ? health : judge(slot, moved);
            uint64_t steps = moved;
            if (slot->wrapped && slot->flag == PMK_FLAG_OWNED && slot->raw >= slot->last)
                steps += (uint64_t)slot->top + 1;
            steps *= doubt == PMK_WHY(STATE_LOST) ? 0 : PMK_BIT(slot->shift);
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
