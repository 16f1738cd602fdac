/* The load meter: idle hooks and a clock in, windows of load out. */
#include "core/load.h"

#include "core/writer.h"

PMK_STATIC_ASSERT(load_fits, sizeof(pmk_load) <= sizeof(uint64_t) * PMK_LOAD_WORDS);

enum {
    MS_PER_SECOND = 1000
};

void pmk_load_add_windows(pmk_load *load, unsigned value, uint64_t count)
{
    for (unsigned added = 0; added < count && added < load->history.capacity; added++) {
        pmk_load_history_add(&load->history, value);
        if (load->unjudged < load->history.capacity)
            load->unjudged++;
        if (load->doubtful_for > 0 && --load->doubtful_for == 0)
            load->doubt = 0;
    }
}

void pmk_load_doubt(pmk_load *load, int reason)
{
    load->doubt = (int8_t)reason;
    load->doubtful_for = load->history.capacity;
}

/* Gives the time since the last hook to whatever the core was doing, however many windows that
 * spans: a tickless sleep has no poll in it. */
static void account(pmk_follower *self)
{
    pmk_load *load = (pmk_load *)self;
    uint64_t now = pmk_context_now(load->context);
    uint64_t passed = now - load->seen_at;
    uint64_t left = load->window_end - load->seen_at;
    bool busy = !load->idle || load->depth > 0;
    load->seen_at = now;
    if (passed >> 63 != 0) {
        load->window_end += passed;
        pmk_load_doubt(load, PMK_WHY(CLOCK_BACKWARDS));
        load->doubtful_for++; /* it is the unfinished window that is wrong */
        return;
    }
    load->elapsed += passed;
    load->busy += busy ? passed : 0;
    if (passed >= left) {
        uint64_t whole = pmk_divide(passed - left, load->window, &passed);
        uint64_t worked = load->window_busy + (busy ? left : 0);
        pmk_load_add_windows(load, pmk_load_share(worked, load->window), 1);
        pmk_load_add_windows(load, busy ? PMK_LOAD_FULL : 0, whole);
        load->window_end = now - passed + load->window;
        load->window_busy = 0;
    }
    load->window_busy += busy ? passed : 0;
}

static void follow_interrupt(pmk_follower *self, bool entering)
{
    pmk_load *load = (pmk_load *)self;
    if (load->idle && load->depth == (entering ? 0U : 1U))
        account(self);
    if (entering)
        load->depth++;
    else if (load->depth > 0)
        load->depth--;
}

static int choose_source(pmk_load *load)
{
    unsigned source = load->options.source;
#ifdef PMK_WITH_LINUX
    if (source != PMK_LOAD_HOOKS)
        return pmk_load_follow_kernel(load);
#endif
    load->follower.poll = account;
    load->follower.on_interrupt = follow_interrupt;
    return source > PMK_LOAD_HOOKS ? PMK_E_ARGUMENT : 0;
}

int pmk_load_open(pmk_load **load, pmk_context *context, const pmk_load_options *options,
                  uint64_t *memory, size_t bytes)
{
    pmk_load *made = (pmk_load *)(void *)memory;
    if (load == NULL)
        return PMK_E_ARGUMENT;
    int error = context ? pmk_follower_make(context, sizeof *made, memory, bytes) : PMK_E_ARGUMENT;
    *load = NULL;
    if (error == 0 && options != NULL)
        error = pmk_copy_options(&made->options, sizeof made->options, options);
    if (error != 0)
        return error;
    if (made->options.window_ms == 0)
        made->options.window_ms = MS_PER_SECOND;
    made->window =
        pmk_rescale(made->options.window_ms, MS_PER_SECOND, context->config.clock_hz, false);
    if (made->window == 0 || made->options.threshold >= PMK_LOAD_FULL)
        return PMK_E_ARGUMENT;
    error = choose_source(made);
    if (error != 0)
        return error;
    made->context = context;
    made->history.loads = made->loads;
    made->history.capacity = PMK_LOAD_WINDOWS;
    made->follower.report = pmk_load_report;

    uintptr_t lock = pmk_lock();
    made->seen_at = pmk_context_now(context);
    made->window_end = made->seen_at + made->window;
    pmk_follow(context, &made->follower);
    pmk_unlock(lock);
    *load = made;
    return 0;
}

