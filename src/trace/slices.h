/* A trace's timeline: slices, each between two entries with no gap between them. */
#ifndef PMK_TRACE_SLICES_H
#define PMK_TRACE_SLICES_H

#include "trace/trace.h"

/* A pass of a region, or a stretch in which one task or interrupt ran. */
typedef struct slice {
    uint32_t first, last; /* entries */
    uint32_t doubts;      /* a bit for each event whose count is suspect */
    uint16_t account;
    uint16_t lane;  /* the task or interrupt that it is in */
    uint16_t depth; /* 0 for a task or interrupt, and from 1 for regions */
    bool overran;
    bool partial; /* a stretch that goes on into a gap, or beyond the trace */
} slice;

typedef struct event_figures {
    uint64_t sum, lowest, highest;
} event_figures;

/* What one account did in the whole trace. */
typedef struct account_figures {
    uint64_t samples;      /* a region's passes, an interrupt's whole runs or a task's stretches */
    event_figures *events; /* of those */
    uint64_t overruns;     /* also those whose begin is missing */
    uint64_t time;         /* how long a task or interrupt ran */
    uint32_t doubts;       /* those of its slices */
    bool is_open;          /* a region whose pass has not ended at the last entry */
    uint64_t open_for;     /* how long that pass has lasted by then */
    struct {
        uint64_t count, shortest, longest;
        double mean, squares; /* the sum of squared deviations */
    } period;                 /* from one begin or entry to the next */
} account_figures;

typedef struct timeline {
    const trace *of;
    size_t clock;  /* the event that stands for time: cycles, or else the first that counts */
    slice *slices; /* in the order of their ends */
    size_t count;
    uint64_t *preempted; /* for each slice and event, what other lanes took of it */
    account_figures *accounts;
    uint64_t covered;    /* the time outside gaps */
    uint64_t unfinished; /* passes that lack an edge, and so have no slice */
    uint64_t unfinished_overruns;
} timeline;

void timeline_build(timeline *made, const trace *of);
void timeline_free(timeline *gone);

uint64_t timeline_time(const timeline *of, size_t entry);
uint64_t timeline_length(const timeline *of);
uint64_t timeline_gap_length(const timeline *of, size_t entry); /* 0 if it is not known */

/* In nanoseconds, or 0 if the rate is not known. */
double timeline_tick(const timeline *of);

const char *timeline_name(const timeline *of, size_t account);
enum pmk_account_kind timeline_kind(const timeline *of, size_t account);

static inline bool slice_is_pass(const slice *one)
{
    return one->depth > 0;
}

/* slice_value() is what its account was charged: its own work and what preempted it, or the first
 * alone if the region asks for that. */
uint64_t slice_own(const timeline *in, size_t index, size_t event);
uint64_t slice_preempted(const timeline *in, size_t index, size_t event);
uint64_t slice_value(const timeline *in, size_t index, size_t event);

#endif
