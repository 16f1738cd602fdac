#include "targets/linux/meter.h"

#include "os/lib/clock.h"

#ifdef PMK_WITH_LINUX

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "targets/linux/events.h"
#include "targets/linux/lib/open.h"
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
    if (event->modes != 0)
        count_degrade(into, PMK_UNAVAILABLE, reason_code(WHY(TIME_HAS_NO_MODES)));
    else if (which == PMK_TIME_ELAPSED || self->has_usage)
        count_add_sample(into, self->times[which], PMK_OK, NO_REASON);
    else
        count_degrade(into, PMK_UNAVAILABLE, reason_code(WHY(TIME_NEEDS_COMMAND)));
}

/* Takes over the id, and gives the longer one. */
static char *add_qualifiers(char *id, pmk_text terms)
{
    for (pmk_term term; pmk_next_term(&terms, &term);) {
        uint64_t value = 1;
        if (pmk_same_name(term.key, "name") || pmk_same_name(term.key, "period") ||
            (term.value.at != NULL && !pmk_parse_unsigned(term.value, 0, &value)))
            continue;
        char *longer = format_string("%s,%.*s=%llu", id, (int)term.key.length, term.key.at,
                                     (unsigned long long)value);
        free(id);
        id = longer;
    }
    return id;
}

/* The canonical name with the modes and qualifiers in effect, or null where that is how it was
 * typed. */
static char *id_of(const pmk_linux_event *event, const linux_event *asked)
{
    const char *typed = asked->typed;
    char *id = NULL;
    char modes[8];
    pmk_buffer letters;
    pmk_write_modes(pmk_buffer_start(&letters, modes, sizeof modes), event->modes);
    if (event->canonical != NULL)
        id = add_qualifiers(format_string("%s%s", event->canonical, modes),
                            pmk_text_of(asked->terms));
    else if (event->modes_unwritten || event->narrowed)
        id = format_string("%s%s", typed, modes);
    if (id != NULL && strcmp(id, typed) != 0)
        return id;
    free(id);
    return NULL;
}

static char *pmu_of(const pmk_linux_event *event)
{
    const pmk_linux_pmu *pmu = event->code_count > 0 ? event->codes->pmu : NULL;
    if (pmu == NULL && event->code_count > 0 && event->class != PMK_LINUX_HARDWARE)
        return copy_string(pmk_linux_is_tracepoint(event) ? "tracepoint" : "software");
    if (pmu == NULL || event->code_count == 1)
        return copy_string(pmu != NULL ? pmu->name : NULL);
    pmk_text family = pmu->role == PMK_PMU_CORE ? pmk_text_of("cpu") : pmk_linux_family_of(pmu);
    return copy_text(family.at, family.length);
}

static void add_tally(const linux_meter *self, pmk_linux_tally *tally, const linux_event *asked,
                      record *into)
{
    const pmk_linux_event *event = &tally->event;
    count *added = record_add_count(into, asked->typed, strlen(asked->typed));
    added->id = id_of(event, asked);
    added->pmu = pmu_of(event);
    added->unit = *event->unit != '\0' ? copy_string(event->unit) : NULL;
    added->scale = event->scale;
    if (event->class == PMK_LINUX_TIME) {
        add_time(self, event, added);
        return;
    }
    uint64_t *parts = allocate(event->code_count, sizeof *parts);
    pmk_linux_reading reading;
    pmk_linux_tally_read(tally, &reading, parts);
    count_add_sample(added, reading.value, reading.status, reason_text(reading.reason));
    added->coverage = reading.coverage;
    added->running_ns = reading.running_ns;
    for (size_t code = 0; event->code_count > 1 && code < event->code_count; code++) {
        if (reading.status != PMK_UNAVAILABLE)
            count_add_part(added, event->codes[code].pmu->name, parts[code]);
    }
    free(parts);
}

