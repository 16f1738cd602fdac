/* The load meter, as its sources and its report see it. */
#ifndef PMK_CORE_LOAD_H
#define PMK_CORE_LOAD_H

#include "core/follow.h"
#include "core/load_history.h"

struct pmk_load {
    pmk_follower follower; /* its poll() is the source: it accounts for the time up to now */
    pmk_context *context;  /* null once closed */
    pmk_load_options options;

    /* In clock ticks. */
    uint64_t window;
    uint64_t seen_at; /* how far time has been accounted for */
    uint64_t window_end;
    uint64_t window_busy;
    uint64_t elapsed, busy;

    pmk_load_history history;
    uint16_t loads[PMK_LOAD_WINDOWS];
    unsigned unjudged;     /* the latest windows, not yet held against the threshold */
    unsigned doubtful_for; /* windows until `doubt` has left the history */
    int8_t doubt;          /* a reason code */
    int8_t failure;        /* why the source cannot be read at present */
    bool above;            /* the threshold, when last judged */
    bool idle;             /* as the hooks last said */
    bool fed;              /* a hook has been called, or none is needed */
    unsigned depth;        /* of interrupts */
#ifdef PMK_WITH_LINUX
    uint64_t kernel_busy, kernel_idle; /* the kernel's counts at seen_at */
    bool kernel_known;
#endif
};

/* Appends `count` windows of one load. */
void pmk_load_add_windows(pmk_load *load, unsigned value, uint64_t count);

/* The figures are suspect until the latest window has left the history. */
void pmk_load_doubt(pmk_load *load, int reason);

/* The figures as they stand, without asking the source. */
void pmk_load_sum_up(const pmk_load *load, pmk_load_stats *stats);

/* The follower's report(). */
void pmk_load_report(pmk_follower *self, struct pmk_writer *writer, bool records);

/* Of the configuration, it uses the clock's rate, `emulated` and `build`. */
void pmk_load_write_record(struct pmk_writer *writer, const pmk_load_stats *stats, const char *chip,
                           const pmk_config *config, unsigned cpu_plus_one);

#ifdef PMK_WITH_LINUX
struct pmk_cpu_times;

/* Accounts for a reading taken at `now`, or for the reason why there is none. It needs no context,
 * so one reading of the kernel's file can serve a meter for each CPU. */
void pmk_load_take_times(pmk_load *load, uint64_t now, const struct pmk_cpu_times *times,
                         int error);

/* Makes the kernel's accounting the meter's source. */
int pmk_load_follow_kernel(pmk_load *load);
#endif

#endif
