/* Picks the records out of the lines of a log. */
#ifndef PMK_RESULTS_FRAMER_H
#define PMK_RESULTS_FRAMER_H

#include "results/damage.h"
#include "results/parse.h"
#include "results/shares.h"

enum {
    LONGEST_RECORD = 16 << 20 /* and line */
};

typedef struct framer {
    const char *name;
    record_handler handle;
    damage_handler on_damage;
    void *user;
    record_parser *parser;
    latest_totals totals;
    uint64_t records, damaged;
    uint64_t damaged_line; /* where the latest damaged record ended; 0 once another record starts */

    /* The JSON object that is being collected, if `depth` is not 0. */
    buffer text;
    buffer stamp; /* what stood before its brace, if that ended the line */
    uint64_t first_line, line;
    unsigned depth;
    size_t members, values;
    char last_token;
} framer;

int framer_start(framer *made, const char *name, record_handler handle, damage_handler on_damage,
                 void *user, pmk_problem *problem);

/* The line has a terminator after its `length` bytes, and may hold others. */
int framer_line(framer *self, const char *line, size_t length, uint64_t number,
                pmk_problem *problem);

/* Frees it. If the input was `complete`, an unfinished record is reported. */
void framer_finish(framer *self, bool complete);

#endif
