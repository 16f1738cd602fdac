/* The one counter of an ESP32-C3 and its like: see bound.h. */
#ifndef PMK_PORT_BOUND_ESPRESSIF_H
#define PMK_PORT_BOUND_ESPRESSIF_H

#include "port/bound_single.h"

typedef struct pmk_bound {
    uint16_t event;
    /* What the lean build found, and puts back unless the counter was running. */
    uint16_t found_events;
    uint8_t found_mode;
} pmk_bound;

PMK_INLINE void pmk_bound_count(const pmk_bound *unit, uint32_t *now)
{
    (void)unit;
    PMK_CSRR(0x7E2, now[0]);
}

PMK_INLINE uint32_t pmk_bound_read(const pmk_bound *unit, uint32_t *now)
{
    pmk_bound_count(unit, now);
    return 0;
}

#endif
