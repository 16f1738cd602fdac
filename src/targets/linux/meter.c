#include "targets/linux/meter.h"

#include "os/lib/clock.h"

#ifdef PMK_WITH_LINUX

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "targets/linux/counts.h"
#include "targets/linux/events.h"
#include "targets/linux/lib/reading.h"
#include "targets/register_meter.h"

typedef struct linux_meter {
    meter base;
    linux_events events;
    meter *mapped;
    pid_t command;
    uint64_t taken_ns;
    uint64_t times[3]; /* PMK_TIME_*, since the last take; or at first, those to subtract */
    bool has_usage;    /* user and system time are those of this whole run */
    bool taken;
} linux_meter;

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * PMK_NS_PER_SECOND + (uint64_t)time.tv_usec * 1000;
}

static void update_times(linux_meter *self)
{
    struct rusage usage = {0};
    uint64_t now = pmk_now_ns();
    getrusage(RUSAGE_CHILDREN, &usage);
    self->times[PMK_TIME_ELAPSED] = now - self->taken_ns;
    self->times[PMK_TIME_USER] = nanoseconds(usage.ru_utime) - self->times[PMK_TIME_USER];
    self->times[PMK_TIME_SYSTEM] = nanoseconds(usage.ru_stime) - self->times[PMK_TIME_SYSTEM];
    self->taken_ns = now;
}

static void add_time(const linux_meter *self, const pmk_linux_event *event, count *into)
{
    uint64_t which = event->codes->config[0];
    into->running_ns = self->times[PMK_TIME_ELAPSED];
    if (event->naming.spec.modes != 0)
        count_degrade(into, PMK_UNAVAILABLE, reason_code(WHY(TIME_HAS_NO_MODES)));
    else if (which == PMK_TIME_ELAPSED || self->has_usage)
        count_add_sample(into, self->times[which], PMK_OK, NO_REASON);
    else
        count_degrade(into, PMK_UNAVAILABLE, reason_code(WHY(TIME_NEEDS_COMMAND)));
}

static void add_counter(const linux_meter *self, pmk_linux_counter *counter, record *into)
{
    count *added = linux_add_count(into, &counter->event);
    if (counter->event.class == PMK_LINUX_TIME) {
        add_time(self, &counter->event, added);
        return;
    }
    pmk_linux_counter_read(counter);
    linux_fill_count(added, counter);
}

static int read_counters(meter *base, record *into, pmk_problem *problem)
{
    linux_meter *self = (linux_meter *)base;
    pmk_linux_counter *counter = self->events.counters.items;
    record mapped;
    record_start(&mapped, NULL, NULL);
    /* First, since only this can fail. */
    if (self->mapped != NULL && self->mapped->read(self->mapped, &mapped, problem) != 0)
        return -1;
    update_times(self);
    self->has_usage = !self->taken && self->command != 0 && kill(self->command, 0) != 0;
    self->taken = true;
    pmk_linux_counters_check_cpus(&self->events.counters);
    count *next_mapped = mapped.counts;
    for (size_t index = 0; index < self->events.count; index++) {
        if (!self->events.is_mapped[index]) {
            add_counter(self, counter++, into);
        } else if (next_mapped != NULL) {
            count *added = record_add_count(into, "", 0);
            count blank = *added;
            *added = *next_mapped;
            *next_mapped++ = blank;
        }
    }
    record_free(&mapped);
    return 0;
}

static int poll_counters(meter *base, pmk_problem *problem)
{
    meter *mapped = ((linux_meter *)base)->mapped;
    return mapped->poll(mapped, problem);
}

/* Each event takes a descriptor for each thread or CPU. */
static int close_meter(meter *base, pmk_problem *problem)
{
    linux_meter *self = (linux_meter *)base;
    int result = self->mapped != NULL ? self->mapped->close(self->mapped, problem) : 0;
    linux_events_free(&self->events);
    free(self);
    return result;
}

/* The first event that counts for the whole machine; or an empty text. */
static pmk_text first_of_whole_system(const linux_events *events)
{
    const pmk_linux_counter *counter = events->counters.items;
    for (size_t index = 0; index < events->count; index++) {
        if (events->is_mapped[index])
            return events->mapped.items->whole;
        const pmk_linux_event *event = &counter++->event;
        if (event->whole_system && event->code_count > 0)
            return pmk_linux_label(&event->naming.spec);
    }
    return pmk_text_of("");
}

static void note_limits(linux_meter *self, bool quiet)
{
    const pmk_linux_counters *counters = &self->events.counters;
    pmk_text shared = first_of_whole_system(&self->events);
    bool user_only = false;
    self->base.counts_nothing = self->mapped == NULL;
    for (size_t index = 0; index < counters->count; index++) {
        const pmk_linux_counter *counter = &counters->items[index];
        user_only |= counter->event.user_only;
        self->base.counts_nothing &=
            counter->descriptor_count == 0 && counter->event.class != PMK_LINUX_TIME;
    }
    if (user_only && !quiet) {
        pmk_problem why;
        pmk_linux_explain_user_only(&why);
        note("%s", why.text);
    }
    if (shared.length != 0 && counters->scope.kind == PMK_SCOPE_COMMAND && !quiet)
        note("%.*s counts for the whole machine while the command runs, not for it alone",
             PMK_TEXT(shared));
}

static int start(linux_meter *self, target *on, const meter_request *request, pmk_problem *problem)
{
    const target_scope *scope = &on->options->scope;
    if (linux_events_resolve(&self->events, on, &request->events, problem) != 0)
        return -1;
    pmk_text shared = first_of_whole_system(&self->events);
    if (shared.length != 0 && scope->pids != NULL)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "%.*s: its unit serves the whole machine and cannot tell processes apart: "
                        "use -a in place of -p",
                        PMK_TEXT(shared));
    if (linux_events_open(&self->events, scope, request->command, problem) != 0)
        return -1;
    meter_request mapped = {.events = self->events.mapped};
    if (mapped.events.count > 0 &&
        (self->mapped = register_counters.open(on, &mapped, problem)) == NULL)
        return -1;
    note_limits(self, request->quiet);
    update_times(self);
    return 0;
}

meter *linux_meter_open(target *on, const meter_request *request, pmk_problem *problem)
{
    linux_meter *made = allocate(1, sizeof *made);
    made->base = (meter){.read = read_counters, .poll = poll_counters, .close = close_meter};
    made->command = request->command != NULL ? request->command->pid : 0;
    if (start(made, on, request, problem) != 0) {
        pmk_problem ignored;
        close_meter(&made->base, &ignored);
        return NULL;
    }
    made->base.poll_ns = made->mapped != NULL ? made->mapped->poll_ns : PMK_NEVER;
    made->base.started_ns = made->taken_ns;
    return &made->base;
}

#endif
