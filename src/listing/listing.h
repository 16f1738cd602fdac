/* The parts of `pmukit list`: gathering entries, searching them, and showing them. */
#ifndef PMK_LISTING_LISTING_H
#define PMK_LISTING_LISTING_H

#include "targets/target.h"
#include "util/buffer.h"

enum entry_type {
    ENTRY_EVENT,
    ENTRY_METRIC,
    ENTRY_CHIP
};

/* A unit as it is listed: probed if the target is there, and otherwise as the manual has it. */
typedef struct listed_unit {
    pmk_unit unit;
    uint32_t qualifiers; /* bit n: row n of its table can be used */
    unsigned modes;      /* PMK_MODE_* */
} listed_unit;

/* It owns its strings; all but the name may be null. */
typedef struct entry {
    enum entry_type type;
    char *name, *help;
    char *also;   /* other names, separated by ", "; a metric's group */
    char *place;  /* the unit's name; a chip's units */
    char *detail; /* the kernel's encoding; a metric's formula */

    /* For an event of the catalogue. */
    const listed_unit *unit;
    pmk_request request;
    uint32_t counters;
    bool portable;

    size_t order;
    unsigned score;
} entry;

/* Events that a chip's unit has, whose codes only the chip's manual gives. */
typedef struct uncoded_events {
    const char *chips[2], *unit;
    const char *topics;        /* words that ask for them, each with a space on either side */
    const char *const *titles; /* those whose names in the manual are known; ends with null */
    const char *advice, *example;
} uncoded_events;

/* Null if the chip has none. */
const uncoded_events *uncoded_events_of(const char *chip);

typedef struct listing {
    entry *entries;
    size_t count;
    listed_unit *units;
    size_t unit_count;
    const char *chip;
    char *absence;                 /* why the kernel has no hardware events, or null */
    const uncoded_events *uncoded; /* set by a search that asks for them */
} listing;

void list_chips(listing *into);

/* A target that reaches nothing: the units of --chip and --pmu, as the manuals have them. */
extern const target_scheme offline_scheme;

/* Reads the units' registers only if the target is `live`. */
int list_target(listing *into, target *on, bool live, pmk_problem *problem);
int list_kernel(listing *into, bool with_tracepoints, pmk_problem *problem);

entry *listing_add(listing *to, enum entry_type type, const char *name, const char *help);
void listing_keep(listing *in, enum entry_type type);
void entry_free(entry *gone);
void listing_free(listing *gone);

/* Keeps the entries that match the words, best first. */
void listing_search(listing *in, char **words);

void show_as_text(const listing *shown, bool whole, buffer *to);
void show_uncoded(const listing *shown, buffer *to);
void show_as_json(const listing *shown, buffer *to);
void show_as_names(const listing *shown, buffer *to);

#endif
