/* From the JSON text of one record to the record. */
#ifndef PMK_RESULTS_PARSE_H
#define PMK_RESULTS_PARSE_H

#include "core/text.h"
#include "results/record.h"

enum {
    DEEPEST_RECORD = 64
};

enum record_verdict {
    RECORD_GOOD,
    RECORD_DAMAGED,
    RECORD_REFUSED /* sound, but not to be read without a wrong number */
};

typedef struct record_parser record_parser;

record_parser *record_parser_new(pmk_problem *problem);
void record_parser_free(record_parser *gone);

/* `members` is how many the text has in all its objects, and integers above 2^64 - 1 must be
 * written as reals. The caller frees the zeroed record whatever the verdict. */
enum record_verdict record_parse(record_parser *parser, pmk_text text, size_t members, record *into,
                                 pmk_problem *why);

#endif
