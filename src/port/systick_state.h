/* What drivers/systick_timer.c knows of SysTick. It is here since a lean set holds it. */
#ifndef PMK_PORT_SYSTICK_STATE_H
#define PMK_PORT_SYSTICK_STATE_H

#include "port/port.h"

typedef struct pmk_systick_state {
    uint8_t mode;
    uint8_t is_shared; /* 0 while the library runs it, otherwise 1 */
    uint8_t is_owed;   /* 1 if a reload is counted, and its handler has yet to call */
    int8_t doubt;      /* about the time since the last pmk_systick_take_doubt() */
    uint32_t count;
    uint32_t reload;
    uint32_t left; /* cycles to the end of the period, at the last reading: 1 to reload + 1 */
    unsigned found_reload : 24, found_control : 3; /* before the library started it */
    unsigned is_announced : 1;                     /* by pmk_systick() */
    unsigned was_ours : 1;                         /* before pmk_systick_starting() */
#if !PMK_LEAN
    /* The latest tick, and the interval that it ended, by the context's clock and by the count. */
    uint32_t tick_time, tick_count, interval_time, interval_count;
#endif
} pmk_systick_state;

/* Brings the count up to date and returns it. A doubt about it is left in the state. */
uint32_t pmk_systick_read(pmk_systick_state *self);

/* Returns 0, or why the count since the last call is in doubt. */
int pmk_systick_take_doubt(pmk_systick_state *self);

#endif
