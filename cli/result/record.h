/* A record in memory: what every command produces, reads or shows. A record owns its strings. */
#ifndef CLI_RESULT_RECORD_H
#define CLI_RESULT_RECORD_H

#include "cli.h"
#include "pmukit/pmukit.h"

/* One instance's, or one kind of core's, share of a count. */
typedef struct count_part {
    char *pmu;
    uint64_t value;
} count_part;

typedef struct count {
    char *event; /* as typed */
    char *id;    /* canonical; null where it is the same */
    char *pmu, *unit, *reason;
    pmk_count numbers;   /* its `reason` code is not used */
    bool has_extremes;   /* numbers.min and numbers.max are known */
    double squares;      /* the sum of squared deviations from the mean; NAN if unknown */
    double coverage;     /* for PMK_ESTIMATED: the share of the time that it was counted */
    double scale;        /* the factor to apply; 1 by default */
    uint64_t running_ns; /* how long it was on a counter, for perf's columns; 0 if unknown */
    count_part *parts;
    size_t part_count;
} count;

typedef struct metric {
    char *name, *reason;
    int status;
    double value;
} metric;

typedef struct record {
    char *scope, *name, *chip, *build;
    int64_t cpu;                            /* -1 for none */
    uint64_t time_ns, elapsed_ns, clock_hz; /* 0 for none */
    uint64_t halted_ns;                     /* how long the core was stopped in order to read it */
    bool emulated, cumulative;
    bool has_load;
    struct {
        double last, mean, min, max;
    } load;
    count *counts;
    size_t count_count;
    metric *metrics;
    size_t metric_count;
} record;

void record_start(record *made, const char *scope, const char *name);
void record_free(record *gone);

/* Appends a count with no samples yet. The pointer lasts until the next append. */
count *record_add_count(record *into, const char *event, size_t length);

/* Adds one sample with the given status. The worst status stays, with its reason. */
void count_add_sample(count *into, uint64_t value, int status, const char *reason);

/* Worsens the status, if `status` is worse. */
void count_degrade(count *into, int status, const char *reason);

void count_add_part(count *into, const char *pmu, uint64_t value);

/* Pools the samples of `from` into `into`. */
void count_merge(count *into, const count *from);

/* Pools counts position by position, as for repeated runs of one event list. An `into` with no
 * counts takes on those of `from`. */
void record_merge(record *into, const record *from);

double count_mean(const count *of);   /* per sample, with the scale applied */
double count_stddev(const count *of); /* the same; NAN if unknown or under two samples */

#endif
