/* SysTick, as the count that drivers/systick_timer.c keeps: see bound.h. */
#ifndef PMK_PORT_BOUND_SYSTICK_H
#define PMK_PORT_BOUND_SYSTICK_H

#include "port/bound_single.h"
#include "port/systick_state.h"

typedef pmk_systick_state pmk_bound;

PMK_INLINE void pmk_bound_count(pmk_bound *unit, uint32_t *now)
{
    now[0] = pmk_systick_read(unit);
}

PMK_INLINE uint32_t pmk_bound_read(pmk_bound *unit, uint32_t *now)
{
    pmk_bound_count(unit, now);
    return (uint8_t)unit->doubt;
}

#define pmk_bound_take_doubt pmk_systick_take_doubt

#endif
