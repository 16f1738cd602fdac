/* A view: everything about top that the user can set up, and save. It is a plain value. */
#ifndef CLI_TOP_VIEW_H
#define CLI_TOP_VIEW_H

#include "cli/options.h"
#include "events/list.h"
#include "os/lib/clock.h"

enum {
    VIEW_MOST_COUNTERS = 64,
    VIEW_EVENT_SIZE = 256,
    VIEW_METRICS_SIZE = 1024
};

#define VIEW_SHORTEST_INTERVAL_NS (10 * PMK_NS_PER_MS)
#define VIEW_LONGEST_INTERVAL_NS (3600 * PMK_NS_PER_SECOND)

/* In the order shown, after the event. */
enum column {
    COLUMN_UNIT,
    COLUMN_TOTAL,
    COLUMN_RATE,
    COLUMN_MEAN,
    COLUMN_PEAK,
    COLUMN_RATIO,
    COLUMN_STATUS,
    COLUMN_HISTORY,
    COLUMN_COUNT
};

enum theme {
    THEME_DARK,
    THEME_LIGHT,
    THEME_AMBER,
    THEME_NONE,
    THEME_COUNT
};

/* Saved views hold these names. Each list ends with null. */
extern const char *const column_names[];
extern const char *const theme_names[];

/* The position of `name` among `names`. If it is absent, gives -1 and lists the choices. */
int view_find_name(const char *const *names, const char *what, const char *name,
                   pmk_problem *problem);

/* A ratio's divisor: one of these, or a counter's number from 1 up. */
enum {
    RATIO_NONE = -1,
    RATIO_CYCLES = 0
};

typedef struct view_counter {
    pmk_spec event; /* with its modes written out; neighbours of one group stand in {...} */
    int ratio;
    bool enabled;
} view_counter;

typedef struct view {
    view_counter counters[VIEW_MOST_COUNTERS];
    size_t count;
    char metrics[VIEW_METRICS_SIZE]; /* as -M takes them */
    uint64_t interval_ns;
    bool automatic; /* update without being asked */
    bool enabled;   /* the unit as a whole */
    bool hidden[COLUMN_COUNT];
    enum theme theme;
} view;

/* The defaults, with no counters. */
void view_reset(view *made);

/* Append a counter for one event, or for each of a list. */
int view_add_event(view *into, const pmk_spec *event, pmk_problem *problem);
int view_add_events(view *into, const char *list, pmk_problem *problem);

/* Takes exactly one event. */
int view_set_event(view_counter *counter, const char *event, pmk_problem *problem);
int view_set_metrics(view *into, const char *metrics, pmk_problem *problem);
int view_set_interval(view *into, const char *text, pmk_problem *problem);
int view_set_theme(view *into, const char *name, pmk_problem *problem);
void view_remove(view *from, size_t row);

/* The enabled counters' events. The caller frees them. */
event_list view_events(const view *of);
char *view_events_text(const view *of);

static inline bool view_counts(const view *of, size_t row)
{
    return of->enabled && of->counters[row].enabled;
}

/* Rows, or -1 where there is none. */
int view_cycle_row(const view *of);
int view_divisor_row(const view *of, size_t row);

/* "250ms", "2s": exact, and in a form that -I reads. */
typedef struct interval_text {
    char text[24];
} interval_text;
interval_text view_interval_text(uint64_t nanoseconds);

#endif
