/* MON's measurements, and the POLL task's work on them. */
#include "compat/mon/mon.h"

#include "core/follow.h"
#include "core/set.h"
#include "core/writer.h"

#if PMK_HOSTED
#include "os/lib/clock.h"
#endif

enum {
    WAIT_UNLESS_STARTED_US = 100000,
    TICK_ALLOWANCE_US = 20000, /* two ticks of a slow kernel, if MON_timer() is called from them */
    KERNEL_STEP_NS = 10000000,
    MOST_KERNEL_STEPS = 20
};

static unsigned read_load(pmk_load_stats *stats)
{
    compat_take(&pmk_mon.lock);
    unsigned code = pmk_mon.state == MON_STATE_STARTED
                        ? pmk_mon_code(pmk_load_read(pmk_mon.load, stats))
                        : MON_E_STATE;
    compat_give(&pmk_mon.lock);
    return code;
}

static unsigned whole_percent(unsigned load)
{
    uint64_t rest;
    return (unsigned)pmk_divide(load + 50, 100, &rest);
}

unsigned int MON_get_loading(MON_Load_Stats *stats_p)
{
    pmk_load_stats stats;
    unsigned code = read_load(&stats);
    if (code != 0 || stats_p == NULL)
        return code != 0 ? code : MON_E_ARGUMENT;
#if PMK_HOSTED
    /* Straight after the start, the kernel has yet to account for any time. */
    for (int step = 0; stats.reason == PMK_WHY(NO_PASS) && step < MOST_KERNEL_STEPS; step++) {
        pmk_sleep_ns(KERNEL_STEP_NS);
        code = read_load(&stats);
        if (code != 0)
            return code;
    }
#endif
    stats_p->avgsec = whole_percent(stats.last);
    stats_p->avgmin = whole_percent(stats.mean);
    stats_p->min = whole_percent(stats.min);
    stats_p->max = whole_percent(stats.max);
    stats_p->seconds = stats.windows;
    return pmk_mon_code(stats.reason);
}

/* Returns the first doubt. */
static unsigned give_last(MON_Perf_Stats *stats)
{
    unsigned code = 0;
    if (stats == NULL)
        return 0;
    stats->elapsed_us = pmk_mon.last.elapsed_us;
    stats->user_only = pmk_mon.last.user_only;
    for (int counter = 0; counter < MON_COUNTERS; counter++) {
        stats->count[counter] = pmk_mon.last.count[counter];
        stats->doubt[counter] = pmk_mon.last.doubt[counter];
        code = code != 0 ? code : stats->doubt[counter];
    }
    return code;
}

/* Keeps the counts, and frees the counters. */
static void finish(uint64_t elapsed_us)
{
    mon_events *events = &pmk_mon.events;
    pmk_count counts[MON_COUNTERS];
    int error = events->set->count != 0 ? pmk_read(events->set, counts, events->set->count) : 0;
    pmk_mon.last.elapsed_us = elapsed_us;
#ifdef PMK_WITH_LINUX
    pmk_mon.last.user_only = pmk_mon.setup.context == NULL && pmk_mon.kernel.user_only;
#endif
    for (int counter = 0; counter < MON_COUNTERS; counter++) {
        unsigned position = events->position[counter];
        bool held = position == MON_NOT_COUNTED;
        int reason = held ? 0 : error != 0 ? error : counts[position].reason;
        pmk_mon.last.count[counter] = held || error != 0 ? 0 : counts[position].value;
        pmk_mon.last.doubt[counter] = pmk_mon_code(reason);
    }
    pmk_mon_close_events(events);
}

/* With no timer the end waits for MON_poll(), and firmware can hold its timer off. A host's timer
 * is late only when the machine is overloaded, which elapsed_us shows. */
static void doubt_if_late(uint64_t elapsed_us)
{
    uint64_t allowed_us = (uint64_t)pmk_mon.asked_us + pmk_mon.asked_us / 8 + TICK_ALLOWANCE_US;
    if ((PMK_HOSTED && pmk_mon.port.timer_start != NULL) || elapsed_us <= allowed_us)
        return;
    for (int counter = 0; counter < MON_COUNTERS; counter++) {
        if (pmk_mon.last.doubt[counter] == 0 && pmk_mon.events.position[counter] != MON_NOT_COUNTED)
            pmk_mon.last.doubt[counter] = MON_E_LATE;
    }
}

