/* A change, and whether a rise between noisy runs is real.
 * docs/gate.md gives the method and its rates. */
#ifndef PMK_RESULTS_VERDICT_H
#define PMK_RESULTS_VERDICT_H

#include "results/record.h"

/* A normal variable lies within this many standard deviations of its mean 95 times in 100. */
#define Z_95 1.959964

/* An event or metric in one of the two files. */
typedef struct side {
    bool present, has_value;
    int status;
    status_reason reason;
    const count *counted; /* null for a metric */
    double mean;
    double error; /* the standard error of the mean; NAN if unknown */
    uint64_t samples;
    double sampling_margin; /* of the mean, if it is estimated from a profile's samples; or 0 */
    const char *hidden_by;  /* the file and line of damage that could hide some of it, or null */
    bool is_biased;         /* it is from a profile of which no count can be trusted */
} side;

/* From best to worst. */
enum verdict {
    VERDICT_NONE, /* no limit applies */
    VERDICT_PASS,
    VERDICT_INCONCLUSIVE,
    VERDICT_FAIL
};

typedef struct change {
    const record *of; /* the newer one, if both files have it */
    const char *name, *id;
    bool is_metric;
    side older, newer;
    /* Where both sides have a value: */
    double rise;
    double margin; /* half the width of the rise's 95% confidence interval; NAN if unknown */
    bool is_noisy; /* the margin is chance; otherwise the rise is held to the plain limit */
    enum verdict verdict;
    bool by_lowest;       /* the verdict rests on the lowest runs, and not on the means */
    char *finding;        /* a sentence, if it failed or was inconclusive */
    uint64_t runs_needed; /* a side, if it was inconclusive */
} change;

/* Half the width of the 95% confidence interval of a rise in the mean; NAN if it is not known. */
double margin_of_means(const side *older, const side *newer);

/* Whether chance could explain the change, and no verdict says more. */
bool is_within_noise(const change *of);

/* Whether a rise is within the limit, however the doubles were rounded. */
bool is_allowed(double rise, double allowed);

/* Of a change with a value on both sides. A rise may be `fraction` of the old value plus `amount`.
 * *by_lowest says whether it was the lowest runs, and not the means, that rose beyond that. */
enum verdict verdict_on_rise(const change *of, double fraction, double amount, bool *by_lowest);

/* About how many samples a side would show an inconclusive rise to be real, if it is. */
uint64_t runs_to_settle(const change *of);

/* The same for an excess that lies within the margin of a profile's samples. */
uint64_t runs_to_sample(const side *newer, double excess, double margin);

/* The lowest sample, with the scale applied; NAN if it is not known. */
double side_lowest(const side *of);

#endif
