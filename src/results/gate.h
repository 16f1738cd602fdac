/* The limits of diff, and holding a comparison to them. */
#ifndef PMK_RESULTS_GATE_H
#define PMK_RESULTS_GATE_H

#include "results/compare.h"

enum limit_kind {
    LIMIT_PERCENT, /* 2% */
    LIMIT_RISE,    /* +100 */
    LIMIT_CEILING  /* 5000 */
};

typedef struct limit {
    char *text;    /* as typed */
    char *event;   /* or metric; null for every event */
    char *pattern; /* of records' names; null for all */
    enum limit_kind kind;
    bool on_worst;
    double amount;
    bool is_whole;
    uint64_t whole; /* the amount exactly, if it is_whole */
    size_t checks;
    char *failure; /* a sentence, if it had nothing to compare or damage could hide what it has */
} limit;

/* Zeroed, it has no limit. */
typedef struct gate {
    limit *limits;
    size_t count;
    size_t checked, inconclusive, failed; /* changes; and among the failed, limits */
    bool strict;                          /* what is inconclusive does not let a build through */
} gate;

/* Each item is PERCENT% or [EVENT][@NAME]=AMOUNT. A comma can join percentages. */
int gate_add_limits(gate *to, const string_list *items, bool on_worst, pmk_problem *problem);

/* Whether a limit applies to the change; with `by_name`, one that names its record in full. */
bool gate_covers(const gate *self, const change *each, bool by_name);

/* Gives each change that is gated its verdict. */
void gate_judge(gate *self, comparison *judged);
enum verdict gate_verdict(const gate *self);
void gate_free(gate *gone);

#endif