static void finish_collection(pmk_set *set, uint64_t elapsed_us, void *user)
{
    mon_callback *next = &pmk_mon.due[(pmk_mon.first_due + pmk_mon.due_count) % MON_MOST_CALLBACKS];
    (void)set;
    (void)user;
    pmk_mon.collection = NULL;
    finish(elapsed_us);
    doubt_if_late(elapsed_us);
    (void)give_last(pmk_mon.destination);
    if (pmk_mon.callback.function != NULL) {
        next->function = pmk_mon.callback.function;
        next->parameter = pmk_mon.callback.parameter;
        pmk_mon.due_count++;
    }
}

/* Finishes a collection whose time is up. Returns the microseconds that one still has. */
static uint64_t settle(void)
{
    uint64_t wait_us;
    if (pmk_mon.collection != NULL && pmk_collect_poll(pmk_mon.collection, &wait_us) == 1)
        return wait_us;
    return UINT64_MAX;
}

static void drop_run(void)
{
    (void)pmk_collect_cancel(pmk_mon.collection);
    pmk_mon.collection = NULL;
    pmk_mon_close_events(&pmk_mon.events);
}

void pmk_mon_abandon_counting(void)
{
    pmk_arena last = {pmk_mon.last.count, sizeof pmk_mon.last};
    drop_run();
    pmk_mon.due_count = 0;
    (void)pmk_take(&last, sizeof pmk_mon.last);
}

/* The port's hooks, as they were while the lock was held. */
typedef struct port_calls {
    void (*wake)(void *user);
    int (*timer_start)(void *user, unsigned int time_us);
    void *user;
} port_calls;

/* Takes the lock, whatever it returns. */
static unsigned enter(port_calls *port)
{
    compat_take(&pmk_mon.lock);
    port->wake = NULL;
    if (pmk_mon.state != MON_STATE_STARTED)
        return MON_E_STATE;
    port->wake = pmk_mon.port.wake;
    port->timer_start = pmk_mon.port.timer_start;
    port->user = pmk_mon.port.user;
    (void)settle();
    return 0;
}

/* Gives the lock back, and has the POLL task work out its next wait anew. */
static unsigned leave(const port_calls *port, unsigned code)
{
    compat_give(&pmk_mon.lock);
    if (port->wake != NULL)
        port->wake(port->user);
    return code;
}

static unsigned begin_run(const MON_Perf_Config *config)
{
    if (config == NULL || pmk_mon.events.set != NULL)
        return config == NULL ? MON_E_ARGUMENT : MON_E_COUNTING;
    unsigned code = pmk_mon_open_events(&pmk_mon.events, pmk_mon.context, config);
    pmk_mon.started_at = pmk_context_now(pmk_mon.context);
    pmk_mon.runs += code == 0;
    return code;
}

unsigned int MON_start_perf_mon(MON_Perf_Config *cfg_p)
{
    port_calls port;
    unsigned code = enter(&port);
    return leave(&port, code != 0 ? code : begin_run(cfg_p));
}

unsigned int MON_stop_perf_mon(MON_Perf_Stats *stats_p)
{
    port_calls port;
    unsigned code = enter(&port);
    if (code != 0)
        return leave(&port, code);
    if (pmk_mon.collection != NULL) {
        (void)pmk_collect_stop(pmk_mon.collection);
        (void)settle();
    } else if (pmk_mon.events.set != NULL) {
        (void)pmk_stop(pmk_mon.events.set);
        finish(pmk_rescale(pmk_context_now(pmk_mon.context) - pmk_mon.started_at,
                           pmk_mon.context->config.clock_hz, PMK_US_PER_SECOND, false));
    }
    return leave(&port, give_last(stats_p));
}