static int read_counters(meter *base, record *into, pmk_problem *problem)
{
    linux_meter *self = (linux_meter *)base;
    pmk_linux_tally *tally = self->events.counters.tallies;
    record mapped;
    record_start(&mapped, NULL, NULL);
    /* First, since only this can fail. */
    if (self->mapped != NULL && self->mapped->read(self->mapped, &mapped, problem) != 0)
        return -1;
    update_times(self);
    self->has_usage = !self->taken && self->command != 0 && kill(self->command, 0) != 0;
    self->taken = true;
    pmk_linux_counters_check(&self->events.counters);
    count *next_mapped = mapped.counts;
    for (size_t index = 0; index < self->events.count; index++) {
        if (!self->events.all[index].mapped) {
            add_tally(self, tally++, &self->events.all[index], into);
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

static int close_meter(meter *base, pmk_problem *problem)
{
    linux_meter *self = (linux_meter *)base;
    int result = self->mapped != NULL ? self->mapped->close(self->mapped, problem) : 0;
    linux_events_free(&self->events);
    free(self);
    return result;
}

/* The first event that counts for the whole machine, or null. */
static const char *first_of_whole_system(const linux_events *events)
{
    const pmk_linux_tally *tally = events->counters.tallies;
    for (size_t index = 0; index < events->count; index++) {
        const pmk_linux_event *event = events->all[index].mapped ? NULL : &tally++->event;
        if (event == NULL || (event->whole_system && event->code_count > 0))
            return events->all[index].typed;
    }
    return NULL;
}

static void note_limits(linux_meter *self, bool quiet)
{
    const pmk_linux_counters *counters = &self->events.counters;
    const char *shared = first_of_whole_system(&self->events);
    bool narrowed = false;
    self->base.counts_nothing = self->mapped == NULL;
    for (size_t index = 0; index < counters->tally_count; index++) {
        const pmk_linux_tally *tally = &counters->tallies[index];
        narrowed |= tally->event.narrowed;
        self->base.counts_nothing &=
            tally->counter_count == 0 && tally->event.class != PMK_LINUX_TIME;
    }
    if (narrowed && !quiet) {
        pmk_problem why;
        pmk_linux_explain_user_only(&why);
        note("%s", why.text);
    }
    if (shared != NULL && counters->command != 0 && !quiet)
        note("%s counts for the whole machine while the command runs, not for it alone", shared);
}

static void give_up_on_command(pmk_linux_counters *counters)
{
    for (size_t index = 0; index < counters->tally_count; index++) {
        pmk_linux_event *event = &counters->tallies[index].event;
        if (event->whole_system || event->class == PMK_LINUX_TIME)
            continue;
        pmk_linux_event_free(event);
        snprintf(event->absence, sizeof event->absence,
                 "the kernel counts no program that is set-user-ID, gains capabilities or cannot "
                 "be read: run pmukit with the same privileges, or use -a");
    }
}

static int start(linux_meter *self, target *on, const meter_request *request, pmk_problem *problem)
{
    const target_scope *scope = &on->options->scope;
    pmk_linux_counters *counters = &self->events.counters;
    if (linux_events_resolve(&self->events, on, &request->events, problem) != 0)
        return -1;
    const char *shared = first_of_whole_system(&self->events);
    if (shared != NULL && scope->pids != NULL)
        return pmk_fail(
            problem, PMK_BAD_INPUT,
            "%s: its unit serves the whole machine and cannot tell processes apart: use "
            "-a in place of -p",
            shared);
    counters->pids = scope->pids;
    counters->cpus = scope->cpus;
    if (scope->pids == NULL && scope->cpus == NULL && !scope->all_cpus)
        counters->command = self->command;
    if (request->command != NULL && counters->command != 0 &&
        pmk_program_is_protected(request->command->arguments[0]))
        give_up_on_command(counters);
    if (pmk_linux_counters_open(counters, problem) != 0)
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
