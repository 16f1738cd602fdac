/* A profile being taken: the way that was chosen, its source, and the samples so far. */
#ifndef PMK_MEASURE_SAMPLING_H
#define PMK_MEASURE_SAMPLING_H

#include "measure/session.h"
#include "measure/way.h"
#include "profile/profile.h"

/* As the command line gives them. */
typedef struct sampling_options {
    string_list events;
    uint64_t frequency_hz, period;
    const char *way;
} sampling_options;

/* Zeroed, it can be freed. It must not move. */
typedef struct sampling {
    sample_request request;
    stack_table stacks;
    event_list events;
    source *source; /* for the owner to add to its session, and to remove */
} sampling;

/* What is wrong with the options, as far as can be told before the target is reached. */
int sampling_check(const sampling_options *options, const target_options *place,
                   const target_scheme *scheme, pmk_problem *problem);

/* Chooses a way and makes its source. `arguments` is the command, or null. */
int sampling_prepare(sampling *self, target *on, const sampling_options *options, char **arguments,
                     pmk_problem *problem);

/* Starts a profile, and fills it with the samples so far. */
void sampling_resolve(const sampling *self, const target *on, profile *made);

/* Call it after the source is removed, and before the target is closed. */
void sampling_free(sampling *gone);

#endif
