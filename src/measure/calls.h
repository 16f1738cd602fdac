/* The source of a function's calls, in unmodified firmware: it counts each call between breakpoints
 * at its entry and its return. It finishes by itself, and its one reading is the last. */
#ifndef PMK_MEASURE_CALLS_H
#define PMK_MEASURE_CALLS_H

#include "events/list.h"
#include "measure/source.h"

/* For a target with run control. `function` and `events` must outlive it. */
source *calls_source(const char *function, uint64_t calls, const event_list *events);

#endif
