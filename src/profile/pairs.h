/* Which profiles of an old file are compared with which of a new one. */
#ifndef PMK_PROFILE_PAIRS_H
#define PMK_PROFILE_PAIRS_H

#include "profile/saved.h"
#include "results/compare.h"

enum {
    OLD,
    NEW,
    SIDES
};

typedef struct run_list {
    const profile **items;
    size_t count;
} run_list;

/* The runs of one measurement. One of the sides may have none. */
typedef struct run_pair {
    run_list sides[SIDES];
} run_pair;

/* Returns how many pairs there are: those of the new file in its order, and then the rest. */
size_t pairs_of(const profile_set *older, const profile_set *newer, comparison *warned,
                run_pair **pairs);
void pairs_free(run_pair *pairs, size_t length);

/* What holds for every run of some sides. */
typedef struct shared_facts {
    bool whole, timed, exact, has_stacks;
    bool lines_alike; /* all have lines, and so inlined functions; or none has */
    exit_status exit; /* the highest */
} shared_facts;

shared_facts shared_facts_of(const run_list *sides, size_t side_count);

#endif
