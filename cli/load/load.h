/* What the load command measures, for its live view. */
#ifndef CLI_LOAD_LOAD_H
#define CLI_LOAD_LOAD_H

#include "core/load.h"
#include "os/lib/clock.h"
#include "util/util.h"

#define LOAD_MINUTE_NS (60 * PMK_NS_PER_SECOND)

/* A meter of the library's, on the host's clock, with a minute's history. */
typedef struct load_row {
    int cpu; /* -1 for all together */
    bool seen;
    pmk_load meter;
} load_row;

typedef struct load_view {
    FILE *terminal;
    unsigned lines; /* of the frame on the screen */
} load_view;

/* Replaces the last frame with a graph of the first row and a table of all that fit. */
void load_view_draw(load_view *view, const load_row *rows, size_t count);

#endif
