/* pmukit's own events file: one `keyword NAME = VALUE # description` to a line. */
#ifndef PMK_EVENTS_OWN_FORMAT_H
#define PMK_EVENTS_OWN_FORMAT_H

#include "util/util.h"

/* Takes terminated UTF-8 whose lines end in '\n'. After a failure, *line is the line at fault. */
int read_own_events(char *text, unsigned *line, pmk_problem *problem);

#endif
