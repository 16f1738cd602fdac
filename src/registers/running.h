/* The counters that a unit runs for somebody else, found from its registers by reading alone. */
#ifndef PMK_REGISTERS_RUNNING_H
#define PMK_REGISTERS_RUNNING_H

#include "registers/explain.h"

typedef struct running_counter {
    unsigned number;
    event_meaning event;
    unsigned shift;     /* one step is 2^shift events */
    bool chained;       /* the next counter takes its carries */
    bool is_shareable;  /* a cycle counter, which the driver can count on as well */
    char settings[200]; /* what the event's name leaves out, such as a filter; or empty */
} running_counter;

/* Each of these takes a copy of the map's unit, since probing changes it, and leaves a failure in
 * its `fault`. */

/* Bit n: counter n runs. Like `busy`, it may include pmukit's own event counters. */
uint32_t running_counters(const register_map *map, pmk_unit *unit);

/* Reads how one of the `running` counters is set up. Returns false if it counts no event of its
 * own, or none that the registers tell. */
bool running_counter_read(running_counter *made, const register_map *map, pmk_unit *unit,
                          unsigned number, uint32_t running);

#endif
