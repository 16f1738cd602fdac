/* Why a pass was late: each overrun and each region's worst pass, beside a usual pass. */
#ifndef PMK_TRACE_FINDINGS_H
#define PMK_TRACE_FINDINGS_H

#include "trace/event_roles.h"
#include "trace/slices.h"

enum cause {
    CAUSE_PREEMPTED,
    CAUSE_WAITED, /* its task gave the core up, as the idle task ran */
    CAUSE_MORE_CODE,
    CAUSE_CACHE,
    CAUSE_TLB,
    CAUSE_BRANCHES,
    CAUSE_STALLS,   /* its instructions took longer, and no counted event tells why */
    CAUSE_OWN_WORK, /* that took more, and no counted event tells why */
    CAUSE_NONE,     /* it is like a usual pass */
    CAUSE_UNKNOWN,  /* it is the only pass */
    CAUSE_COUNT
};

#define CAUSE_BIT(cause) (1U << (cause))

typedef struct finding {
    uint32_t slice;
    uint16_t causes; /* CAUSE_BIT()s */
    bool is_worst;
    bool mostly_preempted;
} finding;

/* The medians of a region's passes that did not overrun, or of all if there are none. */
typedef struct usual_pass {
    uint64_t passes;
    uint64_t own[MOST_TRACE_EVENTS], preempted[MOST_TRACE_EVENTS];
    uint64_t *taken_by; /* by account, in the region's measure; null if it is not preempted */
} usual_pass;

typedef struct findings {
    const timeline *in;
    finding *items; /* the overruns by their ends; then the other worst passes */
    size_t count, overruns;
    usual_pass *usual; /* by account */
    enum event_role roles[MOST_TRACE_EVENTS];
    size_t instructions; /* that event, or event_count */
} findings;

void findings_build(findings *made, const timeline *in);
void findings_free(findings *gone);

/* The event that a region's passes are judged by: that of its budget, or else time. */
size_t findings_measure(const findings *of, size_t region);

/* As slice_value(). */
uint64_t findings_usual_value(const findings *of, size_t region, size_t event);

/* A task or interrupt that ran during a pass. */
typedef struct preemptor {
    size_t account;
    uint64_t times, measure;
    uint64_t extra; /* of the measure, beyond what it takes of a usual pass */
    uint32_t doubts;
    uint64_t counts[MOST_TRACE_EVENTS];
} preemptor;

typedef struct pass_contents {
    preemptor *preemptors; /* the largest `extra` first; the caller frees them */
    size_t preemptor_count;
    size_t inner; /* the innermost region that has most of the extra work, or account_count */
} pass_contents;

pass_contents findings_look_inside(const findings *of, const finding *pass);

#endif
