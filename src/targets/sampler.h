/* What to sample; and a sampler, for a target that takes samples by itself, as a kernel does. */
#ifndef PMK_TARGETS_SAMPLER_H
#define PMK_TARGETS_SAMPLER_H

#include "events/list.h"
#include "os/child.h"
#include "profile/stacks.h"
#include "targets/target.h"

/* It outlasts whatever samples for it. */
struct sample_request {
    const pmk_spec *event;         /* -e, or null */
    uint64_t frequency_hz, period; /* -F and -c, or 0 */
    char **arguments;              /* the command, or null */
    const child *command;          /* the same once it is forked and has yet to exec, or null */
    stack_table *stacks;           /* where samples go; the target's --elf is its image 0 */
};

struct sampler {
    /* Waits for samples until the deadline or a signal at the latest, and adds them to the table.
     */
    int (*collect)(sampler *self, uint64_t deadline_ns, pmk_problem *problem);
    /* Stops sampling, and adds the last samples and those that were lost. */
    int (*finish)(sampler *self, pmk_problem *problem);
    void (*close)(sampler *self);
};

#endif
