/* What diff shows, in each of its formats. */
#ifndef PMK_RESULTS_WRITE_COMPARISON_H
#define PMK_RESULTS_WRITE_COMPARISON_H

#include "results/gate.h"

/* The format is text, markdown, html, csv or json. */
void write_comparison(const comparison *shown, const gate *judge, const char *format, buffer *to);

#endif
