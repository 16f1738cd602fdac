/* Figures of one instant, for a report that takes long to write. */
#ifndef PMK_CORE_FIGURES_H
#define PMK_CORE_FIGURES_H

#include "core/account.h"

/* Keeps the figures of all tasks and interrupts as they stand, after a fold. A reader is known by
 * the count that it fills. The figures are its own for as long as set->reader names it: until a
 * reset, or until another reader interrupts this one. */
void pmk_freeze(pmk_set *set, const pmk_count *reader);

/* What the frozen tasks and interrupts add up to. */
uint64_t pmk_frozen_total(const pmk_set *set, size_t event);

/* The steps of pmk_frozen_count(), which is in line to spare the stack a frame. */
void pmk_capture(pmk_set *set, pmk_region *account, const pmk_count *reader);
void pmk_copy_captured(const pmk_set *set, size_t event, pmk_count *count);

/* One event of an account, or of the totals if that is null. An account's events are of the instant
 * at which its first is asked for. A reader that has lost its figures takes new ones. */
PMK_INLINE void pmk_frozen_count(pmk_set *set, pmk_region *account, size_t event, pmk_count *count)
{
    do {
        bool is_lost = set->reader != count;
        if (is_lost)
            pmk_freeze(set, count);
        if (is_lost || event == 0)
            pmk_capture(set, account, count);
        pmk_copy_captured(set, event, count);
        /* Hooks went on while the accounts were frozen one by one, so the total is their sum. */
        if (account == NULL && !set->paused)
            count->value = pmk_frozen_total(set, event);
        PMK_BARRIER();
    } while (set->reader != count);
}

#endif
