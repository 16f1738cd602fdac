/* The source of counts: each reading is one record, of what happened since the one before. */
#ifndef PMK_MEASURE_COUNTERS_H
#define PMK_MEASURE_COUNTERS_H

#include "measure/source.h"
#include "targets/meter.h"

/* The request's events are copied. */
source *counters_source(const meter_request *request);

/* Whether every event is unavailable, so that there is no point in waiting. */
bool counters_count_nothing(const source *counters);

/* Turns counting on or off, if the request was for a switchable meter. */
void counters_enable(source *base, bool on);

#endif
