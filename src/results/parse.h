/* From the JSON text of one record to the record. */
#ifndef PMK_RESULTS_PARSE_H
#define PMK_RESULTS_PARSE_H

#include "core/text.h"
#include "results/record.h"

/* From best to worst. */
enum parse_result {
    PARSE_OK,
    PARSE_IN_DOUBT,     /* damaged, but whole, and its counts say which are suspect */
    PARSE_NOT_A_RECORD, /* other JSON */
    PARSE_DAMAGED,
    PARSE_REFUSED /* undamaged, but beyond what this program can read correctly */
};

/* Inline, so that a build which cannot leaves out all that only shows and compares them. */
static inline __attribute__((always_inline)) bool can_read_records(pmk_problem *problem)
{
#ifdef PMK_WITH_JSON
    (void)problem;
    return true;
#else
    pmk_describe(problem, PMK_BAD_INPUT,
                 "this pmukit was built without json-c, so it cannot read records; install "
                 "libjson-c-dev and configure with -DPMUKIT_JSON=ON");
    return false;
#endif
}

typedef struct record_parser record_parser;

record_parser *record_parser_new(pmk_problem *problem);
void record_parser_free(record_parser *gone);

/* The text is terminated, and `members` is how many colons it has outside strings. The caller frees
 * the zeroed record whatever the result. */
enum parse_result record_parse(record_parser *parser, pmk_text text, size_t members, record *into,
                               pmk_problem *why);

#endif
