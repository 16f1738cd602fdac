/* A profile as records: a head, a record for each row, and the parts that hold its stacks. The
 * format is in docs/formats.md. */
#ifndef PMK_PROFILE_SAVED_H
#define PMK_PROFILE_SAVED_H

#include "profile/profile.h"
#include "results/reader.h"

/* Of one set, and so of one report or one side of a comparison. */
enum {
    MOST_SAVED_PROFILES = 10000,
    MOST_SAVED_FUNCTIONS = 250000,    /* different ones */
    MOST_COMPARED_FUNCTIONS = 100000, /* a comparison needs some kilobytes for each */
    MOST_SAVED_ITEMS = 4000000        /* in all lists together */
};

/* The profiles among some records. Zeroed, it is empty. */
typedef struct profile_set {
    /* Set before reading. The lower limit on functions then holds, and a function counts anew for
     * each program and event, as each is compared apart. */
    bool for_comparing;
    profile *items;
    size_t count;
    struct unfinished_profile *reading; /* the one whose parts are still coming, or null */
    names_index functions, programs;
    size_t items_read;
} profile_set;

/* Reads a file as read_record_file() does, but keeps its profiles and passes on the rest. */
int profile_set_read_file(profile_set *into, const char *path, record_handler handle,
                          damage_handler on_damage, void *user, pmk_problem *problem);

/* Whether the record belongs to a saved profile, and so is for profile_set_take(). */
bool record_is_of_profile(const record *found);

/* A profile that is cut off or damaged is a problem, as any part could hold any function. */
int profile_set_take(profile_set *into, const record *found, pmk_problem *problem);
int profile_set_end_file(profile_set *into, pmk_problem *problem);

/* Takes the profile over, and leaves it zeroed. */
void profile_set_add(profile_set *into, profile *moved);

/* Whether both are runs of one measurement. */
bool profiles_are_alike(const profile *one, const profile *other);

/* Merges those that are alike. */
void profile_set_pool(profile_set *of);
void profile_set_free(profile_set *gone);

/* The commands whose limits it passes by itself, such as "diff"; or null. */
const char *profile_is_too_large_for(const profile *of);

/* The check value of all its numbers and names. */
uint32_t profile_check_value(const profile *of);

#endif
