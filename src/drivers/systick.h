/* SysTick as the cycle counter of a Cortex-M that has no other. */
#ifndef PMK_DRIVERS_SYSTICK_H
#define PMK_DRIVERS_SYSTICK_H

#include "drivers/systick_timer.h"

/* It has one counter and one event, both numbered 0. A type's identity is ARM_IDENTITY() of CPUID,
 * and serves only to name the core. */
extern const pmk_driver pmk_systick_driver;

/* The route's snapshot. */
pmk_word pmk_systick_snapshot(pmk_set *set, pmk_word *values);

#endif
