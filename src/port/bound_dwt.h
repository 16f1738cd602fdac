/* A Cortex-M's cycle counter, which has no overflow flag: see bound.h. */
#ifndef PMK_PORT_BOUND_DWT_H
#define PMK_PORT_BOUND_DWT_H

#include "port/bound_single.h"

#define PMK_BOUND_DWT
#define PMK_BOUND_IN_FULL
#define PMK_BOUND_WHOLE 1
#define PMK_BOUND_CYCCNT ((const volatile uint32_t *)0xE0001004U)

typedef struct pmk_bound {
    /* What the lean build found, and puts back: a byte each of DEMCR, LSR and CTRL. */
    uint8_t trace, lock, control;
    /* A constant would be loaded once for all of a begin's readings. Renode, which counts by whole
     * blocks of instructions, would then find a first pass longer than the others. */
    const volatile uint32_t *counter;
} pmk_bound;

PMK_INLINE void pmk_bound_count(const pmk_bound *unit, uint32_t *now)
{
    now[0] = *unit->counter;
}

PMK_INLINE uint32_t pmk_bound_read(const pmk_bound *unit, uint32_t *now)
{
    pmk_bound_count(unit, now);
    return 0;
}

#define pmk_bound_flags(unit) 0U
#define pmk_bound_place(unit, counter) ((counter) == 0 ? 0 : -1)
#define pmk_bound_watch(unit, counters) ((unit)->counter = PMK_BOUND_CYCCNT)

#endif
