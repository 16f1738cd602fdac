#include "measure/session.h"

#include <assert.h>
#include <stdlib.h>

#include "os/progress.h"
#include "os/signals.h"
#include "targets/run_control.h"

#define POLL_RETRY_NS (250 * PMK_NS_PER_MS)
#define READ_RETRY_NS (100 * PMK_NS_PER_MS)
#define FIRST_PAUSE_NS (2 * PMK_NS_PER_MS)
#define LONGEST_PAUSE_NS (100 * PMK_NS_PER_MS)
#define USUAL_TIMEOUT_NS (5 * PMK_NS_PER_SECOND)

enum {
    REQUIRED_READING_TRIES = 3
};

#define EACH_SOURCE(each, self)                                                                    \
    for (source * (each) = (self)->sources; (each) != NULL; (each) = (each)->next)

static void plan_poll(source *of)
{
    uint64_t wait_ns = of->poll_ns;
    if (source_is_failing(of) && wait_ns < POLL_RETRY_NS)
        wait_ns = POLL_RETRY_NS;
    of->poll_due =
        of->started && of->type->poll != NULL ? pmk_time_after(pmk_now_ns(), wait_ns) : PMK_NEVER;
}

static bool enter(source *of)
{
    return of->type->runs_core || target_enter(of->on, &of->trouble) == 0;
}

/* Lets the core run on. The trouble of a step that has failed already is the one to keep. */
static enum step leave(source *of, enum step step)
{
    pmk_problem later;
    if (of->type->runs_core || target_leave(of->on, step >= STEP_OK ? &of->trouble : &later) == 0)
        return step;
    return step >= STEP_OK ? STEP_FAILED : step;
}

static int start(source *of, pmk_problem *problem)
{
    assert(!of->started);
    of->read_ns = pmk_now_ns();
    of->started = of->type->start == NULL || of->type->start(of, problem) == 0;
    of->state = of->started ? SOURCE_READY : SOURCE_STOPPED;
    plan_poll(of);
    return of->started ? 0 : -1;
}

static int stop(source *of, pmk_problem *problem)
{
    bool was_started = of->started;
    of->started = false;
    of->poll_due = of->answer_due = PMK_NEVER;
    return was_started && of->type->stop != NULL ? of->type->stop(of, problem) : 0;
}

/* A unit that was reset counts nothing until it is programmed again. */
static void restart(source *of)
{
    pmk_problem ignored;
    (void)stop(of, &ignored);
    if (!enter(of))
        of->state = SOURCE_DISCONNECTED;
    else if (leave(of, start(of, &of->trouble) == 0 ? STEP_OK : STEP_FAILED) != STEP_OK)
        of->state = of->started ? SOURCE_FAILED : SOURCE_STOPPED;
}

int session_add(session *self, source *added, pmk_problem *problem)
{
    source **end = &self->sources;
    while (*end != NULL)
        end = &(*end)->next;
    *end = added;
    added->on = self->on;
    added->answer_due = PMK_NEVER;
    if (start(added, &added->trouble) == 0 && leave(added, STEP_OK) == STEP_OK)
        return 0;
    *problem = added->trouble;
    return -1;
}

int session_remove(session *self, source *gone, pmk_problem *problem)
{
    source **link = &self->sources;
    if (gone == NULL)
        return 0;
    while (*link != NULL && *link != gone)
        link = &(*link)->next;
    *link = gone->next;
    int result = stop(gone, problem);
    if (gone->type->release != NULL)
        gone->type->release(gone);
    record_list_free(&gone->records);
    free(gone);
    return result;
}

/* Says once that a source has begun to fail. */
static void tell_of_trouble(const session *self, const source *of, bool was_failing)
{
    if (self->quiet || was_failing || !source_is_failing(of))
        return;
    /* No sample will cover this one, and the last reading gives the cause. */
    if (self->schedule.interval_ns == 0 && target_firmware_has_ended(self->on))
        return;
    progress_clear();
    note(of->started ? "missed a sample, which the next will cover: %s"
                     : "counting has stopped, and each interval will try to start it again: %s",
         of->trouble.text);
}

