/* Picks the text of each record out of the lines of a log. */
#ifndef PMK_RESULTS_FRAMER_H
#define PMK_RESULTS_FRAMER_H

#include "results/parse.h"
#include "results/reader.h"
#include "util/buffer.h"

enum {
    LONGEST_RECORD = 16 << 20, /* and line */
    LONGEST_PREFIX = 128
};

typedef struct framer {
    const char *name;
    record_handler handle;
    void *user;
    record_parser *parser;
    uint64_t records, damaged;
    uint64_t line;
    uint64_t damaged_line; /* where the last damage was noticed; 0 since a record started */

    /* The JSON object being gathered, if `depth` is not 0. */
    buffer text;
    unsigned depth;
    unsigned keys; /* which of the telling ones it has */
    size_t members, values;
    char last_token;
    uint64_t first_line, brace_line; /* of its first and its latest '{' */
    char prefix[LONGEST_PREFIX];     /* what stood before it, such as a time stamp */
    size_t prefix_length;
} framer;

int framer_start(framer *made, const char *name, record_handler handle, void *user,
                 pmk_problem *problem);

/* The line has a terminator after its `length` bytes, and may hold others. */
int framer_line(framer *self, const char *line, size_t length, uint64_t number,
                pmk_problem *problem);

/* Frees it. If the input was `complete`, an unfinished record is reported. */
void framer_finish(framer *self, bool complete);

#endif
