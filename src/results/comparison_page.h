/* A comparison as one HTML file: the verdict, then old and new as bars, the largest change first.
 */
#ifndef PMK_RESULTS_COMPARISON_PAGE_H
#define PMK_RESULTS_COMPARISON_PAGE_H

#include "results/gate.h"

void write_comparison_page(const comparison *shown, const gate *judge, buffer *to);

#endif
