/* What top watches: a session that counts the view's events, and the model that it feeds. */
#ifndef CLI_TOP_MONITOR_H
#define CLI_TOP_MONITOR_H

#include "cli/options.h"
#include "cli/top/found.h"
#include "cli/top/model.h"
#include "measure/plan.h"
#include "measure/sampling.h"

typedef struct top_settings {
    string_list events, metrics;
    const char *interval, *view_path, *theme;
    uint64_t updates, duration_ns;
    bool plain;
    bool functions;
    const char *by;
    sampling_options sampling; /* but for its events, which are those above */
    target_options target;
} top_settings;

/* The options that say where to count, which `pmukit stat` takes too. */
extern const option_group top_place_groups[];

typedef struct monitor {
    const top_settings *settings;
    session session;
    count_plan plan;
    source *counters; /* null while the view counts nothing */
    source *firmware; /* null unless --elf publishes records */

    view setup;
    found_counters found;
    model seen;
    record latest; /* the last sound reading, with its metrics */

    uint64_t reads, missed, losses;
    uint64_t reset_ns;
    bool counted;      /* some event has, at some time */
    bool ended;        /* the processes of -p are gone */
    bool wants_look;   /* it is time to see which counters the firmware runs */
    bool before_reset; /* the next reading began before the totals were zeroed */
} monitor;

/* Opens the target and starts the view, which gets the usual events if it has none and `fill` is
 * set. It must not move afterwards. Close it after a failure too. */
int monitor_open(monitor *self, const top_settings *settings, const view *setup, bool fill,
                 pmk_problem *problem);
int monitor_close(monitor *self, pmk_problem *problem);

/* Changes the set-up. After a failure the old one is still in force. */
int monitor_apply(monitor *self, const view *wanted, pmk_problem *problem);

/* Reads the target at once. Gives FINISHED if that was the last of --updates. */
enum ending monitor_update(monitor *self);

/* If it is time for that, looks which counters the firmware runs, and gives new ones a row. Call it
 * between readings. Returns whether anything changed. */
bool monitor_follow_firmware(monitor *self);

/* Zeroes the totals and the histories. The hardware is left alone. */
void monitor_reset(monitor *self);

/* The source that tells of the connection: the counters, or else the firmware; or null. */
const source *monitor_link(const monitor *self);

/* Why the target is failing; null if it is not. */
const char *monitor_trouble(const monitor *self);

/* Why the firmware's records are not up to date; null if they are. */
const char *monitor_firmware_delay(const monitor *self);

#endif
