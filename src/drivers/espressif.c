/* ESP-IDF times its delays by this counter, so one that is running is never changed: its event is
 * shared, and any other is busy. It has no overflow flag. */
#include "drivers/espressif.h"

#include "core/context.h"

/* pmk_unit.state */
enum {
    FOUND_EVENTS, /* by probe(), while it runs; otherwise 0 */
    LIVE_EVENT
};

/* pmk_slot.saved */
enum {
    STARTED_BY_US,
    SAVED_MPCER,
    SAVED_MPCMR,
    SAVED_MPCCR
};

static uint32_t running_events(pmk_unit *unit)
{
    uint32_t events = (uint32_t)pmk_get(unit, ESPRESSIF_MPCER) & ESPRESSIF_EVENTS;
    return pmk_get(unit, ESPRESSIF_MPCMR) & ESPRESSIF_COUNT_EN ? events : 0;
}

static int probe(pmk_unit *unit)
{
    unit->counters = PMK_BIT(0);
    unit->state[FOUND_EVENTS] = running_events(unit);
    return 0;
}

static int plan(pmk_slot *slot)
{
    uint32_t code = slot->request.code;
    uint32_t found = slot->unit->state[FOUND_EVENTS];
    /* Several events at once are not known to add up. */
    if (code == 0 || code > ESPRESSIF_EVENTS || (code & (code - 1)) != 0)
        return PMK_WHY(RANGE);
    if (slot->request.modes != 0)
        return PMK_WHY(NO_FILTER);
    slot->allowed = PMK_BIT(0);
    slot->width = 32;
    slot->must_move = code == ESPRESSIF_CYCLE || code == ESPRESSIF_INST;
    slot->unproven = slot->unit->context->config.emulated != 0;
    return found != 0 && found != code ? PMK_E_BUSY : 0;
}

static int acquire(pmk_unit *unit)
{
    (void)unit;
    return 0;
}

static int program(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    uint32_t code = unit->state[LIVE_EVENT] = slot->request.code;
    slot->saved[STARTED_BY_US] = false;
    if (running_events(unit) != 0)
        return 0; /* status() finds out if it is no longer this event */
    slot->saved[SAVED_MPCER] = pmk_get(unit, ESPRESSIF_MPCER);
    slot->saved[SAVED_MPCMR] = pmk_get(unit, ESPRESSIF_MPCMR);
    slot->saved[SAVED_MPCCR] = pmk_get(unit, ESPRESSIF_MPCCR);
    slot->saved[STARTED_BY_US] = unit->fault == 0;
    pmk_put(unit, ESPRESSIF_MPCER, code);
    pmk_put(unit, ESPRESSIF_MPCMR, ESPRESSIF_COUNT_EN);
    return running_events(unit) == code ? 0 : PMK_WHY(LOCKED);
}

static uint64_t read_counter(pmk_slot *slot)
{
    return (uint32_t)pmk_get(slot->unit, ESPRESSIF_MPCCR);
}

static int status(pmk_unit *unit, uint32_t counters, uint32_t *wrapped)
{
    (void)counters;
    *wrapped = 0;
    if (running_events(unit) != unit->state[LIVE_EVENT])
        return PMK_WHY(STATE_LOST);
    bool saturates = (pmk_get(unit, ESPRESSIF_MPCMR) & ESPRESSIF_COUNT_SAT) != 0;
    return saturates && pmk_get(unit, ESPRESSIF_MPCCR) == UINT32_MAX ? PMK_WHY(SATURATED) : 0;
}

static void restore(pmk_slot *slot)
{
    pmk_unit *unit = slot->unit;
    uint32_t events = running_events(unit);
    /* Whoever has chosen another event owns the counter now. */
    if (!slot->saved[STARTED_BY_US] || (events != 0 && events != slot->request.code))
        return;
    pmk_put(unit, ESPRESSIF_MPCER, slot->saved[SAVED_MPCER]);
    pmk_put(unit, ESPRESSIF_MPCMR, slot->saved[SAVED_MPCMR]);
    pmk_put(unit, ESPRESSIF_MPCCR, slot->saved[SAVED_MPCCR]);
}

static void release(pmk_unit *unit)
{
    (void)unit;
}

const pmk_driver pmk_espressif_driver = {probe,  plan,    acquire, program,          read_counter,
                                         status, restore, release, PMK_OVERFLOW_NONE};
