/* Making a counter overflow, and so interrupt, after a chosen number of events. */
#ifndef PMK_DRIVERS_OVERFLOW_H
#define PMK_DRIVERS_OVERFLOW_H

#include "core/unit.h"

/* Whether the slot's counter can, within that many events. */
bool pmk_can_overflow(const pmk_slot *slot, uint32_t events);

/* Whether reading it can take the interrupt of the unit's other counters away. */
bool pmk_takes_all_flags(const pmk_slot *slot);

/* Loads such a counter, whose flag has been taken, and returns what its driver would now read. Call
 * with interrupts masked. */
uint64_t pmk_overflow_after(const pmk_slot *slot, uint32_t events);

#endif
