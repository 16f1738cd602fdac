/* Figures that cannot all be true, which show damage in a record that has no check value. */
#ifndef PMK_RESULTS_CONTRADICTIONS_H
#define PMK_RESULTS_CONTRADICTIONS_H

#include "results/record.h"

enum contradiction {
    CONTRADICTION_NONE,
    CONTRADICTION_SLIGHT, /* the mean is possible, so the count is kept, but as suspect */
    CONTRADICTION_GROSS   /* the record is of no use */
};

/* The worst in the record, with a sentence in *why. A count that disagrees with itself only as it
 * would if it was read in the middle of an interrupt becomes suspect, and is no damage. */
enum contradiction record_find_contradiction(record *of, pmk_problem *why);

#endif
