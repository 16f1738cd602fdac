/* What a profile says of itself: how it was taken, and what its numbers mean. */
#ifndef PMK_PROFILE_FACTS_H
#define PMK_PROFILE_FACTS_H

#include "results/exit_status.h"
#include "util/util.h"

#define MOST_LOST 0.1 /* of the samples or the time, before the rest cannot be trusted */

/* Zeroed, it is empty. It owns its strings. */
typedef struct profile_facts {
    /* Set by the way of sampling. */
    char *event;     /* such as "instructions"; null for plain time */
    char *unit;      /* of the weights, such as "ns"; or null */
    char *doubt;     /* why the shares may be wrong beyond their margins; or null */
    bool exact;      /* every event was counted, and so were calls */
    bool has_stacks; /* callers are known, and so are totals */
    bool weighted;   /* a weight is a number of events, and not just of samples */
    string_list notes;

    /* Set by the command. */
    char *name, *chip, *build;
    char *way, *way_title;
    bool emulated;
    bool whole; /* it covers a program's run to its end, and not just a stretch of time */
    uint64_t elapsed_ns, halted_ns;
    exit_status exit;
    uint64_t runs; /* how many profiles were pooled into it; 0 means one */
} profile_facts;

/* Adds a sentence that is shown below the table, unless it is there already. */
void facts_note(profile_facts *to, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Sets the doubt. An earlier one becomes a note. */
void facts_doubt(profile_facts *to, const char *text);

/* Replaces one of the strings by a copy of `text`, which may be null. */
void facts_set(char **field, const char *text);

const char *facts_event(const profile_facts *of); /* "time" where it has none */
void facts_copy(profile_facts *to, const profile_facts *from);
void facts_free(profile_facts *gone);

#endif
