/* The routes of code that runs on the chip it measures. */
#ifndef PMK_ROUTES_NATIVE_H
#define PMK_ROUTES_NATIVE_H

#include "core/set.h"

/* The core's own registers. Exactly one architecture's file defines it. */
extern const pmk_route pmk_native_core_route;

/* For pmk_route.exercise. */
void pmk_native_exercise(pmk_unit *unit);

#endif
