#include "drivers/dmc620.h"

#include "drivers/holder.h"

#define QUALIFIER_BITS (DMC620_CONTROL_INVERT | DMC620_CONTROL_INCR)
#define CONTROL_BITS (DMC620_CONTROL_ENABLE | DMC620_CONTROL_EVENT | QUALIFIER_BITS)

/* The clkdiv2 events whose names suggest a level, such as a queue's depth, added on every clock. */
#define LEVEL_EVENTS 0x3E1F83CU

/* Bounds on a counter's steps per second: one per clock, or a level of 128 at half that clock. */
#define MOST_STEPS_HZ UINT64_C(2000000000)
#define MOST_LEVEL_STEPS_HZ (64 * MOST_STEPS_HZ)

/* pmk_unit.state: a bit per counter in each. */
enum {
    SAVED,
    STARTED,
    PENDING /* wraps taken from the hardware and not yet reported */
};

/* pmk_slot.saved: the registers from MASK_LOW to MATCH_HIGH, and then these. */
enum {
    FILTER_WORDS = 4,
    SAVED_CONTROL = FILTER_WORDS,
    SAVED_VALUE
};

static int probe(pmk_unit *unit)
{
    pmk_word stray = pmk_get(unit, DMC620_OVERFLOW_STATUS_CLKDIV2) & ~DMC620_CLKDIV2_COUNTERS;
    stray |= pmk_get(unit, DMC620_OVERFLOW_STATUS_CLK) &
             ~(DMC620_CLK_COUNTERS >> DMC620_FIRST_CLK_COUNTER);
    unit->counters = DMC620_COUNTERS;
    unit->busy = 0;
    for (unsigned counter = 0; counter < DMC620_COUNTER_COUNT; counter++) {
        pmk_word control = pmk_get(unit, DMC620_CONTROL(counter));
        stray |= control & ~CONTROL_BITS;
        unit->busy |= control & DMC620_CONTROL_ENABLE ? PMK_BIT(counter) : 0;
    }
    return stray != 0 ? PMK_WHY(IDENTITY) : 0;
}

/* Narrows the request's counters to one clock domain. */
static int choose_domain(pmk_request *request)
{
    uint32_t counters = request->counters != 0 ? request->counters : DMC620_COUNTERS;
    uint64_t *control = &request->qualifiers[DMC620_WORD_CONTROL];
    if (request->given & DMC620_GIVEN_CLKDIV2)
        counters &= *control & DMC620_ASK_CLKDIV2 ? DMC620_CLKDIV2_COUNTERS : DMC620_CLK_COUNTERS;
    if (request->code > DMC620_LAST_CLK_EVENT)
        counters &= DMC620_CLKDIV2_COUNTERS;
    if (request->code > DMC620_LAST_CLKDIV2_EVENT || (counters & DMC620_COUNTERS) == 0)
        return PMK_WHY(RANGE);
    if (counters == DMC620_COUNTERS)
        return PMK_WHY(NEEDS_COUNTER);
    /* Every spelling of an event then has the same canonical name. */
    request->counters = counters;
    request->given &= (uint16_t)~DMC620_GIVEN_CLKDIV2;
    *control &= QUALIFIER_BITS;
    return 0;
}

/* Rates are reckoned in the core's cycles, and the controller's clock may be the faster. */
static uint8_t rate_for(const pmk_slot *slot)
{
    const pmk_request *request = &slot->request;
    uint64_t cycles_hz = slot->unit->context->config.cycles_hz;
    bool level =
        (request->qualifiers[DMC620_WORD_CONTROL] & DMC620_CONTROL_INCR) ||
        ((request->counters & DMC620_CLKDIV2_COUNTERS) && (LEVEL_EVENTS >> request->code & 1));
    uint8_t rate = 0;
    if (cycles_hz == 0)
        cycles_hz = 2 * MOST_STEPS_HZ; /* as the core assumes */
    for (; cycles_hz < (level ? MOST_LEVEL_STEPS_HZ : MOST_STEPS_HZ); cycles_hz <<= 1)
        rate++;
    return rate;
}

