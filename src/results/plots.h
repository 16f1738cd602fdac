/* Plots, as SVG within HTML. */
#ifndef PMK_RESULTS_PLOTS_H
#define PMK_RESULTS_PLOTS_H

#include "results/html.h"
#include "results/record.h"

/* Writes a <figure> for each histogram of one name, with its builds on one scale. *drawn counts
 * them, also those that are left out for being too many. */
enum {
    MOST_HISTOGRAMS = 256
};
void plot_histograms(const record *const *builds, size_t length, size_t *drawn, buffer *to);

/* "fir", or "fir, build 1a2b". The caller frees it. */
char *plot_name(const record *of, bool with_build);

/* Opens a figure and its SVG, which plot_end() closes. */
enum {
    PLOT_WIDTH = 520
};
void plot_begin(buffer *to, const char *kind, const char *caption, int height);
void plot_label(buffer *to, int x, int y, const char *anchor, const char *text);
void plot_end(buffer *to);

/* Draws and labels the grid of a plot whose values reach `highest`. Returns the top of its scale.
 */
enum {
    PLOT_LEFT = 64,
    PLOT_RIGHT = PLOT_WIDTH - 12,
    PLOT_TOP = 20,
    PLOT_BOTTOM = 160,
    PLOT_HEIGHT = 184
};
double plot_grid(buffer *to, double lowest, double highest);

#endif
