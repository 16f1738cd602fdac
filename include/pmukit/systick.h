/* For a Cortex-M that counts cycles with SysTick while an RTOS or a HAL runs it: cortex-m0,
 * cortex-m0plus, cortex-m23 and cortex-m-systick. <pmukit/freertos.h> makes these calls itself.
 *
 * The library never writes to a SysTick that other code runs. Reading its control register clears
 * COUNTFLAG, so that happens only once after each start or change that these calls announce.
 *
 * On any other Cortex-M they do nothing, and other cores lack them. The conventions are
 * pmukit.h's. */
#ifndef PMUKIT_SYSTICK_H
#define PMUKIT_SYSTICK_H

#include "pmukit.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Call it once after opening the set and before adding regions or tasks, and from then on first
 * thing in SysTick's handler, exactly once in each run. If SysTick is running, counting starts at
 * the first call. In other handlers it does nothing. [interrupt] */
PMK_API int pmk_systick(pmk_set *set);

/* Call it just before starting SysTick from zero, as SysTick_Config() does, with no use of the set
 * in between. The cycles in between are left out. PMK_E_STATE in a handler. */
PMK_API int pmk_systick_starting(pmk_set *set);

/* Call it after stopping, reloading or zeroing SysTick in any other way, as tickless idle does.
 * The counts that were running become PMK_SUSPECT, and later ones are sound again. [interrupt] */
PMK_API int pmk_systick_changed(pmk_set *set);

#ifdef __cplusplus
}
#endif

#endif
