/* The parts of a scope that get records of their own: CPUs, groups of CPUs, or threads. */
#ifndef PMK_TARGETS_LINUX_PLACES_H
#define PMK_TARGETS_LINUX_PLACES_H

#include "results/record.h"
#include "targets/linux/lib/counters.h"
#include "targets/target.h"

typedef struct linux_place {
    char *label; /* as in record_place */
    unsigned cpus;
    int cpu; /* -1 unless the split is by CPU */
} linux_place;

/* A CPU or thread, and where it belongs. */
typedef struct linux_member {
    int id;
    int key[3]; /* what the members of one place share, such as a socket and a die */
    size_t place;
} linux_member;

typedef struct linux_places {
    enum scope_split split;
    linux_place *items; /* in the order of their numbers */
    size_t count;
    linux_member *members; /* by id */
    size_t member_count;
} linux_places;

/* Finds the places that open counters are on. With no split, all of them are in one. */
void linux_places_find(linux_places *self, enum scope_split split,
                       const pmk_linux_counters *counters);
void linux_places_free(linux_places *self);

/* Gives the counter of each place in turn, with only that place's descriptors. Places where it has
 * none are left out, unless it has none anywhere. */
typedef void (*linux_share_visitor)(void *user, size_t place, const pmk_linux_counter *share);
void linux_places_share(const linux_places *self, const pmk_linux_counter *counter,
                        linux_share_visitor visit, void *user);

#endif
