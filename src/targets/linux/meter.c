#include "targets/linux/meter.h"

#include "os/lib/clock.h"

#ifdef PMK_WITH_LINUX

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "targets/linux/cgroups.h"
#include "targets/linux/counts.h"
#include "targets/linux/events.h"
#include "targets/linux/lib/reading.h"
#include "targets/linux/places.h"
#include "targets/linux/scope.h"
#include "targets/register_meter.h"

typedef struct linux_meter {
    meter base;
    linux_events events;
    meter *mapped;
    linux_cgroups cgroups;
    linux_places places;
    pid_t command;
    bool is_on;
    uint64_t since_ns; /* when it was last read or switched */
    uint64_t on_ns;    /* how long it was on between the last read and then */
    uint64_t times[3]; /* PMK_TIME_*, since the last read; or at first, those to subtract */
    bool has_usage;    /* user and system time are those of this whole run */
    bool was_read;
} linux_meter;

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * PMK_NS_PER_SECOND + (uint64_t)time.tv_usec * 1000;
}

static void add_time_on(linux_meter *self)
{
    uint64_t now = pmk_now_ns();
    self->on_ns += self->is_on ? now - self->since_ns : 0;
    self->since_ns = now;
}

static void update_times(linux_meter *self)
{
    struct rusage usage = {0};
    add_time_on(self);
    getrusage(RUSAGE_CHILDREN, &usage);
    self->times[PMK_TIME_ELAPSED] = self->on_ns;
    self->times[PMK_TIME_USER] = nanoseconds(usage.ru_utime) - self->times[PMK_TIME_USER];
    self->times[PMK_TIME_SYSTEM] = nanoseconds(usage.ru_stime) - self->times[PMK_TIME_SYSTEM];
    self->on_ns = 0;
}