/* One attempt to read. */
static enum step try_reading(source *from, enum ending ending)
{
    if (!enter(from)) {
        from->state = SOURCE_DISCONNECTED;
        return STEP_FAILED;
    }
    from->read_ns = pmk_now_ns();
    enum step step = leave(from, from->type->read(from, ending, &from->trouble));
    from->fresh = step >= STEP_OK && step != STEP_PENDING;
    from->state = from->fresh ? SOURCE_READ : step < STEP_OK ? SOURCE_FAILED : SOURCE_UNANSWERED;
    if (from->fresh)
        from->asked_ns = 0;
    else if (from->asked_ns == 0)
        from->asked_ns = from->read_ns;
    return step;
}

/* Asks again while the reading is pending, less and less often. No signal ends this wait, as the
 * last results are wanted after Ctrl-C too. */
static enum step await_reading(source *from, enum ending ending, uint64_t wait_ns)
{
    uint64_t deadline_ns = pmk_now_ns() + wait_ns;
    uint64_t pause_ns = FIRST_PAUSE_NS;
    enum step step;
    for (uint64_t now; (step = try_reading(from, ending)) == STEP_PENDING &&
                       (now = pmk_now_ns()) < deadline_ns;) {
        pmk_sleep_ns(pmk_earliest(pause_ns, deadline_ns - now));
        pause_ns = pmk_earliest(2 * pause_ns, LONGEST_PAUSE_NS);
    }
    return step;
}

static void read_source(session *self, source *from, uint64_t wait_ns)
{
    bool was_failing = source_is_failing(from);
    bool was_stopped = !from->started;
    from->fresh = false;
    enum step step = was_stopped ? STEP_STATE_LOST : await_reading(from, GOING_ON, wait_ns);
    uint64_t now = pmk_now_ns();
    bool patient = step == STEP_PENDING && now - from->asked_ns < self->schedule.patience_ns;
    from->answer_due = patient ? now + LONGEST_PAUSE_NS : PMK_NEVER;
    if (patient)
        from->state = SOURCE_WAITING;
    if (step == STEP_STATE_LOST)
        restart(from);
    if (step == STEP_STATE_LOST && !was_stopped && from->state == SOURCE_READY)
        from->state = SOURCE_RESTARTED;
    plan_poll(from);
    tell_of_trouble(self, from, was_failing);
}

void session_read_source(session *self, source *from)
{
    read_source(self, from, self->schedule.answer_ns);
}

/* The next point on the grid, so that lateness does not add up. One that would leave only a sliver
 * of time to take a rate from is skipped. */
static void plan_reading(session *self)
{
    uint64_t interval_ns = self->schedule.interval_ns;
    uint64_t earliest_ns = pmk_now_ns();
    EACH_SOURCE (each, self) {
        if (each->type->awaited == NULL && each->read_ns + interval_ns / 2 > earliest_ns)
            earliest_ns = each->read_ns + interval_ns / 2;
    }
    self->reading_due = PMK_NEVER;
    if (interval_ns != 0)
        self->reading_due = earliest_ns + interval_ns - (earliest_ns - self->grid_ns) % interval_ns;
}

enum ending session_read(session *self, pmk_problem *problem)
{
    const source *failed = NULL;
    bool out_of_turn = pmk_now_ns() < self->reading_due;
    self->read_to_end = target_has_ended(self->on);
    EACH_SOURCE (each, self) {
        /* A target that has just failed one source is not waited for again. */
        if (failed != NULL) {
            each->fresh = false;
            each->state = failed->state == SOURCE_DISCONNECTED ? failed->state : SOURCE_FAILED;
            each->trouble = failed->trouble;
            continue;
        }
        session_read_source(self, each);
        if (source_is_failing(each) && each->state != SOURCE_UNANSWERED)
            failed = each;
    }
    if (out_of_turn)
        session_restart_interval(self);
    else
        plan_reading(self);
    return self->on_reading != NULL ? self->on_reading(self->owner, problem) : GOING_ON;
}

void session_restart_interval(session *self)
{
    uint64_t interval_ns = self->schedule.interval_ns;
    self->grid_ns = pmk_now_ns();
    self->reading_due = interval_ns != 0 ? pmk_time_after(self->grid_ns, interval_ns) : PMK_NEVER;
}

