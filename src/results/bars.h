/* A bar for each name in a section, or for each build of it, with all of an event's on one scale.
 */
#ifndef PMK_RESULTS_BARS_H
#define PMK_RESULTS_BARS_H

#include "results/sections.h"

/* Writes a <figure> for each event. */
void plot_bars(const section *shown, buffer *to);

#endif
