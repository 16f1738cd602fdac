/* The context's clock, and what it says about wraps. */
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

uint64_t pmk_context_now(pmk_context *context)
{
    const pmk_config *config = &context->config;
    if (config->clock != NULL) {
        uint64_t tick = config->clock(config->user);
        uint64_t mask = pmk_low_bits(config->clock_bits != 0 ? config->clock_bits : 64);
        context->ticks += (tick - context->last_tick) & mask;
        context->last_tick = tick;
    }
    return context->ticks;
}

/* From before the last read to after this one, as a read over a probe takes time. */
static bool is_within(const pmk_slot *slot, unsigned halvings)
{
    const pmk_set *set = slot->set;
    return pmk_context_now(set->context) - set->folded_at < ticks_per_lap(slot) >> halvings;
}

const pmk_timing pmk_clock_timing = {pmk_context_now, is_within};
