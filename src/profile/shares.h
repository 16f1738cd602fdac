/* A profile's rows: each function's, line's or task's share of the whole, with its margin. */
#ifndef PMK_PROFILE_SHARES_H
#define PMK_PROFILE_SHARES_H

#include "profile/profile.h"

enum grouping {
    BY_FUNCTION,
    BY_LINE,
    BY_FILE,
    BY_TASK,
    BY_CALLER,
    BY_SYMBOL, /* as by function, but inlined code counts in the function that holds it */

    /* Not for --by. As by function and by symbol, but those of one name are one, as for a limit. */
    BY_NAME,
    BY_SYMBOL_NAME
};

/* From the value of --by, where null means by function. */
int grouping_parse(const char *text, enum grouping *by, pmk_problem *problem);
const char *grouping_name(enum grouping by);

typedef struct portion {
    uint64_t samples, weight;
    double squares; /* the sum of the samples' squared weights, from which their margin follows */
} portion;

/* Its strings are the profile's or the table's, and null where the grouping has none. */
typedef struct share_row {
    const char *name; /* the function, file or task; or a special row's name */
    const char *image, *caller, *file;
    uint32_t file_text, line;
    portion self, total; /* the total has the callees too, and counts a recursive call once */
    uint64_t calls;
    bool inlined; /* somewhere; `calls` then lacks those uses, as no call is made for them */
} share_row;

typedef struct share_table {
    share_row *rows; /* the hottest first */
    size_t count;
    portion all;
    bool exact;
    char **labels; /* each function's name, with its file where another has that name too */
    size_t label_count;
} share_table;

/* Whether a row's calls mean anything, as a line's or a task's do not. */
bool grouping_has_calls(enum grouping by);

void shares_of(share_table *made, const profile *of, enum grouping by);
void shares_free(share_table *gone);

/* A share of the whole, from 0 to 1; and how far from it the true one may be, with 95% confidence.
 */
double share_of(const share_table *in, const portion *part);
double share_margin(const share_table *in, const portion *part);

/* How many samples of equal weight would tell as much as these. */
double effective_samples(const portion *all);

#endif
