/* Events as the command passes them around: parsed once, where the user's text comes in.
 *
 * The text of a listed event is terminated, and lasts until the program ends. So a pmk_spec is a
 * plain value, which anything may copy and keep. */
#ifndef PMK_EVENTS_LIST_H
#define PMK_EVENTS_LIST_H

#include "core/syntax.h"
#include "util/util.h"

enum {
    MOST_EVENTS = 4096 /* as many as a record that is read back may have */
};

/* Zeroed, it is empty. */
typedef struct event_list {
    pmk_spec *items;
    size_t count;
} event_list;

/* Appends the events of a comma-separated list. Its groups are numbered on from the last one. */
int event_list_parse(event_list *into, const char *text, pmk_problem *problem);

/* The same for each value of a repeated -e. */
int event_list_parse_all(event_list *into, const string_list *texts, pmk_problem *problem);

/* Gives the event a lasting copy of its text. */
void event_keep(pmk_spec *event);

/* Appends an event of another list. */
void event_list_add(event_list *into, const pmk_spec *event);

/* Appends an event unless the list has it, under this or another portable spelling. */
int event_list_need(event_list *into, const char *text, pmk_problem *problem);

/* The list as -e takes it. The caller frees the text. */
char *event_list_text(const event_list *list);

void event_list_free(event_list *list);

/* Reads exactly one event, outside any group. The result points into `text`. */
bool event_parse(const char *text, pmk_spec *event);

/* Whether two names are one event: alike but for case, or two spellings of a portable event. */
bool same_event(pmk_text one, pmk_text other);

int refuse_many_events(pmk_problem *problem);

#endif
