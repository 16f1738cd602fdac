/* The routes of code that runs on the chip it measures. */
#ifndef PMK_ROUTES_NATIVE_H
#define PMK_ROUTES_NATIVE_H

#include "core/set.h"

/* The core's own registers. Exactly one architecture's file defines it. */
extern const pmk_route pmk_native_core_route;

/* For pmk_route.exercise. */
void pmk_native_exercise(pmk_unit *unit);

/* A route's snapshot is used only for a set whose live slots are all on its unit, and unchained.
 * For each entry of set->counters it gives what the driver's read() would, cut to a pmk_word, and
 * anything for PMK_DEAD_COUNTER. It returns the overflow flags that are up among set->flag_mask: 0
 * on a unit without flags, which the core watches itself. */

#endif
