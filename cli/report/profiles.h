/* The profiles among what report reads. */
#ifndef CLI_REPORT_PROFILES_H
#define CLI_REPORT_PROFILES_H

#include "profile/saved.h"
#include "profile/write.h"
#include "results/pool.h"

typedef struct report_profiles {
    profile_set found;
    profile_view view;
    bool asked_for; /* by an option or a format that only a profile has */
} report_profiles;

/* Decides what a format can hold of the profiles and the other records, which may have been
 * `streamed` out already. Drops the profiles or clears *with_records, with a note, if not both. */
int choose_what_to_report(report_profiles *self, const output *out, bool streamed,
                          bool *with_records, pmk_problem *problem);

/* Writes them after the other records, in any format but HTML. */
void report_the_profiles(const report_profiles *self, output *out, const pool *others);

#endif
