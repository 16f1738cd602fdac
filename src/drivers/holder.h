/* Finding the event on a counter, for drivers that check registers against it. */
#ifndef PMK_DRIVERS_HOLDER_H
#define PMK_DRIVERS_HOLDER_H

#include "core/set.h"

/* The slot that has programmed the counter, as either half, or null. */
static inline pmk_slot *pmk_holder(const pmk_unit *unit, unsigned counter)
{
    for (pmk_set *set = unit->context->sets; set != NULL; set = set->next) {
        PMK_EACH_SLOT (slot, set) {
            if (slot->unit == unit && slot->programmed &&
                (pmk_slot_counters(slot) & PMK_BIT(counter)) != 0)
                return slot;
        }
    }
    return NULL;
}

#endif
