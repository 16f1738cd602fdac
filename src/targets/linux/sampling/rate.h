/* How often the kernel is to sample.
 *
 * A fixed period that is in step with the program would find it at the same few places each time.
 * So the kernel gets a random period near the one that was asked for, and a new one now and then.
 */
#ifndef PMK_TARGETS_LINUX_SAMPLING_RATE_H
#define PMK_TARGETS_LINUX_SAMPLING_RATE_H

#include <linux/perf_event.h>

#include "targets/linux/lib/counters.h"
#include "targets/sampler.h"

typedef struct sample_rate {
    bool is_frequency; /* or else `asked` is a period */
    bool is_clock;
    bool changes;        /* while the kernel samples */
    bool is_reported;    /* each sample has its period */
    uint64_t asked;      /* by the user, or by default */
    uint64_t highest;    /* of the rates that the kernel allows */
    uint64_t first;      /* what the descriptors are opened with */
    uint64_t keep_every; /* the kernel gives every event, of which one in this many is kept */
    uint64_t random;
    struct rate_stream *streams; /* one for each descriptor */
    size_t stream_count;
    uint64_t change_count; /* each drops the part of a period that had passed */
} sample_rate;

int rate_choose(sample_rate *made, const pmk_linux_event *event, const sample_request *request,
                pmk_problem *problem);
void rate_request(const sample_rate *of, struct perf_event_attr *attributes);

/* Call once the descriptors are open. */
void rate_follow(sample_rate *self, const pmk_linux_counter *counter);
void rate_free(sample_rate *gone);

/* How many events a sample stands for. `reported` is its own period, if it has one. */
uint64_t rate_weigh(sample_rate *self, uint64_t stream, uint64_t reported);

/* Whether to keep a sample, which then weighs `keep_every` times as much. */
bool rate_keeps(sample_rate *self);

/* Gives a new period to each descriptor that has taken enough samples with its last one. */
void rate_vary(sample_rate *self);

#endif
