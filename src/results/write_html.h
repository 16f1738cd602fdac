/* A report as one HTML file that loads nothing. Only sorting needs its script. */
#ifndef PMK_RESULTS_WRITE_HTML_H
#define PMK_RESULTS_WRITE_HTML_H

#include "results/pool.h"
#include "results/timelines.h"

void write_html_report(const pool *all, const timelines *series, buffer *to);

/* The same within another page, which needs this style. */
void write_html_sections(const pool *all, const timelines *series, buffer *to);
extern const char report_style[]; /* pages/report.css */

#endif
