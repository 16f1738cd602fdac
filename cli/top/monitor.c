#include "cli/top/monitor.h"

#include <stdlib.h>
#include <string.h>

#include "measure/counters.h"
#include "measure/firmware.h"
#include "os/lib/clock.h"
#include "targets/schemes.h"

/* Firmware answers when it next passes PMK_LIVE(). The screen does not wait long for that, and says
 * nothing of a late answer for a while. */
#define FIRMWARE_WAIT_NS (20 * PMK_NS_PER_MS)
#define FIRMWARE_PATIENCE_NS (2 * PMK_NS_PER_SECOND)

/* Firmware seldom changes which counters it runs, and on some cores each look is a halt. */
#define LOOK_EVERY_NS (5 * PMK_NS_PER_SECOND)

const option_group top_place_groups[] = {
    {scope_option_rows, offsetof(top_settings, target)},
    {target_option_rows, offsetof(top_settings, target)},
    {chip_option_rows, offsetof(top_settings, target)},
    {0},
};

const source *monitor_link(const monitor *self)
{
    return self->counters != NULL ? self->counters : self->firmware;
}

const char *monitor_trouble(const monitor *self)
{
    const source *link = monitor_link(self);
    bool failing = link != NULL && source_is_failing(link) && link->state != SOURCE_UNANSWERED;
    return failing ? link->trouble.text : NULL;
}

const char *monitor_firmware_delay(const monitor *self)
{
    const source *firmware = self->firmware;
    if (firmware == NULL)
        return NULL;
    if (firmware->state == SOURCE_WAITING && firmware->records.count == 0)
        return "waiting for its first answer";
    return source_is_failing(firmware) ? firmware->trouble.text : NULL;
}

static void discard(count *taken, int reason)
{
    taken->numbers = (pmk_count){.status = PMK_SUSPECT};
    count_set_reason(taken, reason_code(reason));
}

/* Throws away the values that are no counts: those across a reset of the unit, and those across a
 * gap that was long enough to hide one, or a wrap. Returns whether state was lost. */
static bool discard_unsound(record *reading)
{
    bool lost = false;
    for (size_t index = 0; index < reading->count_count; index++) {
        count *each = &reading->counts[index];
        if (each->numbers.reason == PMK_WHY(STATE_LOST)) {
            discard(each, WHY(DISCARDED_AFTER_RESET));
            lost = true;
        } else if (each->numbers.reason == PMK_WHY(MAY_HAVE_WRAPPED)) {
            discard(each, WHY(DISCARDED_AFTER_GAP));
        }
    }
    return lost;
}

/* Adds the counters' fresh reading to the totals. If `shown`, it is an update too. */
static void take_reading(monitor *self, bool shown)
{
    record *reading = self->counters->records.items;
    bool lost = discard_unsound(reading);
    bool before_reset = self->before_reset;
    self->losses += lost;
    self->wants_look |= lost;
    self->before_reset = false;
    if (before_reset)
        return;
    model_add(&self->seen, &self->setup, reading, shown);
    for (size_t index = 0; index < reading->count_count; index++)
        self->counted |= reading->counts[index].numbers.status != PMK_UNAVAILABLE;
    if (shown && !lost) {
        plan_finish_record(&self->plan, self->session.on, reading);
        self->latest = *reading;
        *reading = (record){0};
    }
}

static void follow_schedule(monitor *self)
{
    bool updating = self->setup.automatic && !self->ended;
    self->session.schedule.interval_ns = updating ? self->setup.interval_ns : 0;
    session_restart_interval(&self->session);
}

static enum ending on_reading(void *owner, pmk_problem *problem)
{
    monitor *self = owner;
    (void)problem;
    self->reads++;
    record_free(&self->latest);
    if (self->counters != NULL && self->counters->fresh) {
        take_reading(self, true);
    } else {
        model_miss(&self->seen, &self->setup);
        self->missed += self->counters != NULL || monitor_trouble(self) != NULL;
    }
    self->wants_look |= pmk_now_ns() - self->found.looked_ns >= LOOK_EVERY_NS;
    self->ended = self->session.read_to_end;
    if (self->ended)
        follow_schedule(self);
    return self->reads == self->settings->updates ? FINISHED : GOING_ON;
}

enum ending monitor_update(monitor *self)
{
    pmk_problem none;
    self->wants_look = true;
    return self->ended ? GOING_ON : session_read(&self->session, &none);
}

/* Brings the totals up to date, without an update. Returns whether the target answered. */
static bool catch_up(monitor *self)
{
    if (self->counters == NULL || !self->counters->started || self->ended)
        return true;
    session_read_source(&self->session, self->counters);
    if (self->counters->fresh)
        take_reading(self, false);
    return self->counters->fresh;
}

void monitor_reset(monitor *self)
{
    self->before_reset = !catch_up(self);
    model_reset(&self->seen);
    record_free(&self->latest);
    self->reset_ns = pmk_now_ns();
    follow_schedule(self);
}

/* Counts what the view says in place of what was counted, and leaves the core running. After a
 * failure to start, the session goes on trying. */
static int count_view(monitor *self, const view *setup, pmk_problem *problem)
{
    meter_request request = {.events = view_events(setup), .quiet = true};
    pmk_problem later;
    int result = session_remove(&self->session, self->counters, problem);
    self->counters = NULL;
    self->before_reset = false;
    if (result == 0 && setup->enabled && request.events.count > 0) {
        self->counters = counters_source(&request);
        result = session_add(&self->session, self->counters, problem);
    }
    event_list_free(&request.events);
    return result | target_leave(self->session.on, result == 0 ? problem : &later);
}

