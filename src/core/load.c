/* The load meter: idle hooks and a clock in, windows of load out. */
#include "core/load.h"

#include "core/writer.h"

#if !PMK_LEAN

/* It is null in an image that writes no reports. */
#if !PMK_HOSTED && defined(__GNUC__)
#pragma weak pmk_load_report
#endif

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

static bool is_busy(const pmk_load *load)
{
    return !load->idle || load->depth > 0;
}

/* Gives the time up to `now` to whatever the core was doing. */
static void pass_time(pmk_load *load, uint64_t now)
{
    uint64_t passed = now - load->seen_at;
    load->seen_at = now;
    load->elapsed += passed;
    if (is_busy(load)) {
        load->busy += passed;
        load->window_busy += passed;
    }
}

/* Closes a window that has ended, and skips those after it that the history has no room for: a
 * tickless sleep has no poll in it. Dividing takes long, so it unmasks interrupts meanwhile. */
static PMK_NOINLINE void close_window(pmk_load *load, uint64_t now, uintptr_t lock)
{
    uint64_t end = load->window_end;
    uint64_t worked = load->window_busy + (is_busy(load) ? end - load->seen_at : 0);
    pmk_unlock(lock);
    unsigned share = pmk_load_share(worked, load->window);
    uint64_t unseen = 0;
    if (now - end >= load->window) {
        uint64_t whole = pmk_divide(now - end, load->window, &worked);
        unseen = whole > PMK_LOAD_WINDOWS ? (whole - PMK_LOAD_WINDOWS) * load->window : 0;
    }
    lock = pmk_lock();
    /* Nothing about a window changes once it has ended, but a handler may have closed it. */
    if (load->window_end == end) {
        pass_time(load, end + unseen);
        pmk_load_add_windows(load, share, 1);
        load->window_end = end + unseen + load->window;
        load->window_busy = 0;
    }
    pmk_unlock(lock);
}

/* Accounts for the time up to now, and returns with interrupts masked. */
static uintptr_t account(pmk_load *load)
{
    for (;;) {
        uintptr_t lock = pmk_lock();
        uint64_t now = pmk_context_now(load->context);
        uint64_t passed = now - load->seen_at;
        if (passed >> 63 != 0) {
            load->seen_at = now;
            load->window_end += passed;
            pmk_load_doubt(load, PMK_WHY(CLOCK_BACKWARDS));
            load->doubtful_for++; /* it is the unfinished window that is wrong */
            return lock;
        }
        if (passed < load->window_end - load->seen_at) {
            pass_time(load, now);
            return lock;
        }
        close_window(load, now, lock);
    }
}

static void poll_hooks(pmk_follower *self)
{
    pmk_unlock(account((pmk_load *)self));
}

static void follow_interrupt(pmk_follower *self, bool entering)
{
    pmk_load *load = (pmk_load *)self;
    bool changes_state = load->idle && load->depth == (entering ? 0U : 1U);
    uintptr_t lock = changes_state ? account(load) : pmk_lock();
    if (entering)
        load->depth++;
    else if (load->depth > 0)
        load->depth--;
    pmk_unlock(lock);
}

static int choose_source(pmk_load *load)
{
    unsigned source = load->options.source;
#ifdef PMK_WITH_LINUX
    if (source != PMK_LOAD_HOOKS)
        return pmk_load_follow_kernel(load);
#endif
    load->follower.poll = poll_hooks;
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
    made->follower.read_load = pmk_load_read;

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
    int error = check(load);
    if (error == 0 && load->follower.poll == poll_hooks) {
        uintptr_t lock = account(load);
        load->idle = idle;
        load->fed = true;
        pmk_unlock(lock);
    }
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
    int error = check(load);
    if (error == 0 && !entering && load->depth == 0)
        error = PMK_E_STATE;
    if (error == 0)
        follow_interrupt(&load->follower, entering);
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
    for (bool more = true; more && !crossed;) {
        uintptr_t lock = pmk_lock();
        more = load->context != NULL && load->unjudged > 0;
        if (more) {
            *value = pmk_load_history_at(&load->history, --load->unjudged);
            crossed = (*value > load->options.threshold) != load->above;
            load->above ^= crossed;
        }
        pmk_unlock(lock);
    }
    return crossed;
}

int pmk_load_poll(pmk_load *load, uint64_t *wait_us)
{
    unsigned value = 0;
    int error = check(load);
    if (error != 0)
        return error;
    pmk_context *context = load->context;
    load->follower.poll(&load->follower);
    uintptr_t lock = pmk_lock();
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
    uint32_t version;
    /* With interrupts as they are, and again if a window ended meanwhile. */
    do {
        uintptr_t lock = pmk_lock();
        version = (uint32_t)load->window_end + load->history.next;
        stats->elapsed_ticks = load->elapsed;
        stats->busy_ticks = load->busy;
        stats->reason = load->fed ? load->doubt : PMK_WHY(NO_IDLE_HOOK);
        pmk_unlock(lock);
        stats->windows = 0;
        if (load->history.filled != 0)
            pmk_load_history_sum_up(&load->history, stats);
        else
            stats->last = stats->mean = stats->min = stats->max =
                pmk_load_share(stats->busy_ticks, stats->elapsed_ticks);
        PMK_BARRIER();
    } while (version != (uint32_t)load->window_end + load->history.next);
    stats->status = stats->reason != 0 ? PMK_SUSPECT : PMK_OK;
    if (load->failure != 0 || stats->elapsed_ticks == 0) {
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
    load->follower.poll(&load->follower);
    pmk_load_sum_up(load, stats);
    return 0;
}

#endif
