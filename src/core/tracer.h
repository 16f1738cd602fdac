/* Where the accounting engine calls a trace, without an image that has none linking it. */
#ifndef PMK_CORE_TRACER_H
#define PMK_CORE_TRACER_H

#include "core/ring_area.h"
#include "pmukit/pmukit.h"

/* It lies in pmk_ring.own. Each is called with interrupts masked. */
typedef struct pmk_tracer pmk_tracer;
struct pmk_tracer {
    /* Writes an entry with the last reading, in the same number of instructions every time.
     * Returns 0. */
    int (*put)(pmk_tracer *self, const pmk_set *set, uintptr_t tag);
    /* Before an end that is more than one usual step is recorded. */
    void (*concluding)(pmk_region *region);
    void (*overran)(pmk_region *region);
    /* A lane's base may have changed, or a doubt arisen. */
    void (*settled)(pmk_set *set);
    /* Edges take another path from now on. Not called with interrupts masked. */
    void (*tuned)(pmk_set *set);
};

/* Null without a trace. */
#define PMK_TRACER_OF(set) ((pmk_tracer *)(void *)PMK_TRACER(set))

/* The second gives 0. An edge returns that, so the null that it has loaded serves as its result. */
#if PMK_HOSTED || defined(PMUKIT_NO_TRACE)
#define PMK_TELL_TRACER(set, call) ((void)0)
#define PMK_TRACE_ENTRY(set, account, kind) 0
#else
#define PMK_TELL_TRACER(set, call)                                                                 \
    do {                                                                                           \
        if (PMK_TRACER(set) != NULL)                                                               \
            PMK_TRACER_OF(set)->call;                                                              \
    } while (0)
#define PMK_TRACE_ENTRY(set, account, kind)                                                        \
    (PMK_UNLIKELY(PMK_TRACER(set) != NULL)                                                         \
         ? PMK_TRACER_OF(set)->put(PMK_TRACER_OF(set), set, (uintptr_t)(account) + (kind))         \
         : 0)
#endif

#endif
