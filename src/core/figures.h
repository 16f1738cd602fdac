/* Figures of one instant, for a report that takes long to write. */
#ifndef PMK_CORE_FIGURES_H
#define PMK_CORE_FIGURES_H

#include "core/account.h"

/* Keeps the figures of all tasks and interrupts as they stand, after a fold. They and
 * PMK_CAPTURED() are the reader's for as long as set->reader names it: until a reset, or until
 * another reader interrupts this one. */
void pmk_freeze(pmk_set *set, const void *reader);

/* What the frozen tasks and interrupts add up to. */
uint64_t pmk_frozen_total(const pmk_set *set, size_t event);

/* Fills PMK_CAPTURED() with all events of an account, or of the totals if that is null. */
void pmk_capture(pmk_set *set, pmk_region *account);

#endif