static int plan_view(monitor *self, const view *setup, pmk_problem *problem)
{
    const char *asked = setup->metrics;
    event_list events = view_events(setup);
    int result = plan_counting(&self->plan, self->session.on, &events,
                               &(string_list){&asked, *asked != '\0'}, problem);
    event_list_free(&events);
    return result;
}

static bool counts_alike(const view *one, const view *other)
{
    char *events[] = {view_events_text(one), view_events_text(other)};
    bool alike = one->enabled == other->enabled && strcmp(events[0], events[1]) == 0 &&
                 strcmp(one->metrics, other->metrics) == 0;
    free(events[0]);
    free(events[1]);
    return alike;
}

static int reprogram(monitor *self, const view *wanted, pmk_problem *problem)
{
    pmk_problem ignored;
    if (self->ended)
        return pmk_fail(problem, PMK_BAD_INPUT, "the processes have ended: start top again");
    /* Counters that cannot be reached cannot be given back either. */
    if (!catch_up(self))
        return pmk_fail(problem, PMK_FAILED, "not changed, as the target does not answer: %s",
                        self->counters->trouble.text);
    if (plan_view(self, wanted, problem) != 0)
        return -1;
    if (count_view(self, wanted, problem) == 0)
        return 0;
    (void)plan_view(self, &self->setup, &ignored);
    (void)count_view(self, &self->setup, &ignored);
    return -1;
}

static void take_view(monitor *self, const view *setup)
{
    self->setup = *setup;
    model_follow(&self->seen, setup);
    for (size_t row = 0; row < setup->count; row++) {
        free(self->seen.rows[row].label);
        self->seen.rows[row].label =
            found_label(&self->found, self->session.on, &setup->counters[row].event);
    }
}

int monitor_apply(monitor *self, const view *wanted, pmk_problem *problem)
{
    bool alike = counts_alike(&self->setup, wanted);
    bool on_time = wanted->interval_ns == self->setup.interval_ns &&
                   wanted->automatic == self->setup.automatic;
    if (!alike && reprogram(self, wanted, problem) != 0)
        return -1;
    take_view(self, wanted);
    if (!alike || !on_time)
        follow_schedule(self);
    return 0;
}

/* Whether a row waits for a counter that the firmware did not run when counting began. */
static bool awaits_firmware(const monitor *self)
{
    for (size_t row = 0; row < self->setup.count; row++) {
        if (self->seen.rows[row].reason.code == WHY(NOT_RUN_BY_FIRMWARE))
            return true;
    }
    return false;
}

bool monitor_follow_firmware(monitor *self)
{
    pmk_problem ignored; /* the next update meets it again */
    if (!self->wants_look || !self->setup.enabled || monitor_trouble(self) != NULL)
        return false;
    self->wants_look = false;
    bool changed = found_look(&self->found, self->session.on);
    (void)target_leave(self->session.on, &ignored);
    if (!changed)
        return false;
    view wanted = self->setup;
    found_add_rows(&self->found, &wanted);
    if ((wanted.count == self->setup.count && !awaits_firmware(self)) ||
        reprogram(self, &wanted, &ignored) == 0)
        take_view(self, &wanted);
    return true;
}

/* Adds what the plan has beyond the view's events: those of the metrics, or the usual ones. */
static int fill_view(monitor *self, pmk_problem *problem)
{
    event_list asked = view_events(&self->setup);
    const event_list *planned = &self->plan.events;
    size_t known = asked.count;
    event_list_free(&asked);
    for (size_t index = known; index < planned->count; index++) {
        if (view_add_event(&self->setup, &planned->items[index], problem) != 0)
            return -1;
    }
    return 0;
}

static int start_counting(monitor *self, bool fill, pmk_problem *problem)
{
    bool usual = fill && self->setup.count == 0 && *self->setup.metrics == '\0';
    if (plan_view(self, &self->setup, problem) != 0 || (fill && fill_view(self, problem) != 0))
        return -1;
    (void)found_look(&self->found, self->session.on);
    /* Firmware that counts for itself may have left no counter free, and is still worth watching.
     */
    bool can_do_without = usual && (self->firmware != NULL || self->found.running.count > 0);
    for (size_t own = self->setup.count;; view_remove(&self->setup, --own)) {
        found_add_rows(&self->found, &self->setup);
        if (count_view(self, &self->setup, problem) == 0)
            break;
        if (!can_do_without || own == 0)
            return -1;
    }
    return 0;
}

int monitor_open(monitor *self, const top_settings *settings, const view *setup, bool fill,
                 pmk_problem *problem)
{
    *self = (monitor){.settings = settings, .setup = *setup};
    self->session = (session){.schedule = {.duration_ns = settings->duration_ns,
                                           .answer_ns = FIRMWARE_WAIT_NS,
                                           .patience_ns = FIRMWARE_PATIENCE_NS},
                              .quiet = true,
                              .on_reading = on_reading,
                              .owner = self};
    if (firmware_source(&self->firmware, &settings->target, problem) != 0 ||
        (self->session.on = target_open(&settings->target, problem)) == NULL ||
        start_counting(self, fill, problem) != 0 ||
        (self->firmware != NULL && session_add(&self->session, self->firmware, problem) != 0))
        return -1;
    take_view(self, &self->setup);
    follow_schedule(self);
    session_begin(&self->session);
    self->reset_ns = self->session.started_ns;
    return 0;
}

int monitor_close(monitor *self, pmk_problem *problem)
{
    pmk_problem later;
    int result = session_remove(&self->session, self->counters, problem);
    (void)session_remove(&self->session, self->firmware, &later);
    result |= target_close(self->session.on, result == 0 ? problem : &later);
    plan_free(&self->plan);
    found_free(&self->found);
    model_free(&self->seen);
    record_free(&self->latest);
    return result;
}