static int plan(pmk_slot *slot)
{
    pmk_request *request = &slot->request;
    int error = request->modes != 0 ? PMK_WHY(NO_FILTER) : choose_domain(request);
    if (error != 0)
        return error;
    slot->allowed = request->counters;
    slot->width = 32;
    slot->rate = rate_for(slot);
    /* Polled, a clear flag rules out a wrap and time judges the rest. Another owner of the
     * controller wipes our flags along with its own, and then only time can judge. */
    slot->flag = (slot->unit->busy & ~slot->unit->claimed) != 0 ? PMK_FLAG_NONE
                 : slot->unit->interrupts                       ? PMK_FLAG_OWNED
                                                                : PMK_FLAG_PEEKED;
    slot->must_move =
        request->code == DMC620_CYCLE_COUNT &&
        (request->qualifiers[0] | request->qualifiers[1] | request->qualifiers[2]) == 0;
    return 0;
}

static int acquire(pmk_unit *unit)
{
    unit->state[SAVED] = unit->state[STARTED] = unit->state[PENDING] = 0;
    return 0;
}

static void release(pmk_unit *unit)
{
    (void)unit; /* there is no global control */
}

static uint32_t read_flags(pmk_unit *unit)
{
    uint32_t flags = (uint32_t)pmk_get(unit, DMC620_OVERFLOW_STATUS_CLKDIV2);
    return flags | (uint32_t)pmk_get(unit, DMC620_OVERFLOW_STATUS_CLK) << DMC620_FIRST_CLK_COUNTER;
}

/* Moves the flags of `counters`, and of every counter that we run, into PENDING. Clearing one flag
 * wipes any other that rises just then. Rather than stop the counters for that, look at them
 * before and after: one that went backwards and has no flag lost it. */
static void collect_flags(pmk_unit *unit, uint32_t counters)
{
    uint32_t before[DMC620_COUNTER_COUNT];
    uint32_t watched = unit->state[STARTED];
    uint32_t backwards = 0;
    if ((read_flags(unit) & counters) == 0)
        return;
    for (unsigned counter = 0; counter < DMC620_COUNTER_COUNT; counter++)
        before[counter] =
            watched & PMK_BIT(counter) ? (uint32_t)pmk_get(unit, DMC620_VALUE(counter)) : 0;
    uint32_t flags = read_flags(unit);
    uint32_t taken = flags & (counters | watched);
    if (taken & DMC620_CLKDIV2_COUNTERS) {
        pmk_put(unit, DMC620_OVERFLOW_STATUS_CLKDIV2, flags & ~taken & DMC620_CLKDIV2_COUNTERS);
        unit->state[PENDING] |= unit->fault == 0 ? taken & DMC620_CLKDIV2_COUNTERS : 0;
    }
    if (taken & DMC620_CLK_COUNTERS) {
        pmk_put(unit, DMC620_OVERFLOW_STATUS_CLK, (flags & ~taken) >> DMC620_FIRST_CLK_COUNTER);
        unit->state[PENDING] |= unit->fault == 0 ? taken & DMC620_CLK_COUNTERS : 0;
    }
    for (unsigned counter = 0; counter < DMC620_COUNTER_COUNT; counter++) {
        if ((watched & PMK_BIT(counter)) && pmk_get(unit, DMC620_VALUE(counter)) < before[counter])
            backwards |= PMK_BIT(counter);
    }
    backwards &= ~read_flags(unit);
    unit->state[PENDING] |= unit->fault == 0 ? backwards : 0;
}

static void drop_flag(pmk_unit *unit, unsigned counter)
{
    collect_flags(unit, PMK_BIT(counter));
    unit->state[PENDING] &= ~PMK_BIT(counter);
}

static uint32_t wanted_control(const pmk_slot *slot)
{
    return DMC620_CONTROL_ENABLE | PMK_INTO(DMC620_CONTROL_EVENT, slot->request.code) |
           (uint32_t)slot->request.qualifiers[DMC620_WORD_CONTROL];
}

static pmk_reg filter_word(unsigned counter, unsigned word)
{
    return DMC620_MASK_LOW(counter) + 4 * word;
}

/* The known-answer check: the counter counts its own clock. That clock may be gated, so a failure
 * only means that a count of 0 proves nothing. */
static bool counts_cycles(pmk_unit *unit, unsigned counter)
{
#if PMK_HOSTED
    if (unit->route->dry_run)
        return true;
#endif
    for (unsigned word = 0; word < FILTER_WORDS; word++)
        pmk_put(unit, filter_word(counter, word), 0);
    pmk_put(unit, DMC620_CONTROL(counter),
            DMC620_CONTROL_ENABLE | PMK_INTO(DMC620_CONTROL_EVENT, DMC620_CYCLE_COUNT));
    pmk_word before = pmk_get(unit, DMC620_VALUE(counter));
    bool moved = pmk_get(unit, DMC620_VALUE(counter)) != before;
    pmk_put(unit, DMC620_CONTROL(counter), 0);
    return moved;
}

