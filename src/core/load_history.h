/* The loads of the latest windows. */
#ifndef PMK_CORE_LOAD_HISTORY_H
#define PMK_CORE_LOAD_HISTORY_H

#include "pmukit/load.h"
#include "port/port.h"

typedef struct pmk_load_history {
    uint16_t *loads;
    unsigned capacity, filled, next;
} pmk_load_history;

/* busy / total in hundredths of a percent, to the nearest. */
unsigned pmk_load_share(uint64_t busy, uint64_t total);

void pmk_load_history_add(pmk_load_history *history, unsigned load);

/* Age 0 is the latest window; `age` must be below history->filled. */
unsigned pmk_load_history_at(const pmk_load_history *history, unsigned age);

/* Sets last, mean, min, max and windows. The history must not be empty. */
void pmk_load_history_sum_up(const pmk_load_history *history, pmk_load_stats *stats);

#endif
