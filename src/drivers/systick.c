#include "drivers/systick.h"

#if !PMK_LEAN

static int plan(pmk_slot *slot)
{
    if (slot->request.code != 0)
        return PMK_WHY(RANGE);
    if (slot->request.modes != 0)
        return PMK_WHY(NO_FILTER);
    slot->allowed = PMK_BIT(0);
    slot->width = 32;
    slot->must_move = true;
    return 0;
}

#if !PMK_USES_SYSTICK

/* A debugger reads far too seldom to see every reload. */
static int probe(pmk_unit *unit)
{
    unit->counters = PMK_BIT(0);
    return PMK_WHY(ONLY_SYSTICK);
}

const pmk_driver pmk_systick_driver = {.probe = probe, .plan = plan};

#else

PMK_STATIC_ASSERT(state_fits, sizeof(pmk_systick_state) <= sizeof(((pmk_unit *)0)->state));

pmk_word pmk_systick_snapshot(pmk_set *set, pmk_word *values)
{
    pmk_systick_state *state = pmk_systick_state_of(set->context->units);
    values[set->cells[0]] = pmk_systick_read(state);
    return (uint8_t)state->doubt;
}

static int probe(pmk_unit *unit)
{
    unit->counters = PMK_BIT(0);
    return 0;
}

static int acquire(pmk_unit *unit)
{
    (void)unit;
    return 0;
}

static int program(pmk_slot *slot)
{
    return pmk_systick_attach(pmk_systick_state_of(slot->unit));
}

static uint64_t read_counter(pmk_slot *slot)
{
    return pmk_systick_read(pmk_systick_state_of(slot->unit));
}

static int status(pmk_unit *unit, uint32_t counters, uint32_t *wrapped)
{
    (void)counters;
    *wrapped = 0;
    return pmk_systick_take_doubt(pmk_systick_state_of(unit));
}

static void restore(pmk_slot *slot)
{
    pmk_systick_detach(pmk_systick_state_of(slot->unit));
}

static void release(pmk_unit *unit)
{
    if (!unit->context->suspended)
        pmk_systick_state_of(unit)->is_announced = false;
}

const pmk_driver pmk_systick_driver = {probe,  plan,    acquire, program,          read_counter,
                                       status, restore, release, PMK_OVERFLOW_NONE};

#endif
#endif
