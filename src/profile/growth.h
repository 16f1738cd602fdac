/* Which functions grew from one set of profiles to another, as changes that a gate can judge. */
#ifndef PMK_PROFILE_GROWTH_H
#define PMK_PROFILE_GROWTH_H

#include "profile/saved.h"
#include "results/gate.h"

/* What the changes point into. Zeroed, it is empty. */
typedef struct growth {
    struct function_growth **functions;
    size_t count;
    size_t first_change;
} growth;

/* Appends changes for each whole profile, and then for its functions, those that grew most first:
 * the total as a count, and `self` and `calls` as metrics. Sampled margins are made wide enough to
 * hold for all that the gate's limits cover at once. */
int growth_compare(growth *made, comparison *into, const profile_set *older,
                   const profile_set *newer, const gate *judge, pmk_problem *problem);

/* After the gate: drops the changes of functions that people need not be shown. */
void growth_trim(const growth *of, comparison *from, const gate *judge);
void growth_free(growth *gone);

#endif
