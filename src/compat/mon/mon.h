/* MON's state, which its interface makes global. */
#ifndef PMK_COMPAT_MON_MON_H
#define PMK_COMPAT_MON_MON_H

#include <MON_pmukit.h>

#include "compat/lock.h"
#include "pmukit/collect.h"
#include "pmukit/load.h"

#ifdef PMK_WITH_LINUX
#include "targets/linux/lib/unit.h"
#endif

enum {
    MON_COUNTERS = 4,
    MON_TASKS = 2,
    MON_MOST_CALLBACKS = 8,
    MON_NOT_COUNTED = 0xFF,
    MON_FIRST_CAUSE = 0x4D80
};

typedef struct mon_callback {
    MON_Perf_Cb function;
    void *parameter;
} mon_callback;

/* The events of one configuration. */
typedef struct mon_events {
    pmk_set *set;                   /* null unless counting */
    uint8_t position[MON_COUNTERS]; /* in the set, or MON_NOT_COUNTED for HOLD */
    uint64_t memory[PMK_SET_WORDS(MON_COUNTERS, 0) - PMK_CONTEXT_WORDS(0)];
} mon_events;

/* The lock guards all of it. The thread that set MON_STATE_CHANGING may also use the set-up, the
 * port and their flags without the lock. */
typedef struct mon_state {
    compat_lock lock;
    MON_State state;

    MON_Setup setup;
    MON_Port port; /* its size is 0 until one is chosen */
    bool port_open, task_started[MON_TASKS];
    pmk_context *context;
    pmk_load *load;

    mon_events events;
    uint64_t started_at;
    uint64_t runs; /* how often counting has started */
    pmk_collection *collection;
    unsigned asked_us; /* the collection's length */
    MON_Perf_Stats last, *destination;
    mon_callback callback, due[MON_MOST_CALLBACKS];
    unsigned first_due, due_count;

    pmk_watchdog_options watchdog_options; /* its size is 0 if there is none */
    pmk_watchdog *watchdog;
    unsigned watchdog_users;

    uint64_t load_memory[PMK_LOAD_WORDS];
    uint64_t collection_memory[PMK_COLLECT_WORDS];
    uint64_t watchdog_memory[PMK_WATCHDOG_WORDS];
#if PMK_HOSTED
    uint64_t context_memory[PMK_CONTEXT_WORDS(0)];
#endif
#ifdef PMK_WITH_LINUX
    pmk_linux_wide_unit kernel; /* the whole process, or the chosen CPU */
#endif
} mon_state;

extern mon_state pmk_mon;

/* MON's code for one of pmukit's. */
unsigned pmk_mon_code(int error);

/* Returns 0 with events->set counting, or MON's code. */
unsigned pmk_mon_open_events(mon_events *events, pmk_context *context,
                             const MON_Perf_Config *config);
void pmk_mon_close_events(mon_events *events);

#if PMK_HOSTED
/* A thread that is the timer, for ports on a host. The second is a port's timer_start(). */
int pmk_mon_start_host_timer(void);
int pmk_mon_set_host_timer(void *user, unsigned time_us);
void pmk_mon_stop_host_timer(void);
#endif

/* Ends counting, and forgets its results and callbacks. Call it with the lock. */
void pmk_mon_abandon_counting(void);

#endif
