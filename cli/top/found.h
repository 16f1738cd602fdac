/* The counters that the firmware runs, as rows of the view. */
#ifndef CLI_TOP_FOUND_H
#define CLI_TOP_FOUND_H

#include "cli/top/view.h"
#include "targets/foreign.h"

typedef struct found_counters {
    firmware_counters running; /* at the last look */
    string_list offered;       /* those that have had a row, so that a deleted one stays away */
    uint64_t looked_ns;
} found_counters;

/* Reads which counters the firmware runs now. Returns whether that has changed; a target that does
 * not answer has not. It may leave the target entered. */
bool found_look(found_counters *self, target *on);

/* Appends a row for each of them that has not had one. */
void found_add_rows(found_counters *self, view *into);

/* What to call a row's event if it is on a counter of the firmware's, or else null. The caller
 * frees it. */
char *found_label(const found_counters *self, const target *on, const pmk_spec *event);

void found_free(found_counters *gone);

#endif
