/* Numbers as text. No locale applies to any of them. */
#ifndef PMK_RESULTS_FIGURES_H
#define PMK_RESULTS_FIGURES_H

#include "results/record.h"

/* Returned by value, so that `figure_whole(n).text` lasts to the end of the expression. */
typedef struct figure {
    char text[64];
} figure;

/* For people: thousands separated, and about four significant digits in a fraction. */
figure figure_whole(uint64_t value);
figure figure_real(double value);
figure figure_fixed(double value, int decimals);
figure figure_percent(double value);    /* two decimals, or more if those would be zeros */
figure figure_time(double nanoseconds); /* with its unit, from ns to s */

/* From then on, those leave thousands unseparated. */
void figures_stop_grouping(void);

/* One of a count's raw numbers, or its mean, with the scale applied. Whole numbers are exact. */
figure figure_scaled(const count *of, uint64_t raw);
figure figure_mean(const count *of);

/* For programs. The value must be finite. */
figure figure_plain(double value);

#endif