static void enable_counters(meter *base, bool on)
{
    linux_meter *self = (linux_meter *)base;
    add_time_on(self);
    self->is_on = on;
    pmk_linux_counters_switch(&self->events.counters, on);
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

static void add_counter(const linux_meter *self, const pmk_linux_counter *counter, record *into)
{
    count *added = linux_add_count(into, &counter->event);
    bool was_off = self->events.counters.scope.switchable && self->times[PMK_TIME_ELAPSED] == 0;
    if (counter->event.class == PMK_LINUX_TIME) {
        add_time(self, &counter->event, added);
    } else if (was_off && counter->descriptor_count > 0) {
        count_degrade(added, PMK_UNAVAILABLE, reason_code(WHY(NEVER_ENABLED)));
        added->coverage = 0;
    } else {
        linux_fill_count(added, counter);
    }
}

static void read_times(linux_meter *self, record *into)
{
    const pmk_linux_scope *scope = &self->events.counters.scope;
    update_times(self);
    self->has_usage = !self->was_read && self->command != 0 && kill(self->command, 0) != 0;
    self->was_read = true;
    into->elapsed_ns = scope->switchable ? self->times[PMK_TIME_ELAPSED] : 0;
    into->has_usage = self->has_usage && scope->kind == PMK_SCOPE_COMMAND;
    into->user_ns = into->has_usage ? self->times[PMK_TIME_USER] : 0;
    into->system_ns = into->has_usage ? self->times[PMK_TIME_SYSTEM] : 0;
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
    read_times(self, into);
    pmk_linux_counters_check_cpus(&self->events.counters);
    count *next_mapped = mapped.counts;
    for (size_t index = 0; index < self->events.count; index++) {
        if (!self->events.is_mapped[index]) {
            pmk_linux_counter_read(counter);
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

/* The records of one cgroup, by place. */
typedef struct splitting {
    const linux_meter *meter;
    record *records;
} splitting;

static void add_share(void *user, size_t place, const pmk_linux_counter *share)
{
    const splitting *job = user;
    /* A time belongs to no place. As in perf, the first one shows it. */
    if (share->event.class != PMK_LINUX_TIME || place == 0)
        add_counter(job->meter, share, &job->records[place]);
}

static void split_cgroup(const linux_meter *self, const linux_cgroup *cgroup, record_list *into)
{
    const pmk_linux_counters *counters = &self->events.counters;
    splitting job = {self, allocate(self->places.count, sizeof *job.records)};
    for (size_t index = 0; index < self->places.count; index++) {
        const linux_place *place = &self->places.items[index];
        record_start(&job.records[index], "interval", NULL);
        job.records[index].cpu = place->cpu;
        job.records[index].place =
            (record_place){copy_string(place->label), place->cpus, copy_string(cgroup->name)};
    }
    for (size_t index = 0; index < counters->count; index++) {
        if (counters->items[index].cgroup == cgroup->descriptor)
            linux_places_share(&self->places, &counters->items[index], add_share, &job);
    }
    for (size_t index = 0; index < self->places.count; index++) {
        if (job.records[index].count_count > 0)
            record_list_take(into, &job.records[index]);
        record_free(&job.records[index]);
    }
    free(job.records);
}

static void split_counts(meter *base, record_list *into)
{
    const linux_meter *self = (linux_meter *)base;
    for (size_t index = 0; index < self->cgroups.count; index++)
        split_cgroup(self, &self->cgroups.items[index], into);
    if (self->cgroups.count == 0)
        split_cgroup(self, &(linux_cgroup){NULL, -1}, into);
}

static int poll_counters(meter *base, pmk_problem *problem)
{
    meter *mapped = ((linux_meter *)base)->mapped;
    return mapped->poll(mapped, problem);
}

static int close_meter(meter *base, pmk_problem *problem)
{
    linux_meter *self = (linux_meter *)base;
    int result = self->mapped != NULL ? self->mapped->close(self->mapped, problem) : 0;
    linux_events_free(&self->events);
    linux_cgroups_free(&self->cgroups);
    linux_places_free(&self->places);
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
            return pmk_spec_label(&event->naming.spec);
    }
    return pmk_text_of("");
}

/* Once in the life of the command, however often it counts. */
static void note_period(const pmk_spec *spec)
{
    static bool told;
    const char *sentence = told ? NULL : pmk_note_on_count(spec);
    if (sentence != NULL)
        note("%.*s: %s", PMK_TEXT(spec->whole), sentence);
    told |= sentence != NULL;
}

static void note_limits(linux_meter *self, bool quiet)
{
    const pmk_linux_counters *counters = &self->events.counters;
    pmk_text shared = first_of_whole_system(&self->events);
    bool user_only = false;
    self->base.counts_nothing = self->mapped == NULL;
    for (size_t index = 0; index < counters->count; index++) {
        const pmk_linux_counter *counter = &counters->items[index];
        note_period(&counter->event.naming.spec);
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

static int open_counters(linux_meter *self, const target_scope *asked, const meter_request *request,
                         pmk_problem *problem)
{
    pmk_linux_counters *counters = &self->events.counters;
    counters->scope.switchable = request->switchable;
    counters->scope.starts_off = request->starts_off;
    if (asked->cgroups.count > 0 &&
        linux_cgroups_assign(&self->cgroups, &asked->cgroups, counters, problem) != 0)
        return -1;
    return linux_events_open(&self->events, asked, request->command, problem);
}

static int check_shared_units(const linux_meter *self, const target_scope *scope,
                              const meter_request *request, pmk_problem *problem)
{
    pmk_text shared = first_of_whole_system(&self->events);
    const event_list *mapped = &self->events.mapped;
    if (shared.length != 0 && (scope_tasks(scope) != NULL || scope->split == SPLIT_BY_THREAD))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "%.*s: its unit serves the whole machine and cannot tell processes apart: "
                        "use -a in place of %s",
                        PMK_TEXT(shared),
                        scope->pids != NULL   ? "-p"
                        : scope->tids != NULL ? "-t"
                                              : "--per-thread");
    if (mapped->count > 0 && (self->base.split != NULL || request->switchable))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "%.*s is on a unit of --pmu, which takes no -A, --per-..., -G, -D or "
                        "--control: count it in a run of its own",
                        PMK_TEXT(mapped->items->whole));
    return 0;
}

static int start(linux_meter *self, target *on, const meter_request *request, pmk_problem *problem)
{
    const target_scope *scope = &on->options->scope;
    pmk_problem children;
    bool lacks_children = !request->quiet && linux_explain_children(scope, &children);
    if (scope->split != SPLIT_NONE || scope->cgroups.count > 0)
        self->base.split = split_counts;
    if (linux_events_resolve(&self->events, on, &request->events, problem) != 0 ||
        check_shared_units(self, scope, request, problem) != 0 ||
        open_counters(self, scope, request, problem) != 0)
        return -1;
    linux_places_find(&self->places, scope->split, &self->events.counters);
    meter_request mapped = {.events = self->events.mapped};
    if (mapped.events.count > 0 &&
        (self->mapped = register_counters.open(on, &mapped, problem)) == NULL)
        return -1;
    note_limits(self, request->quiet);
    if (lacks_children)
        note("%s", children.text);
    update_times(self);
    self->is_on = !request->starts_off;
    return 0;
}

meter *linux_meter_open(target *on, const meter_request *request, pmk_problem *problem)
{
    linux_meter *made = allocate(1, sizeof *made);
    made->base = (meter){.read = read_counters,
                         .poll = poll_counters,
                         .enable = enable_counters,
                         .close = close_meter};
    made->command = request->command != NULL ? request->command->pid : 0;
    if (start(made, on, request, problem) != 0) {
        pmk_problem ignored;
        close_meter(&made->base, &ignored);
        return NULL;
    }
    made->base.poll_ns = made->mapped != NULL ? made->mapped->poll_ns : PMK_NEVER;
    made->base.started_ns = made->since_ns;
    return &made->base;
}

#endif
