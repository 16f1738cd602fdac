/* The text of a profile's hottest lines. */
#ifndef PMK_PROFILE_SOURCES_H
#define PMK_PROFILE_SOURCES_H

#include "profile/profile.h"

enum {
    HOTTEST_LINES = 40,
    LINES_AROUND = 2
};

/* Reads those lines, and the ones around them, into the profile that was resolved from `stacks`.
 * A saved profile is never given this: it may be anybody's, and name any file of this machine. */
void profile_read_sources(profile *into, const stack_table *stacks);

#endif
