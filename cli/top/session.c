#include "cli/top/session.h"

#include <stdlib.h>
#include <string.h>

#include "os/signals.h"

#define NEVER UINT64_MAX
#define RETRY_NS (250 * PMK_NS_PER_MS)
#define FIRMWARE_WAIT_NS (20 * PMK_NS_PER_MS)
#define FIRMWARE_PATIENCE_NS (2 * PMK_NS_PER_SECOND)

static bool wants_counters(const view *setup)
{
    for (size_t row = 0; row < setup->count; row++) {
        if (view_counts(setup, row))
            return true;
    }
    return false;
}

static void plan_tending(session *self)
{
    bool needed = self->counters != NULL && self->counters->tend != NULL;
    uint64_t wait_ns = needed ? self->counters->tend_ns : 0;
    if (self->interrupted && wait_ns < RETRY_NS)
        wait_ns = RETRY_NS;
    self->tend_due = needed ? pmk_now_ns() + wait_ns : NEVER;
}

/* Leaves the core running, which attaching, closing a meter and failing to open one do not. */
static int let_run(session *self, int result, pmk_problem *problem)
{
    pmk_problem later;
    if (self->counting.on != NULL)
        result |= target_leave(self->counting.on, result == 0 ? problem : &later);
    return result;
}

static int start_counters(session *self, const view *setup, pmk_problem *problem)
{
    int result = 0;
    if (wants_counters(setup)) {
        free(self->counting.events);
        self->counting.events = view_events(setup);
        self->counters = counting_meter(&self->counting, &self->settings->scope, problem);
        result = self->counters != NULL ? 0 : -1;
    }
    result = let_run(self, result, problem);
    self->taken_ns = pmk_now_ns();
    self->interrupted = self->before_reset = false;
    plan_tending(self);
    return result;
}

static int stop_counters(session *self, pmk_problem *problem)
{
    meter *counters = self->counters;
    self->counters = NULL;
    self->tend_due = NEVER;
    return counters != NULL ? counters->close(counters, problem) : 0;
}

static void discard(count *taken, int reason)
{
    taken->numbers = (pmk_count){.status = PMK_SUSPECT};
    count_set_reason(taken, reason_code(reason));
}

/* Throws away the values that are no counts: those across a reset of the unit, and those across a
 * gap that was long enough to hide one, or a wrap. Returns whether state was lost. */
static bool sift(record *sample)
{
    bool lost = false;
    for (size_t index = 0; index < sample->count_count; index++) {
        count *each = &sample->counts[index];
        if (each->numbers.reason == PMK_WHY(STATE_LOST)) {
            discard(each, WHY(DISCARDED_AFTER_RESET));
            lost = true;
        } else if (each->numbers.reason == PMK_WHY(MAY_HAVE_WRAPPED)) {
            discard(each, WHY(DISCARDED_AFTER_GAP));
        }
    }
    return lost;
}

/* Reaches the target, and sets self->reading if that fails. */
static int reach(session *self, record *sample)
{
    meter *counters = self->counters;
    target *on = self->counting.on;
    bool connected = on == NULL || target_enter(on, &self->trouble) == 0;
    if (connected && (sample != NULL ? counters->take(counters, sample, &self->trouble)
                                     : counters->tend(counters, &self->trouble)) == 0)
        return 0;
    self->reading = connected ? READING_FAILED : READING_DISCONNECTED;
    self->interrupted = true;
    return let_run(self, -1, &self->trouble);
}

static void believe(session *self, record *sample, bool shown)
{
    model_add(&self->seen, &self->setup, sample, shown);
    for (size_t index = 0; index < sample->count_count; index++)
        self->counted |= sample->counts[index].numbers.status != PMK_UNAVAILABLE;
    if (shown && self->reading == READING_GOOD) {
        record_free(&self->latest);
        counting_finish_record(&self->counting, sample);
        self->latest = *sample;
        *sample = (record){0};
    }
}

static int take_sample(session *self, bool shown)
{
    record sample;
    record_start(&sample, "interval", NULL);
    int result = reach(self, &sample);
    if (result == 0) {
        uint64_t now = pmk_now_ns();
        sample.elapsed_ns = now > self->taken_ns ? now - self->taken_ns : 1;
        self->reading = sift(&sample) ? READING_STATE_LOST : READING_GOOD;
        self->losses += self->reading == READING_STATE_LOST;
        if (!self->before_reset)
            believe(self, &sample, shown);
        self->taken_ns = now;
        self->interrupted = self->before_reset = false;
    }
    record_free(&sample);
    plan_tending(self);
    return result;
}

