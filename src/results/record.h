/* A record in memory: what every command produces, reads or shows. A record owns its strings. */
#ifndef PMK_RESULTS_RECORD_H
#define PMK_RESULTS_RECORD_H

#include "core/text.h"
#include "pmukit/pmukit.h"
#include "results/exit_status.h"
#include "results/reason.h"
#include "util/buffer.h"

/* Above that of any 64-bit counts, and short enough to be the same after printing. */
#define HIGHEST_STDDEV 1.5e19

/* One instance's, or one kind of core's, share of a count. */
typedef struct count_part {
    char *pmu;
    uint64_t value;
} count_part;

typedef struct histogram_bucket {
    uint64_t highest, passes;
} histogram_bucket;

enum {
    PERCENTILE_COUNT = 3,
    LONGEST_LIST = 4096 /* of counts, metrics, parts or buckets in a record that is read */
};

/* The percentiles that records carry, from p50 up. */
extern const struct percentile {
    const char *key;
    unsigned percent;
} percentiles[PERCENTILE_COUNT];

/* What firmware adds to the counts of a watched region. */
typedef struct count_watch {
    bool has_worst, has_percentiles;
    uint64_t worst;            /* this event's value in the worst pass */
    uint64_t budget, overruns; /* a budget of 0 is none */
    uint64_t percentiles[PERCENTILE_COUNT];
    histogram_bucket *buckets; /* ascending */
    size_t bucket_count;
} count_watch;

typedef struct count {
    char *event; /* as typed */
    char *id;    /* canonical; null where it is the same */
    char *pmu, *unit;
    pmk_count numbers;
    /* The detail of numbers.reason: use count_reason() and count_set_reason(). */
    const pmk_kind *reason_kind;
    const char *reason_text;
    bool has_extremes;   /* numbers.min and numbers.max are known */
    double squares;      /* the sum of squared deviations from the mean; NAN if unknown */
    double coverage;     /* for PMK_ESTIMATED: the share of the time that it was counted */
    double scale;        /* the factor to apply; 1 by default */
    uint64_t running_ns; /* how long it was on a counter, for perf's columns; 0 if unknown */
    uint64_t elapsed_ns; /* what its samples cover, if not the record's time; else 0 */
    uint64_t whole;      /* for a region, task or interrupt: its set's total; 0 if unknown */
    uint64_t peak;       /* where a series was summed: its highest interval; else 0 */
    uint32_t sequence;   /* that of the record that it came in */
    int whole_status;
    count_part *parts;
    size_t part_count;
    count_watch watch;
} count;

/* A constant in a formula that the user can override. */
typedef struct metric_parameter {
    char *name;
    double value;
} metric_parameter;

typedef struct metric {
    char *name;
    int status;
    status_reason reason; /* owns its text */
    double value;
    char *formula; /* null if unknown */
    metric_parameter *parameters;
    size_t parameter_count;
} metric;

/* The part of a Linux scope that a record is about. Files hold it only in the name or the cpu. */
typedef struct record_place {
    char *label;   /* as perf writes it: CPU0, S0-D0-C1, S0, N0 or gzip-1234; or null */
    unsigned cpus; /* how many it has */
    char *cgroup;  /* or null */
} record_place;

/* A piece of firmware's ring, in a record of the scope "ring". src/ring reads it. */
typedef struct record_ring_part {
    uint64_t copy, number;
    uint64_t place; /* the position of entries, or else an address */
    uint64_t head;
    bool is_entries;
    char *hex;
} record_ring_part;

typedef struct record {
    char *scope, *name, *chip, *build;
    int64_t cpu;                            /* -1 for none */
    uint64_t time_ns, elapsed_ns, clock_hz; /* 0 for none */
    uint64_t halted_ns;                     /* how long the core was stopped in order to read it */
    uint64_t runs;     /* how many elapsed_ns covers; 0 means as many as the counts have samples */
    uint64_t thread;   /* which of the threads that share its name wrote it; 0 for none */
    uint64_t restarts; /* how often its counts began again, and were added up */
    uint32_t sequence; /* which report since the counts began it is of, from 1; 0 if unknown */
    uint64_t records;  /* of a total: how many its report has, itself included; 0 if unknown */
    exit_status exit;
    bool emulated, cumulative;
    bool clock_hz_assumed; /* the core was at times slower, so times from cycles may be too short */
    bool has_load;
    bool has_usage;   /* a command's user and system time are known; files do not hold them */
    const char *file; /* where it was read, or null; not owned */
    uint64_t line;
    record_ring_part *ring_part; /* or null */
    char *profile, *trace;       /* the JSON text of those keys, for their own readers; or null */
    record_place place;
    uint64_t user_ns, system_ns;
    struct {
        double last, mean, min, max;
    } load;
    count *counts;
    size_t count_count;
    metric *metrics;
    size_t metric_count;
} record;

typedef struct record_list {
    record *items;
    size_t count;
} record_list;

/* Moves a record to the end of the list, and leaves it empty. */
void record_list_take(record_list *into, record *moved);
void record_list_free(record_list *list);

/* Gets each record in turn, and returns 0 or -1. The caller frees the record afterwards; to keep
 * it, copy the structure and zero the original. */
typedef int (*record_handler)(void *user, record *found, pmk_problem *problem);

void record_start(record *made, const char *scope, const char *name);
record record_copy_heading(const record *of); /* all but its counts and metrics */
void record_free(record *gone);

/* Appends a count with no samples yet. The pointer lasts until the next append. */
count *record_add_count(record *into, const char *event, size_t length);

/* Appends a metric with no value yet, under the same rule. */
metric *record_add_metric(record *into, const char *name);
metric *record_find_metric(const record *in, pmk_text name);
void metric_add_parameter(metric *into, const char *name, double value);
void metric_free(metric *gone);

status_reason count_reason(const count *of);
void count_set_reason(count *of, status_reason reason); /* copies its text */

/* Adds one sample with the given status. The worst status stays, with its reason. */
void count_add_sample(count *into, uint64_t value, int status, status_reason reason);

/* Worsens the status, if `status` is worse. */
void count_degrade(count *into, int status, status_reason reason);

void count_add_part(count *into, const char *pmu, uint64_t value);
void count_drop_parts(count *of);

/* Pools the samples of `from` into `into`. */
void count_merge(count *into, const count *from);

/* Pools counts position by position, as for repeated runs of one event list. An `into` with no
 * counts takes on those of `from`. */
void record_merge(record *into, const record *from);

/* Replaces `key` by the scope, name and cpu; `with_origin` adds the chip, build and thread. */
const char *record_key(const record *of, bool with_origin, buffer *key);

/* Whether it is one point of a series in time: an interval, or load. */
bool record_is_series(const record *of);

/* Whether its samples are passes through code, rather than stretches of time. */
bool record_is_code(const record *of);

bool record_is_task_or_interrupt(const record *of);

/* Whether it is a piece of firmware's ring, which has no results by itself. */
bool record_is_of_ring(const record *of);

uint64_t record_runs(const record *of);

bool count_has_value(const count *of);
const char *count_id(const count *of); /* its id, or else its event */
bool count_is_cycles(const count *of); /* the core's, in any mode */

uint64_t count_worst(const count *of); /* the highest sample or interval, with no scale applied */

double count_mean(const count *of);   /* per sample, with the scale applied */
double count_stddev(const count *of); /* the same; NAN if unknown or under two samples */

#endif
