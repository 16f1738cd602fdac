/* The context's clock, and what it says about the counters. */
#include "core/set.h"

#if !PMK_LEAN

#define ASSUMED_CYCLES_HZ 4000000000U

/* What a counter may be ahead of a clock that is coarse, or is read late. */
#define SLACK_EVENTS 0x100000U
#define SLACK_TICKS 2U

/* Rates are rounded to powers of two, on the safe side, to avoid a division. */
static int find_cycle_bits(const pmk_config *config)
{
    uint64_t cycles_hz = config->cycles_hz != 0 ? config->cycles_hz : ASSUMED_CYCLES_HZ;
    uint64_t clock_hz = config->clock != NULL ? config->clock_hz : cycles_hz;
    int bits = 0;
    for (; clock_hz > cycles_hz; bits--)
        cycles_hz <<= 1;
    for (; clock_hz < cycles_hz; bits++)
        clock_hz <<= 1;
    return bits;
}

/* The ticks in which the slot's counter cannot go all the way round. */
static uint64_t ticks_per_lap(const pmk_slot *slot, int cycle_bits)
{
    int bits = slot->width + slot->shift - slot->rate - cycle_bits;
    return bits > 0 && slot->set->context->config.clock != NULL ? pmk_low_bits((unsigned)bits) : 0;
}

static bool can_lap(const pmk_slot *slot)
{
    /* A counter that laps within a few hundred cycles is beyond any polling. */
    return slot->dead == 0 && slot->width > 8 && slot->width < 64;
}

