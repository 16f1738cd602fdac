/* Following SysTick in firmware, for the driver and for the lean build. The state lies in the
 * unit's, or in the lean set. Call these with interrupts masked. */
#ifndef PMK_DRIVERS_SYSTICK_TIMER_H
#define PMK_DRIVERS_SYSTICK_TIMER_H

#include "core/set.h"
#include "port/systick_state.h"

#define SYSTICK_BASE 0xE000E010U
#define SYSTICK_SPAN 0x10U

#if !PMK_LEAN
static inline pmk_systick_state *pmk_systick_state_of(pmk_unit *unit)
{
    return (pmk_systick_state *)(void *)unit->state;
}
#endif

bool pmk_systick_is_moving(void);

/* Starts SysTick unless other code has. Returns 0, or NO_COUNTER if the core has none. */
int pmk_systick_attach(pmk_systick_state *self);

/* Puts SysTick back as found, if it is still the library that runs it. */
void pmk_systick_detach(pmk_systick_state *self);

#endif
