/* The lean build on an ESP32-C3 and its like. A counter that is running is never changed. */
#include "core/lean.h"
#include "drivers/espressif.h"

#if PMK_LEAN && PMK_USES_ESPRESSIF

#define MPCER PMK_REG_NUMBER(ESPRESSIF_MPCER)
#define MPCMR PMK_REG_NUMBER(ESPRESSIF_MPCMR)
#define MPCCR PMK_REG_NUMBER(ESPRESSIF_MPCCR)

/* Returns the event's bit in mpcer, or 0. */
static uint32_t bit_of(const pmk_lean_event *event)
{
    uint32_t code = event->code;
    if (event->is_portable)
        return code == PMK_PORTABLE_CYCLES         ? ESPRESSIF_CYCLE
               : code == PMK_PORTABLE_INSTRUCTIONS ? ESPRESSIF_INST
                                                   : 0;
    return (code & (code - 1)) == 0 ? code & ESPRESSIF_EVENTS : 0;
}

static bool was_running(const pmk_bound *unit)
{
    return unit->found_events != 0 && (unit->found_mode & ESPRESSIF_COUNT_EN) != 0;
}

int pmk_bound_start(pmk_set *set)
{
    pmk_bound *unit = &set->bound;
    uint32_t wanted = 0;
    uint32_t events;
    uint32_t mode;
    for (size_t index = 0; index < set->count; index++) {
        uint32_t bit = bit_of(&set->events[index]);
        if (bit == 0)
            set->events[index].dead = PMK_WHY(NO_EVENT);
        else if (wanted != 0)
            return PMK_E_BUSY;
        wanted |= bit;
    }
    uintptr_t lock = pmk_lock();
    PMK_CSRR(MPCER, events);
    PMK_CSRR(MPCMR, mode);
    unit->event = (uint16_t)wanted;
    unit->found_events = (uint16_t)(events & ESPRESSIF_EVENTS);
    unit->found_mode = (uint8_t)mode;
    if (!was_running(unit)) {
        PMK_CSRW(MPCER, wanted);
        PMK_CSRW(MPCMR, ESPRESSIF_COUNT_EN);
    }
    pmk_unlock(lock);
    set->ticking = wanted == ESPRESSIF_CYCLE || wanted == ESPRESSIF_INST;
    return wanted != 0 && was_running(unit) && unit->found_events != wanted ? PMK_E_BUSY : 0;
}

bool pmk_bound_is_counting(const pmk_set *set)
{
    uint32_t events;
    uint32_t mode;
    uint32_t count;
    PMK_CSRR(MPCER, events);
    PMK_CSRR(MPCMR, mode);
    PMK_CSRR(MPCCR, count);
    return (events & ESPRESSIF_EVENTS) == set->bound.event && (mode & ESPRESSIF_COUNT_EN) != 0 &&
           ((mode & ESPRESSIF_COUNT_SAT) == 0 || count != UINT32_MAX);
}

void pmk_bound_stop(pmk_set *set)
{
    const pmk_bound *unit = &set->bound;
    uintptr_t lock = pmk_lock();
    if (!was_running(unit) && pmk_bound_is_counting(set)) {
        PMK_CSRW(MPCER, (uint32_t)unit->found_events);
        PMK_CSRW(MPCMR, (uint32_t)unit->found_mode);
    }
    pmk_unlock(lock);
}

#endif
