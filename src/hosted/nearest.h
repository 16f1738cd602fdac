/* "Did you mean": the few known names closest to one that was not found. */
#ifndef PMK_HOSTED_NEAREST_H
#define PMK_HOSTED_NEAREST_H

#include "core/text.h"
#include "hosted/problem.h"

enum {
    PMK_NEAREST_KEPT = 3,
    PMK_NEAREST_LONGEST = 127
};

typedef struct pmk_nearest {
    pmk_text wanted;
    size_t count;
    unsigned distances[PMK_NEAREST_KEPT];
    char names[PMK_NEAREST_KEPT][PMK_NEAREST_LONGEST + 1];
} pmk_nearest;

void pmk_nearest_start(pmk_nearest *nearest, pmk_text wanted);

/* Copies the name if it is among the closest so far. */
void pmk_nearest_offer(pmk_nearest *nearest, const char *name);

/* Appends "; did you mean a, b or c?" and returns true, if any name was close. */
bool pmk_nearest_suggest(const pmk_nearest *nearest, pmk_problem *problem);

#endif
