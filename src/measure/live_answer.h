/* Formatting the numbers that firmware has published: see core/live_area.h. */
#ifndef PMK_MEASURE_LIVE_ANSWER_H
#define PMK_MEASURE_LIVE_ANSWER_H

#include "hosted/problem.h"
#include "util/buffer.h"

/* Appends the records that pmk_report_records() would have written. Returns 0 or -1. */
int live_answer_format(const char *answer, size_t length, buffer *records, pmk_problem *problem);

#endif