uint64_t pmk_safe_ticks(const pmk_set *set)
{
    int cycle_bits = find_cycle_bits(&set->context->config);
    uint64_t safe = UINT64_MAX;
    PMK_EACH_SLOT (slot, set) {
        if (can_lap(slot) && ticks_per_lap(slot, cycle_bits) < safe)
            safe = ticks_per_lap(slot, cycle_bits);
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

/* With neither a promise nor the interrupt, only the time between two readings rules out a lap. */
static bool relies_on_clock(const pmk_slot *slot)
{
    return can_lap(slot) && !slot->promised &&
           !(slot->flag == PMK_FLAG_OWNED && slot->unit->interrupts);
}

static bool tune(pmk_set *set)
{
    bool clocked = false;
    PMK_EACH_SLOT (slot, set)
        clocked |= relies_on_clock(slot);
    set->cycle_bits = (int8_t)find_cycle_bits(&set->context->config);
    set->safe_bits = 0;
    for (uint64_t safe = pmk_safe_ticks(set); safe > 1; safe >>= 1)
        set->safe_bits++;
    if (set->opened_at == 0) {
        uintptr_t lock = pmk_lock();
        set->opened_at = pmk_context_now(set->context) + SLACK_TICKS;
        pmk_unlock(lock);
    }
    return clocked && set->context->config.clock != NULL;
}

/* Only the core's own counters are known to keep in step with its clock. */
PMK_INLINE bool is_checked(const pmk_slot *slot)
{
    const pmk_unit *unit = slot->unit;
    return slot->dead == 0 && unit == unit->context->units &&
           (!PMK_HOSTED || unit->route->snapshot != NULL);
}

PMK_INLINE uint32_t unchecked_steps(const pmk_set *set, size_t lane)
{
    return (uint32_t)pmk_position(set, lane) - set->lanes[lane].checked;
}

/* A counter that has gone twice as far as it could in that time was rewritten. Call with interrupts
 * masked. */
static PMK_NOINLINE void check_slot(pmk_slot *slot, uint64_t ticks)
{
    uint32_t steps = unchecked_steps(slot->set, slot->lane);
    int bits = slot->set->cycle_bits + slot->rate + 1 - slot->shift;
    slot->set->lanes[slot->lane].checked += steps;
    if (steps <= SLACK_EVENTS)
        return;
    uint64_t events = steps - SLACK_EVENTS;
    ticks += SLACK_TICKS;
    if (bits >= 0 ? events >> bits > ticks : events > ticks >> -bits)
        pmk_slot_doubt(slot, PMK_WHY(STATE_LOST));
}

/* Where no promise bounds a step, the clock must, before a jump is lost in a longer time. With no
 * fold under way, the last reading came straight after its stamp. */
static PMK_NOINLINE void check_last_reading(pmk_set *set)
{
    PMK_EACH_SLOT (slot, set) {
        if (is_checked(slot))
            check_slot(slot, set->read_at - set->checked_at);
    }
    set->checked_at = set->read_at;
}

PMK_INLINE bool has_gone_far(const pmk_set *set)
{
    for (size_t lane = 0; lane < set->lane_count; lane++) {
        if (unchecked_steps(set, lane) > SLACK_EVENTS && set->lanes[lane].slot != NULL)
            return true;
    }
    return false;
}

/* A counter with a flag of its own is judged when that rises. */
static void stamp(pmk_set *set, bool is_fold)
{
    if (set->clocked && set->folds == 0 && !set->careful && has_gone_far(set))
        check_last_reading(set);
    set->folds = (uint8_t)(set->folds + is_fold);
    uint64_t now = pmk_context_now(set->context);
    uint64_t passed = now - set->read_at;
    /* After a reading that failed, the one before it is still the last. */
    if (!set->missed)
        set->folded_at = set->read_at;
    set->read_at = now;
    PMK_EACH_SLOT (slot, set) {
        if (!set->clocked || set->careful || passed >> set->safe_bits == 0)
            break;
        if (slot->flag != PMK_FLAG_OWNED && relies_on_clock(slot) &&
            passed >= ticks_per_lap(slot, set->cycle_bits))
            pmk_slot_doubt(slot, PMK_WHY(MAY_HAVE_WRAPPED));
    }
}

/* From before the last read to after this one, as a read over a probe takes time. */
static int judge(const pmk_slot *slot, pmk_raw steps, bool backwards)
{
    const pmk_set *set = slot->set;
    uint64_t passed = pmk_context_now(set->context) - set->folded_at;
    uint64_t lap = ticks_per_lap(slot, set->cycle_bits);
    if (passed >= lap)
        return PMK_WHY(MAY_HAVE_WRAPPED);
    /* One that cannot have gone that far in the time was reset, not wrapped. Short of a 32nd of a
     * lap, the clocks of a host and its target are too far apart to say. */
    for (unsigned halvings = 1; backwards && halvings <= 5; halvings++) {
        if (steps > slot->top >> halvings)
            return passed < lap >> halvings ? PMK_WHY(STATE_LOST) : 0;
    }
    return 0;
}

static bool counts_cycles(const pmk_slot *slot)
{
    const pmk_portable_code *portable = slot->unit->type->portable;
    return portable != NULL && portable->counters != 0 && portable->code == slot->request.code;
}

/* By more than a 64th since opening. Both sides are cut down to 32 bits, to need no division. */
static PMK_NOINLINE bool is_slower(const pmk_slot *slot)
{
    const pmk_set *set = slot->set;
    uintptr_t lock = pmk_lock();
    uint64_t cycles = pmk_position(set, slot->lane) + 1;
    uint64_t ticks = set->read_at > set->opened_at ? set->read_at - set->opened_at : 0;
    pmk_unlock(lock);
    cycles *= PMK_BIT(slot->shift);
    ticks -= ticks / 64;
    for (; (cycles | ticks) >> 28 != 0; ticks >>= 1)
        cycles >>= 1;
    const pmk_config *config = &set->context->config;
    return (uint32_t)cycles * config->clock_hz < (uint32_t)ticks * config->cycles_hz;
}

/* The time spans the readings at both ends. Of folds that interrupt each other, the first checks.
 */
static void check(pmk_set *set)
{
    pmk_context *context = set->context;
    uintptr_t lock = pmk_lock();
    uint64_t since = set->checked_at;
    bool due = context->config.clock != NULL && !set->changing && !set->missed && set->folds == 1;
    if (due)
        set->checked_at = set->read_at;
    pmk_unlock(lock);
    PMK_EACH_SLOT (slot, set) {
        if (!due || !is_checked(slot))
            continue;
        if (counts_cycles(slot) && is_slower(slot))
            set->is_slower = true;
        lock = pmk_lock();
        check_slot(slot, pmk_context_now(context) - since);
        pmk_unlock(lock);
    }
    lock = pmk_lock();
    set->folds--;
    pmk_unlock(lock);
}

const pmk_timing pmk_clock_timing = {pmk_context_now, tune, stamp, judge, check};

#endif
