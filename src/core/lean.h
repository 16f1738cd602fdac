/* What the lean build needs of the chip's own unit, besides port/bound.h. */
#ifndef PMK_CORE_LEAN_H
#define PMK_CORE_LEAN_H

#include "core/set.h"

/* Gives each of set->events its lane or the reason why it is dead, marks in set->ticking the lanes
 * that must move, and starts the counters. Returns 0, or a refusal with nothing changed. */
int pmk_bound_start(pmk_set *set);

/* Whether the counters are still as that left them. Call with interrupts masked. */
bool pmk_bound_is_counting(const pmk_set *set);

/* Puts back the settings that were found. */
void pmk_bound_stop(pmk_set *set);

#endif
