/* The source of functions' calls, in unmodified firmware: it counts each call between breakpoints
 * at its entry and its return, one call at a time. It finishes by itself, and its one reading, a
 * record for each function, is the last. */
#ifndef PMK_MEASURE_CALLS_H
#define PMK_MEASURE_CALLS_H

#include "events/list.h"
#include "measure/source.h"

/* For a target with run control. `functions` and `events` must outlive it. */
source *calls_source(const string_list *functions, uint64_t calls, const event_list *events);

#endif
