/* A profile with its addresses resolved to names and lines: what is shown, saved and compared. */
#ifndef PMK_PROFILE_PROFILE_H
#define PMK_PROFILE_PROFILE_H

#include "profile/stacks.h"

/* Strings are numbers into the profile's `texts`, where 0 is the empty one. */
typedef struct profile_function {
    uint32_t name, image, home;
} profile_function;

/* One line of one function. A special row is a function too. */
typedef struct profile_place {
    uint32_t function, file, line;
    bool inlined;
} profile_place;

/* One line of a source file, kept so that the profile shows it without the file. */
typedef struct source_line {
    uint32_t file, line, text;
} source_line;

/* The kinds of node. A task is always outermost. */
enum {
    NODE_PLACE, /* the value numbers a place */
    NODE_TASK   /* the value is its name */
};

typedef struct profile {
    profile_facts facts;
    call_tree tree;
    amount total;
    names_index texts;

    /* The keys number each array's items, and hold its length. */
    profile_function *functions;
    profile_place *places;
    source_line *lines;
    names_index function_keys, place_keys, line_keys;
} profile;

void profile_start(profile *made, const profile_facts *facts);
void profile_free(profile *gone);

/* Each gives the number of what it is given, which is added if it is new. Null text is empty,
 * and control characters and bytes that are not UTF-8 become '?'. */
uint32_t profile_add_text(profile *to, const char *text);
uint32_t profile_add_function(profile *to, profile_function added);
uint32_t profile_add_place(profile *to, profile_place added);
void profile_add_line(profile *to, source_line added);
void profile_add_amount(profile *to, uint32_t node, const amount *more);

/* Null for the empty text, and for a line that is not kept. */
const char *profile_text(const profile *of, uint32_t text);
const char *profile_line(const profile *of, uint32_t file, uint32_t line);

/* Null for a task's node. */
const profile_place *profile_place_at(const profile *of, uint32_t node);
const char *profile_function_name(const profile *of, uint32_t function);

/* Whether the node's function was inlined into that of its parent. */
bool is_inlined_at(const profile *of, uint32_t node);

/* Whether the name is that of a row which stands for no function, such as "[lost]". */
bool is_special_name(const char *name);

/* Starts a profile, and fills it from the table, which stays as it is. */
void profile_resolve(profile *made, const stack_table *stacks);

/* Adds another run's samples. */
void profile_merge(profile *into, const profile *from);

#endif