static void program_again(session *self)
{
    pmk_problem ignored;
    target *on = self->counting.on;
    (void)stop_counters(self, &ignored);
    if (on != NULL && target_enter(on, &self->trouble) != 0)
        self->reading = READING_DISCONNECTED;
    else if (start_counters(self, &self->setup, &self->trouble) != 0)
        self->reading = READING_UNPROGRAMMED;
    else if (self->reading != READING_STATE_LOST)
        self->reading = READING_NONE_YET;
}

static void read_counters(session *self)
{
    if (self->counters == NULL || take_sample(self, true) != 0) {
        model_miss(&self->seen, &self->setup);
        self->missed++;
    }
    if (self->counters == NULL || self->reading == READING_STATE_LOST)
        program_again(self);
}

/* Firmware answers when it next passes PMK_LIVE(), so an open question is followed up for a while
 * before anything is said of it. */
static void read_firmware(session *self, uint64_t wait_ns)
{
    pmk_problem why;
    size_t known;
    if (self->firmware_asked_ns == 0)
        self->firmware_asked_ns = pmk_now_ns();
    int got = live_poll(self->firmware, self->counting.on, wait_ns, &why);
    uint64_t now = pmk_now_ns();
    bool patient = got == 0 && now - self->firmware_asked_ns < FIRMWARE_PATIENCE_NS;
    (void)live_records(self->firmware, &known);
    self->firmware_due = patient ? now + RETRY_NS / 2 : NEVER;
    if (got > 0) {
        self->firmware_delay.text[0] = '\0';
        self->firmware_asked_ns = 0;
        self->counted = true;
    } else if (!patient) {
        self->firmware_delay = why;
    } else if (known == 0) {
        pmk_describe(&self->firmware_delay, PMK_FAILED, "waiting for its first answer");
    }
    /* With no counters to read, this is all that tells of the connection. */
    if (!wants_counters(&self->setup)) {
        self->reading = got >= 0 ? READING_GOOD : READING_FAILED;
        self->missed += got < 0;
        self->trouble = self->firmware_delay;
    }
}

void session_update(session *self)
{
    if (self->reading == READING_ENDED)
        return;
    bool ended = self->processes != NULL && !process_watch_alive(self->processes);
    self->reads++;
    record_free(&self->latest);
    if (wants_counters(&self->setup))
        read_counters(self);
    else
        model_miss(&self->seen, &self->setup);
    if (self->firmware != NULL && session_is_failing(self) && wants_counters(&self->setup))
        self->firmware_delay = self->trouble;
    else if (self->firmware != NULL)
        read_firmware(self, self->firmware_wait_ns);
    if (ended)
        self->reading = READING_ENDED;
    /* Keeps to the grid, unless that would leave only a sliver of time to take a rate from. */
    uint64_t now = pmk_now_ns();
    uint64_t interval_ns = self->setup.interval_ns;
    bool on_time = self->update_due <= now && now - self->update_due < interval_ns / 2;
    self->update_due = (on_time ? self->update_due : now) + interval_ns;
}

static uint64_t end_of(const session *self)
{
    uint64_t duration_ns = self->settings->duration_ns;
    return duration_ns != 0 ? self->started_ns + duration_ns : NEVER;
}

uint64_t session_due(const session *self)
{
    uint64_t due = end_of(self);
    if (self->reading == READING_ENDED)
        return due;
    if (self->setup.automatic && self->update_due < due)
        due = self->update_due;
    if (self->firmware_due < due)
        due = self->firmware_due;
    return self->tend_due < due ? self->tend_due : due;
}

bool session_work(session *self)
{
    uint64_t now = pmk_now_ns();
    if (self->reading == READING_ENDED)
        return false;
    if (self->setup.automatic && now >= self->update_due) {
        session_update(self);
        return true;
    }
    if (now >= self->firmware_due)
        read_firmware(self, FIRMWARE_WAIT_NS);
    if (now >= self->tend_due) {
        if (reach(self, NULL) == 0 && session_is_failing(self))
            self->reading = READING_NONE_YET;
        plan_tending(self);
    }
    return false;
}

bool session_is_over(const session *self)
{
    uint64_t updates = self->settings->updates;
    return stop_signal() != 0 || (updates != 0 && self->reads >= updates) ||
           pmk_now_ns() >= end_of(self);
}