void session_begin(session *self)
{
    session_restart_interval(self);
    self->started_ns = self->sources != NULL ? self->sources->read_ns : self->grid_ns;
}

static enum ending poll_source(session *self, source *of, uint64_t until_ns, pmk_problem *problem)
{
    bool was_failing = source_is_failing(of);
    uint64_t began_ns = pmk_now_ns();
    bool connected = enter(of);
    enum step step =
        connected ? leave(of, of->type->poll(of, until_ns, &of->trouble)) : STEP_FAILED;
    if (step == STEP_BROKEN) {
        *problem = of->trouble;
        return BROKEN;
    }
    if (step != STEP_FAILED && of->failed_ns != 0)
        of->outage_ns += began_ns - of->failed_ns;
    if (step != STEP_FAILED || of->failed_ns == 0)
        of->failed_ns = step == STEP_FAILED ? began_ns : 0;
    if (step == STEP_FAILED)
        of->state = connected ? SOURCE_FAILED : SOURCE_DISCONNECTED;
    else if (was_failing)
        of->state = SOURCE_READY;
    plan_poll(of);
    tell_of_trouble(self, of, was_failing);
    return step == STEP_FINISHED ? FINISHED : GOING_ON;
}

static uint64_t end_after(const session *self, uint64_t span_ns)
{
    return span_ns != 0 ? pmk_time_after(self->started_ns, span_ns) : PMK_NEVER;
}

static enum ending do_what_is_due(session *self, uint64_t end_ns, pmk_problem *problem)
{
    uint64_t now = pmk_now_ns();
    enum ending ending = GOING_ON;
    if (now >= self->reading_due)
        return session_read(self, problem);
    EACH_SOURCE (each, self) {
        if (now >= each->answer_due)
            read_source(self, each, 0);
        if (now >= each->poll_due && ending == GOING_ON)
            ending = poll_source(self, each, pmk_earliest(end_ns, self->reading_due), problem);
    }
    return ending;
}

enum ending session_run(session *self, session_wait wait, void *user, pmk_problem *problem)
{
    enum ending ending = GOING_ON;
    while (ending == GOING_ON) {
        uint64_t duration_end = end_after(self, self->schedule.duration_ns);
        uint64_t end_ns = pmk_earliest(duration_end, end_after(self, self->schedule.timeout_ns));
        uint64_t due = pmk_earliest(end_ns, self->reading_due);
        EACH_SOURCE (each, self)
            due = pmk_earliest(due, pmk_earliest(each->poll_due, each->answer_due));
        if (wait != NULL)
            ending = wait(user, due);
        else if (!sleep_until(due))
            ending = INTERRUPTED;
        if (ending == GOING_ON && pmk_now_ns() >= end_ns)
            ending = end_ns == duration_end ? DURATION_OVER : TIMED_OUT;
        if (ending == GOING_ON)
            ending = do_what_is_due(self, end_ns, problem);
    }
    return ending;
}

static bool require_reading(source *from, enum ending ending)
{
    uint64_t timeout_ns = from->on->options->timeout_ns;
    uint64_t left_ns = timeout_ns != 0 ? timeout_ns : USUAL_TIMEOUT_NS;
    from->fresh = false;
    for (int failures = 0; from->started;) {
        uint64_t slice_ns = pmk_earliest(left_ns, PMK_NS_PER_SECOND);
        enum step step = await_reading(from, ending, slice_ns);
        if (from->fresh || step == STEP_BROKEN || stop_signal() != 0)
            break;
        if (step == STEP_PENDING && (left_ns -= slice_ns) > 0)
            progress_show("waiting for %s", from->type->awaited);
        else if (step == STEP_PENDING || ++failures == REQUIRED_READING_TRIES ||
                 !sleep_until(pmk_now_ns() + READ_RETRY_NS))
            break;
    }
    return from->fresh;
}

int session_require_reading(session *self, enum ending ending, pmk_problem *problem)
{
    EACH_SOURCE (each, self) {
        if (!require_reading(each, ending)) {
            *problem = each->trouble;
            return -1;
        }
    }
    return 0;
}
