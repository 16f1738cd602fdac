/* Time plots of intervals and load, in memory that does not grow with their length. */
#ifndef PMK_RESULTS_TIMELINES_H
#define PMK_RESULTS_TIMELINES_H

#include "results/record.h"
#include "util/buffer.h"
#include "util/names_index.h"

/* Each value of each series over time, thinned to a fixed size. Zeroed, it is empty. */
typedef struct timelines {
    struct timeline *lines;
    names_index index;
    buffer key;
    bool left_some_out;
} timelines;

void timelines_add(timelines *to, const record *point);
void timelines_free(timelines *gone);

/* Writes a <figure> for each value of the record's series, on one scale with its other builds. */
void plot_timelines(const timelines *all, const record *of, bool with_build, buffer *to);

#endif
