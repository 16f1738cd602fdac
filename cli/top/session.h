/* A session: keeps a view counting on a target, through failures, and feeds the model. */
#ifndef CLI_TOP_SESSION_H
#define CLI_TOP_SESSION_H

#include "cli/options.h"
#include "cli/top/model.h"
#include "measure/counting.h"
#include "measure/live.h"
#include "targets/linux/meter.h"

typedef struct top_settings {
    string_list events, metrics;
    const char *interval, *view_path, *theme;
    uint64_t updates, duration_ns;
    bool plain;
    meter_scope scope;
    target_options target;
} top_settings;

/* The options that say where to count, which `pmukit stat` takes too. */
extern const option_group *const top_place_groups;

enum reading {
    READING_NONE_YET,
    READING_GOOD,
    READING_FAILED,
    READING_DISCONNECTED,
    READING_STATE_LOST,   /* and the counters were programmed again */
    READING_UNPROGRAMMED, /* they could not be; each update tries again */
    READING_ENDED         /* the processes of -p are gone */
};

typedef struct session {
    const top_settings *settings;
    counting counting;
    view setup;
    model seen;
    record latest; /* the last believed sample, with its metrics */

    enum reading reading;
    pmk_problem trouble; /* why the reading is failed, disconnected or unprogrammed */
    uint64_t reads, missed, losses;
    bool counted; /* some event has, at some time */

    live *firmware;             /* null unless --elf publishes records */
    pmk_problem firmware_delay; /* why they are not up to date; empty if they are */
    uint64_t firmware_wait_ns;  /* how long an update waits for them */
    uint64_t firmware_asked_ns, firmware_due;

    meter *counters; /* null while nothing counts */
    process_watch *processes;
    uint64_t started_ns, reset_ns, taken_ns, update_due, tend_due;
    bool interrupted;  /* an access failed since the last good sample */
    bool before_reset; /* the next sample began before the totals were zeroed */
} session;

/* Opens the target and starts the view, which gets the usual events if it has none and `fill` is
 * set. Close the session after a failure too. */
int session_open(session *self, const top_settings *settings, const view *setup, bool fill,
                 pmk_problem *problem);
int session_close(session *self, pmk_problem *problem);

/* Changes the set-up. After a failure the old one is still in force. */
int session_apply(session *self, const view *wanted, pmk_problem *problem);

/* Reads the target once. A failure is kept in self->reading. */
void session_update(session *self);

/* When session_work() is next needed, and doing that. It returns whether it was an update. */
uint64_t session_due(const session *self);
bool session_work(session *self);

/* Whether --updates or --duration is used up, or a signal came. */
bool session_is_over(const session *self);

/* Zeroes the totals and the histories. The hardware is left alone. */
void session_reset(session *self);

static inline bool session_is_failing(const session *self)
{
    return self->reading == READING_FAILED || self->reading == READING_DISCONNECTED ||
           self->reading == READING_UNPROGRAMMED;
}

#endif