static int check(const pmk_load *load)
{
    return load == NULL ? PMK_E_ARGUMENT : load->context == NULL ? PMK_E_STATE : 0;
}

int pmk_load_close(pmk_load *load)
{
    uintptr_t lock = pmk_lock();
    if (check(load) == 0) {
        pmk_unfollow(load->context, &load->follower);
        load->context = NULL;
    }
    pmk_unlock(lock);
    return 0;
}

static int set_idle(pmk_load *load, bool idle)
{
    uintptr_t lock = pmk_lock();
    int error = check(load);
    if (error == 0 && load->follower.poll == account) {
        account(&load->follower);
        load->idle = idle;
        load->fed = true;
    }
    pmk_unlock(lock);
    return error;
}

int pmk_idle_enter(pmk_load *load)
{
    return set_idle(load, true);
}

int pmk_idle_exit(pmk_load *load)
{
    return set_idle(load, false);
}

static int pass_interrupt(pmk_load *load, bool entering)
{
    uintptr_t lock = pmk_lock();
    int error = check(load);
    if (error == 0 && !entering && load->depth == 0)
        error = PMK_E_STATE;
    if (error == 0)
        follow_interrupt(&load->follower, entering);
    pmk_unlock(lock);
    return error;
}

int pmk_load_interrupt_enter(pmk_load *load)
{
    return pass_interrupt(load, true);
}

int pmk_load_interrupt_exit(pmk_load *load)
{
    return pass_interrupt(load, false);
}

/* Judges windows, oldest first, until one crosses the threshold. */
static bool next_crossing(pmk_load *load, unsigned *value)
{
    bool crossed = false;
    uintptr_t lock = pmk_lock();
    while (!crossed && load->context != NULL && load->unjudged > 0) {
        *value = pmk_load_history_at(&load->history, --load->unjudged);
        crossed = (*value > load->options.threshold) != load->above;
        load->above ^= crossed;
    }
    pmk_unlock(lock);
    return crossed;
}

int pmk_load_poll(pmk_load *load, uint64_t *wait_us)
{
    unsigned value;
    int error = check(load);
    if (error != 0)
        return error;
    pmk_context *context = load->context;
    uintptr_t lock = pmk_lock();
    load->follower.poll(&load->follower);
    uint64_t window_end = load->window_end;
    error = load->failure == PMK_WHY(NO_PASS) ? 0 : load->failure;
    pmk_unlock(lock);

    while (next_crossing(load, &value)) {
        if (load->options.on_threshold != NULL)
            load->options.on_threshold(load, value, value > load->options.threshold,
                                       load->options.user);
    }
    if (wait_us != NULL) {
        lock = pmk_lock();
        uint64_t left = window_end - pmk_context_now(context);
        pmk_unlock(lock);
        *wait_us =
            left >> 63 ? 0 : pmk_rescale(left, context->config.clock_hz, PMK_US_PER_SECOND, true);
    }
    return error;
}

void pmk_load_sum_up(const pmk_load *load, pmk_load_stats *stats)
{
    stats->elapsed_ticks = load->elapsed;
    stats->busy_ticks = load->busy;
    stats->windows = 0;
    stats->last = stats->mean = stats->min = stats->max =
        load->elapsed != 0 ? pmk_load_share(load->busy, load->elapsed) : 0;
    if (load->history.filled != 0)
        pmk_load_history_sum_up(&load->history, stats);
    stats->reason = load->fed ? load->doubt : PMK_WHY(NO_IDLE_HOOK);
    stats->status = stats->reason != 0 ? PMK_SUSPECT : PMK_OK;
    if (load->failure != 0 || load->elapsed == 0) {
        stats->reason = load->failure != 0 ? load->failure : PMK_WHY(NO_PASS);
        stats->status = PMK_UNAVAILABLE;
        stats->last = stats->mean = stats->min = stats->max = 0;
    }
}

int pmk_load_read(pmk_load *load, pmk_load_stats *stats)
{
    int error = stats != NULL ? check(load) : PMK_E_ARGUMENT;
    if (error != 0)
        return error;
    uintptr_t lock = pmk_lock();
    load->follower.poll(&load->follower);
    pmk_load_sum_up(load, stats);
    pmk_unlock(lock);
    return 0;
}
