/* A way of sampling: one source that fills a stack table, and one row in ways.c. */
#ifndef PMK_MEASURE_WAY_H
#define PMK_MEASURE_WAY_H

#include "measure/source.h"
#include "targets/sampler.h"

enum way_option {
    TAKES_EVENT = 1,     /* -e */
    TAKES_FREQUENCY = 2, /* -F */
    TAKES_PERIOD = 4     /* -c */
};

typedef struct sampling_way {
    const char *name;  /* for --way and in records, such as "halting" */
    const char *title; /* follows "by" in a sentence, such as "halting the core" */
    const char *needs; /* follows "it needs", for a --way that does not fit */
    unsigned takes;    /* of way_option; the others are refused before `make` */

    /* Whether the target's operations and the image allow it. on->elf is null only for a target
     * that has processes. */
    bool (*fits)(const target *on);

    /* Makes the source, or fails with null. It may point request->arguments at a command line of
     * its own, which is then run in place of the user's. The source then goes through these steps:
     *
     * start: the target is entered, and request->command is held before its exec. It fills in the
     *        way's part of request->stacks->facts, here or later.
     * poll:  adds samples to request->stacks.
     * read:  adds whatever else it can now, and leaves `records` empty. `top` asks at each update.
     *        The last reading, whose ending is not GOING_ON, comes after the command has ended.
     * stop:  puts the target back. */
    source *(*make)(target *on, sample_request *request, pmk_problem *problem);
} sampling_way;

/* The first way that fits, or the one called `wanted` if that is not null. */
const sampling_way *way_choose(const target *on, const sample_request *request, const char *wanted,
                               pmk_problem *problem);

#endif
