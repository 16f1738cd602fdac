/* Reading a running core's PC sample register: what a target can do if its scheme has
 * `pc_sampling`. Nothing here halts the core. Functions return 0 or -1. */
#ifndef PMK_TARGETS_PC_SAMPLING_H
#define PMK_TARGETS_PC_SAMPLING_H

#include "profile/stacks.h"
#include "targets/target.h"

enum {
    MOST_PC_SAMPLES = 512 /* in one read */
};

typedef struct pc_sample {
    uint64_t address;     /* without the Thumb bit */
    enum special_row row; /* anything but ROW_OF_CODE has no address */
} pc_sample;

struct pc_sampling {
    /* Finds the register, or refuses the core by name. It notes what limits its samples. */
    int (*start)(target *on, profile_facts *facts, pmk_problem *problem);
    /* Takes a sample after each pause. */
    int (*read)(target *on, const uint64_t *pauses_ns, pc_sample *samples, size_t count,
                pmk_problem *problem);
    /* Puts back what a successful start() changed. */
    int (*stop)(target *on, pmk_problem *problem);
};

#endif