void session_reset(session *self)
{
    if (self->counters != NULL && self->reading != READING_ENDED) {
        self->before_reset = true;
        if (take_sample(self, false) == 0 && self->reading == READING_STATE_LOST)
            program_again(self);
    }
    model_reset(&self->seen);
    record_free(&self->latest);
    self->reset_ns = pmk_now_ns();
    self->update_due = self->reset_ns + self->setup.interval_ns;
}

static bool counts_alike(const view *one, const view *other)
{
    char *events[] = {view_events(one), view_events(other)};
    bool alike = one->enabled == other->enabled && strcmp(events[0], events[1]) == 0 &&
                 strcmp(one->metrics, other->metrics) == 0;
    free(events[0]);
    free(events[1]);
    return alike;
}

static int plan_metrics(session *self, const view *setup, pmk_problem *problem)
{
    const char *asked = setup->metrics;
    string_list metrics = {&asked, *asked != '\0'};
    char *events = view_events(setup);
    int result = counting_choose(&self->counting, events, &metrics, problem);
    free(events);
    return result;
}

static int reprogram(session *self, const view *wanted, pmk_problem *problem)
{
    pmk_problem ignored;
    if (self->reading == READING_ENDED)
        return pmk_fail(problem, PMK_BAD_INPUT, "the processes have ended: start top again");
    /* Counters that cannot be reached cannot be given back either. */
    if (self->counters != NULL && take_sample(self, false) != 0)
        return pmk_fail(problem, PMK_FAILED, "not changed, as the target does not answer: %s",
                        self->trouble.text);
    self->reading = READING_NONE_YET;
    if (stop_counters(self, problem) == 0 && plan_metrics(self, wanted, problem) == 0 &&
        start_counters(self, wanted, problem) == 0)
        return 0;
    (void)plan_metrics(self, &self->setup, &ignored);
    program_again(self);
    return -1;
}

int session_apply(session *self, const view *wanted, pmk_problem *problem)
{
    bool alike = counts_alike(&self->setup, wanted);
    if (!alike && reprogram(self, wanted, problem) != 0)
        return -1;
    if (!alike || wanted->interval_ns != self->setup.interval_ns)
        self->update_due = pmk_now_ns() + wanted->interval_ns;
    self->setup = *wanted;
    model_follow(&self->seen, wanted);
    return 0;
}

/* Firmware that counts for itself may have left no counter free, and is still worth watching. */
static int start_usual_counters(session *self, pmk_problem *problem)
{
    while (start_counters(self, &self->setup, problem) != 0) {
        if (self->firmware == NULL || self->setup.count == 0)
            return -1;
        view_remove(&self->setup, self->setup.count - 1);
    }
    return 0;
}

static int start(session *self, const view *setup, bool fill, pmk_problem *problem)
{
    char *asked = view_events(setup);
    /* The chosen events are those asked for, then what the metrics need or the usual ones. */
    const char *added = self->counting.events + (fill ? strlen(asked) : 0);
    bool usual = fill && *asked == '\0' && *setup->metrics == '\0';
    free(asked);
    self->setup = *setup;
    self->counting.quiet = true;
    self->firmware_wait_ns = FIRMWARE_WAIT_NS;
    self->firmware_due = NEVER;
    added += *added == ',';
    if ((fill && *added != '\0' && view_add_events(&self->setup, added, problem) != 0) ||
        (usual ? start_usual_counters(self, problem)
               : start_counters(self, &self->setup, problem)) != 0)
        return -1;
    model_follow(&self->seen, &self->setup);
    self->started_ns = self->reset_ns = self->taken_ns;
    self->update_due = self->started_ns + setup->interval_ns;
    return 0;
}

int session_open(session *self, const top_settings *settings, const view *setup, bool fill,
                 pmk_problem *problem)
{
    const char *texts[] = {view_events(setup), setup->metrics};
    string_list events = {&texts[0], *texts[0] != '\0'};
    string_list metrics = {&texts[1], *texts[1] != '\0'};
    *self = (session){.settings = settings};
    int result = live_open(&self->firmware, &settings->target, problem);
    if (result == 0)
        result = counting_open(&self->counting, &settings->target, &events, &metrics, problem);
    free((char *)texts[0]);
    if (result != 0 || start(self, setup, fill, problem) != 0)
        return -1;
    if (settings->scope.pids != NULL)
        self->processes = process_watch_open(settings->scope.pids);
    return 0;
}

int session_close(session *self, pmk_problem *problem)
{
    pmk_problem later;
    int result = stop_counters(self, problem);
    result |= counting_close(&self->counting, result == 0 ? problem : &later);
    process_watch_close(self->processes);
    live_close(self->firmware);
    model_free(&self->seen);
    record_free(&self->latest);
    return result;
}
