/* The self-test behind pmk_self_test() and `pmukit doctor`: events that must occur, on every free
 * counter of a unit. */
#ifndef PMK_CORE_SELF_TEST_H
#define PMK_CORE_SELF_TEST_H

#include "core/names.h"

enum pmk_check {
    PMK_CHECK_IDENTITY, /* first; after a failure nothing follows */
    PMK_CHECK_EVENT,    /* an event that must occur, wherever it fits */
    PMK_CHECK_CACHE,    /* an event that emulators lack; its failure fails no test */
    PMK_CHECK_COUNTER   /* one counter; PMK_E_BUSY and NO_EVENT say why it was not tried */
};

typedef struct pmk_verdict {
    enum pmk_check check;
    const char *event;
    unsigned counter;
    int reason; /* 0 if it passed */
} pmk_verdict;

typedef struct pmk_examiner pmk_examiner;
struct pmk_examiner {
    uint64_t *memory; /* for a set of one event */
    size_t bytes;
    /* Gives a counter that has not moved yet some time; false to give up on it. `round` counts
     * from 0. Null for a unit of the calling core. */
    bool (*wait)(pmk_examiner *self, unsigned round);
    void (*tell)(pmk_examiner *self, pmk_unit *unit, const pmk_verdict *verdict);
};

/* Returns 0 if the unit counts, or else the first cause. Leaves its registers as they were. */
int pmk_examine_unit(pmk_examiner *examiner, pmk_unit *unit);

#endif