static int program(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    unsigned counter = slot->counter;
    for (unsigned word = 0; word < FILTER_WORDS; word++)
        slot->saved[word] = pmk_get(unit, filter_word(counter, word));
    slot->saved[SAVED_CONTROL] = pmk_get(unit, DMC620_CONTROL(counter));
    slot->saved[SAVED_VALUE] = pmk_get(unit, DMC620_VALUE(counter));
    if (unit->fault != 0)
        return 0;
    unit->state[SAVED] |= PMK_BIT(counter);
    slot->unproven = !counts_cycles(unit, counter);
    for (unsigned word = 0; word < FILTER_WORDS; word++) {
        uint64_t filter = slot->request.qualifiers[word < 2 ? DMC620_WORD_MASK : DMC620_WORD_MATCH];
        pmk_put(unit, filter_word(counter, word),
                (uint32_t)(word % 2 == 0 ? filter : filter >> 32));
    }
    pmk_put(unit, DMC620_VALUE(counter), 0);
    drop_flag(unit, counter);
    pmk_put(unit, DMC620_CONTROL(counter), wanted_control(slot));
    if (pmk_get(unit, DMC620_CONTROL(counter)) != wanted_control(slot))
        return PMK_WHY(LOCKED);
    unit->state[STARTED] |= PMK_BIT(counter);
    return 0;
}

static void restore(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    unsigned counter = slot->counter;
    bool was_saved = (unit->state[SAVED] & PMK_BIT(counter)) != 0;
    bool was_started = (unit->state[STARTED] & PMK_BIT(counter)) != 0;
    pmk_word control = pmk_get(unit, DMC620_CONTROL(counter));
    unit->state[SAVED] &= ~PMK_BIT(counter);
    unit->state[STARTED] &= ~PMK_BIT(counter);
    /* Whoever reprogrammed the counter owns it now. */
    if (!was_saved ||
        (was_started && (control & DMC620_CONTROL_ENABLE) && control != wanted_control(slot)))
        return;
    pmk_put(unit, DMC620_CONTROL(counter), slot->saved[SAVED_CONTROL]);
    for (unsigned word = 0; word < FILTER_WORDS; word++)
        pmk_put(unit, filter_word(counter, word), slot->saved[word]);
    pmk_put(unit, DMC620_VALUE(counter), slot->saved[SAVED_VALUE]);
    drop_flag(unit, counter);
}

static uint64_t read_counter(pmk_slot *slot)
{
    return pmk_get(slot->unit, DMC620_VALUE(slot->counter));
}

/* Every counter starts at 0, so one that is not shows that the clock runs after all. */
static bool has_any_moved(pmk_unit *unit)
{
    bool moved = false;
    for (unsigned counter = 0; counter < DMC620_COUNTER_COUNT && !moved; counter++) {
        if ((unit->state[STARTED] & PMK_BIT(counter)) != 0)
            moved = pmk_get(unit, DMC620_VALUE(counter)) != 0;
    }
    return moved && unit->fault == 0;
}

static int status(pmk_unit *unit, uint32_t counters, uint32_t *wrapped)
{
    int health = 0;
    for (unsigned counter = 0; counter < DMC620_COUNTER_COUNT; counter++) {
        const pmk_slot *slot = counters & PMK_BIT(counter) ? pmk_holder(unit, counter) : NULL;
        pmk_word control = slot != NULL ? pmk_get(unit, DMC620_CONTROL(counter)) : 0;
        if (control == UINT32_MAX)
            return PMK_WHY(NO_ANSWER);
        if (slot != NULL && control != wanted_control(slot))
            health = PMK_WHY(STATE_LOST);
        else if (slot != NULL && slot->unproven && pmk_position(slot->set, slot->lane) == 0 &&
                 has_any_moved(unit))
            slot->set->slots[slot - slot->set->slots].unproven = false;
    }
    collect_flags(unit, counters);
    *wrapped = unit->state[PENDING] & counters;
    unit->state[PENDING] &= ~counters;
    return health;
}

const pmk_driver pmk_dmc620_driver = {
    probe, plan, acquire, program, read_counter, status, restore, release, PMK_OVERFLOW_DMC620};