static unsigned begin_collection(const MON_Perf_Config *config, unsigned time_us)
{
    pmk_collect_options options = {sizeof options, finish_collection, NULL, time_us};
    unsigned code = pmk_mon.due_count == MON_MOST_CALLBACKS ? MON_E_BACKLOG : begin_run(config);
    if (code != 0)
        return code;
    int error = pmk_collect_start(&pmk_mon.collection, pmk_mon.events.set, &options,
                                  pmk_mon.collection_memory, sizeof pmk_mon.collection_memory);
    if (error != 0)
        drop_run();
    return pmk_mon_code(error);
}

unsigned int MON_collect_perf_stats(MON_Perf_Config *cfg_p, unsigned int time_us,
                                    MON_Perf_Stats *stats_p, MON_Perf_Cb cb, void *cb_parm)
{
    port_calls port;
    unsigned code = enter(&port);
    if (code == 0)
        code = begin_collection(cfg_p, time_us);
    if (code != 0)
        return leave(&port, code);
    pmk_mon.destination = stats_p;
    pmk_mon.asked_us = time_us;
    pmk_mon.callback.function = cb;
    pmk_mon.callback.parameter = cb_parm;
    if (port.timer_start != NULL) {
        uint64_t run = pmk_mon.runs;
        compat_give(&pmk_mon.lock);
        bool failed = port.timer_start(port.user, time_us) != 0;
        compat_take(&pmk_mon.lock);
        /* One that has finished meanwhile did not need the timer. */
        if (failed && pmk_mon.runs == run && pmk_mon.collection != NULL) {
            drop_run();
            code = MON_E_PORT;
        }
    }
    return leave(&port, code);
}

static uint64_t least(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

/* Brings everything up to date, and returns when that is due again. */
static unsigned poll_started(void)
{
    uint64_t wait_us = PMK_US_PER_SECOND;
    uint64_t clock_hz = pmk_mon.context->config.clock_hz;
    uint64_t collection_us = settle();
    (void)pmk_poll(pmk_mon.context);
    (void)pmk_load_poll(pmk_mon.load, &wait_us);
    if (pmk_mon.events.set != NULL) {
        /* A quarter of a counter's lap leaves room for a late task. */
        uint64_t ticks = least(pmk_safe_ticks(pmk_mon.events.set) / 4, clock_hz);
        wait_us = least(wait_us, pmk_rescale(ticks, clock_hz, PMK_US_PER_SECOND, true));
    }
    return (unsigned)least(wait_us, collection_us);
}

unsigned int MON_poll(void)
{
    mon_callback next = {NULL, NULL};
    compat_take(&pmk_mon.lock);
    unsigned wait_us = pmk_mon.state == MON_STATE_STARTED ? poll_started() : WAIT_UNLESS_STARTED_US;
    if (pmk_mon.state == MON_STATE_STARTED && pmk_mon.due_count > 0) {
        next.function = pmk_mon.due[pmk_mon.first_due].function;
        next.parameter = pmk_mon.due[pmk_mon.first_due].parameter;
        pmk_mon.first_due = (pmk_mon.first_due + 1) % MON_MOST_CALLBACKS;
        pmk_mon.due_count--;
    }
    compat_give(&pmk_mon.lock);
    if (next.function == NULL)
        return wait_us;
    /* One at a time, so that a callback which starts the next collection cannot hold the loop. */
    next.function(next.parameter);
    return 0;
}

void MON_timer(void)
{
    compat_take(&pmk_mon.lock);
    if (pmk_mon.state == MON_STATE_STARTED)
        (void)pmk_poll(pmk_mon.context);
    compat_give(&pmk_mon.lock);
}

unsigned int MON_timer_poll(void)
{
    compat_take(&pmk_mon.lock);
    uint64_t wait_us = pmk_mon.state == MON_STATE_STARTED ? settle() : UINT64_MAX;
    compat_give(&pmk_mon.lock);
    return (unsigned)least(wait_us, PMK_US_PER_SECOND);
}

void MON_idle_enter(void)
{
    compat_take(&pmk_mon.lock);
    (void)pmk_idle_enter(pmk_mon.load);
    compat_give(&pmk_mon.lock);
}

void MON_idle_exit(void)
{
    compat_take(&pmk_mon.lock);
    (void)pmk_idle_exit(pmk_mon.load);
    compat_give(&pmk_mon.lock);
}
