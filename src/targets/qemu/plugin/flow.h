/* Which stack the next block runs on: through calls, returns, exceptions and task switches.
 *
 * QEMU 7 shows a plugin no registers and no exceptions, only which block runs next and which
 * addresses are accessed. A block that the last one cannot have led to is an exception's. */
#ifndef PMK_PLUGIN_FLOW_H
#define PMK_PLUGIN_FLOW_H

#include "targets/qemu/plugin/frames.h"

enum {
    MOST_NESTED = 8
};

/* Where each exception that is in progress struck, the latest first. Null ends the list. */
typedef struct interruptions {
    const visit *at[MOST_NESTED];
} interruptions;

typedef struct landing {
    const frame *frame; /* null if there is none */
    bool entered;       /* a function is being called */
} landing;

void flow_start(exchange_header *shared);

/* Where a core begins, and begins again after a reset. */
landing flow_boot(const block *first);

/* Where `from` leads by itself, if it can lead to `to`. That holds for good, so it may be kept. */
landing flow_follow(const visit *from, const block *to);

/* Where it leads otherwise. */
landing flow_divert(const visit *from, const block *to, interruptions *pending);

#endif
