#include "results/verdict.h"

#include <math.h>

/* Student's t for 95% on both sides. Rounding the degrees of freedom down errs on the wide side. */
static double t_value(double freedom)
{
    static const double few[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262};
    double whole = floor(freedom + 1e-9);
    if (whole <= 9)
        return few[whole < 1 ? 0 : (size_t)whole - 1];
    /* The Cornish-Fisher series in 1 / freedom. */
    return Z_95 + (2.37227 + (2.8225 + 2.5558 / whole) / whole) / whole;
}

/* Welch's interval. A lone sample is taken to vary as the other side's samples do. */
double margin_of_means(const side *older, const side *newer)
{
    if (older->samples == 1 && newer->samples > 1)
        return margin_of_means(newer, older);
    if (older->samples < 2 || isnan(older->error))
        return NAN;
    double samples = (double)older->samples;
    if (newer->samples == 1)
        return t_value(samples - 1) * older->error * sqrt(samples + 1);
    double error = hypot(older->error, newer->error);
    if (isnan(error) || error == 0)
        return error;
    return error * t_value(1 / (pow(older->error / error, 4) / (samples - 1) +
                                pow(newer->error / error, 4) / (double)(newer->samples - 1)));
}

double side_lowest(const side *of)
{
    if (!of->has_value || of->counted == NULL || !of->counted->has_extremes)
        return NAN;
    return (double)of->counted->numbers.min * of->counted->scale;
}

/* How far the usual run lies above the lowest. That is the mean with each run weighted by its
 * distance below the highest, which slow outliers hardly move, and which the mean, the variance
 * and the highest give. Two runs have only their distance to offer. */
static double usual_gap(const side *of)
{
    double samples = (double)of->samples;
    double highest = (double)of->counted->numbers.max * of->counted->scale;
    double variance = of->error * of->error * (samples - 1);
    if (of->samples == 2 || highest <= of->mean)
        return highest - side_lowest(of);
    return fmax(0, of->mean - variance / (highest - of->mean) - side_lowest(of));
}

/* How far noise can move the lowest run. Against the gap, its spread falls with the logarithm of
 * the number of runs. The factor is chosen by simulation; one count more allows for rounding. */
static double margin_of_lowest(const change *of, double runs)
{
    double gaps = usual_gap(&of->older) + usual_gap(&of->newer);
    return t_value(runs > 2 ? runs - 2 : 2) * gaps / log(runs) + of->newer.counted->scale;
}

static double fewest_runs(const change *of)
{
    return fmax(1, fmin((double)of->older.samples, (double)of->newer.samples));
}

/* NAN unless both sides have several runs. */
static double rise_of_lowest(const change *of)
{
    if (of->older.samples < 2 || of->newer.samples < 2 || isnan(of->older.error + of->newer.error))
        return NAN;
    return side_lowest(&of->newer) - side_lowest(&of->older);
}

bool is_within_noise(const change *of)
{
    return of->is_noisy && of->verdict <= VERDICT_PASS && fabs(of->rise) <= of->margin;
}

bool is_allowed(double rise, double allowed)
{
    return rise <= allowed * (1 + 1e-12);
}

enum verdict verdict_on_rise(const change *of, double fraction, double amount, bool *by_lowest)
{
    double allowed = fabs(of->older.mean) * fraction + amount;
    bool mean_rose = !is_allowed(of->rise, allowed);
    *by_lowest = false;
    if (!of->is_noisy || (mean_rose && of->rise > of->margin))
        return mean_rose ? VERDICT_FAIL : VERDICT_PASS;
    if (is_allowed(of->rise + of->margin, allowed))
        return VERDICT_PASS;
    double rise = rise_of_lowest(of);
    bool lowest_rose =
        !isnan(rise) && !is_allowed(rise, side_lowest(&of->older) * fraction + amount);
    bool confirmed = lowest_rose && rise > margin_of_lowest(of, fewest_runs(of));
    *by_lowest = confirmed || (lowest_rose && !mean_rose);
    return confirmed                  ? VERDICT_FAIL
           : mean_rose || lowest_rose ? VERDICT_INCONCLUSIVE
                                      : VERDICT_PASS;
}

/* A margin of this share of a real rise shows it four times in five. */
#define ENOUGH 0.7

/* Of one run. A lone run is taken to vary as the other side's do. */
static double spread_of(const side *of, const side *other)
{
    const side *varied = of->samples > 1 ? of : other;
    return varied->error * sqrt((double)varied->samples);
}

static double margin_after(const change *of, double runs)
{
    side older = {.samples = (uint64_t)runs,
                  .error = spread_of(&of->older, &of->newer) / sqrt(runs)};
    side newer = {.samples = (uint64_t)runs,
                  .error = spread_of(&of->newer, &of->older) / sqrt(runs)};
    return margin_of_means(&older, &newer);
}

uint64_t runs_to_settle(const change *of)
{
    double lowest = rise_of_lowest(of);
    double rise = fmax(of->rise, lowest);
    double runs = fmax(3, fewest_runs(of) + 1); /* two runs tell too little of their noise */
    while (runs < 1e9 && margin_after(of, runs) >= ENOUGH * rise &&
           !(lowest > 0 && margin_of_lowest(of, runs) < ENOUGH * lowest))
        runs += ceil(runs / 10);
    double step = runs > 20 ? pow(10, floor(log10(runs))) / 2 : 1;
    return (uint64_t)(ceil(runs / step) * step);
}

uint64_t runs_to_sample(const side *newer, double excess, double margin)
{
    return (uint64_t)fmin(1e9, ceil((double)newer->samples * pow(margin / (ENOUGH * excess), 2)));
}
