#include "targets/linux/events.h"

#ifdef PMK_WITH_LINUX

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "hosted/meaning.h"
#include "targets/linux/imported.h"
#include "targets/linux/lib/available.h"
#include "targets/linux/lib/resolve.h"
#include "targets/linux/lib/tracepoints.h"
#include "targets/linux/scope.h"

typedef struct sorter {
    linux_events *into;
    const target *on;
    pmk_problem *problem;
    pmk_spec spec;
    char *pattern; /* of tracepoints */
    int result;
} sorter;

static void note_place(linux_events *self, bool mapped)
{
    self->is_mapped = reallocate(self->is_mapped, self->count + 1, sizeof *self->is_mapped);
    self->is_mapped[self->count++] = mapped;
}

static int add_kernel_event(sorter *job, const pmk_spec *spec)
{
    linux_events *self = job->into;
    if (self->count >= MOST_EVENTS)
        return refuse_many_events(job->problem);
    pmk_spec expanded = *spec;
    if (linux_expand_imported(&self->counters.machine, &expanded, job->problem) != 0)
        return -1;
    int error = pmk_linux_counters_add(&self->counters, &expanded, job->problem);
    if (error == PMK_E_EVENT) {
        pmk_linux_suggest(&self->counters.machine, spec, job->problem);
        linux_suggest_imported(&self->counters.machine, spec, job->problem);
    }
    note_place(self, false);
    return error == 0 ? 0 : -1;
}

static void add_if_matching(void *user, const pmk_linux_listing *tracepoint)
{
    sorter *job = user;
    pmk_spec spec = job->spec;
    if (job->result != 0 || fnmatch(job->pattern, tracepoint->name, 0) != 0)
        return;
    spec.whole = spec.name = pmk_text_of(tracepoint->name);
    spec.terms = (pmk_text){0};
    event_keep(&spec);
    spec.terms = job->spec.terms;
    job->result = add_kernel_event(job, &spec);
}

/* Returns whether it was a pattern, such as sched:*, that matched something. */
static bool add_tracepoints(sorter *job)
{
    size_t before = job->into->count;
    job->pattern = copy_text(job->spec.name.at, job->spec.name.length);
    if (job->spec.unit.length == 0 && strpbrk(job->pattern, "*?") != NULL)
        pmk_tracepoint_list(add_if_matching, job);
    free(job->pattern);
    return job->into->count > before;
}

/* The unit of --pmu that the spec is for, or null. A bare portable name is the kernel's. */
static const pmk_unit *mapped_unit(const sorter *job)
{
    const pmk_spec *spec = &job->spec;
    if (spec->unit.length == 0 && pmk_portable_index(spec->name) >= 0)
        return NULL;
    for (const pmk_unit *unit = job->on->context->units; unit != NULL; unit = unit->next) {
        pmk_request request = {0};
        int error = 0;
        if (unit->route != NULL &&
            (pmk_resolve(unit, spec, &request, &error) != PMK_FIT_NONE || error == PMK_E_EVENT) &&
            (error != PMK_E_EVENT || spec->unit.length != 0))
            return unit;
    }
    return NULL;
}

static int add_mapped_event(sorter *job, const pmk_unit *unit)
{
    const pmk_spec *spec = &job->spec;
    pmk_linux_event event = {0};
    pmk_problem ignored;
    int error = spec->unit.length == 0
                    ? pmk_linux_resolve(&job->into->counters.machine, spec, &event, &ignored)
                    : PMK_E_EVENT;
    bool on_core_too = error == PMK_WHY(AMBIGUOUS) ||
                       (error == 0 && event.class != PMK_LINUX_KERNEL_SIDE && !event.whole_system);
    pmk_linux_event_free(&event);
    if (on_core_too) {
        pmk_describe(job->problem, PMK_BAD_INPUT, "%.*s: it fits more than one unit: write ",
                     PMK_TEXT(spec->whole));
        pmk_append_meaning(job->problem, "core",
                           pmk_linux_core_kind(job->into->counters.machine.chip), spec);
        pmk_problem_append(job->problem, ", or ");
        pmk_append_meaning(job->problem, unit->name, unit->kind, spec);
        return -1;
    }
    if (spec->group != 0 && spec->modes != 0)
        return pmk_fail(job->problem, PMK_BAD_INPUT,
                        "%.*s is on a unit of --pmu: take it out of the group with modes",
                        PMK_TEXT(spec->whole));
    event_list_add(&job->into->mapped, spec);
    note_place(job->into, true);
    return 0;
}

int linux_events_resolve(linux_events *self, const target *on, const event_list *list,
                         pmk_problem *problem)
{
    sorter job = {.into = self, .on = on, .problem = problem};
    *self = (linux_events){0};
    self->counters.machine = (pmk_linux_machine){
        .chip = on->chip, .chip_at = catalogue_chip_at, .kind_at = catalogue_kind_at};
    for (size_t index = 0; job.result == 0 && index < list->count; index++) {
        job.spec = list->items[index];
        const pmk_unit *unit = mapped_unit(&job);
        if (unit != NULL)
            job.result = add_mapped_event(&job, unit);
        else if (!add_tracepoints(&job))
            job.result = add_kernel_event(&job, &job.spec);
    }
    /* This also covers the search for the chip, and for the tracepoints of a pattern. */
    if (self->counters.machine.incomplete || pmk_file_shortages() != 0)
        return pmk_fail(problem, PMK_FAILED, PMK_SHORTAGE);
    return job.result;
}

/* Each event takes a descriptor for each thread or CPU. */
static void raise_descriptor_limit(linux_events *self)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur == limit.rlim_max)
        return;
    self->usual_descriptors = limit.rlim_cur;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

/* The next command must not inherit the raised limit. */
static void restore_descriptor_limit(const linux_events *self)
{
    struct rlimit limit;
    if (self->usual_descriptors == 0 || getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = self->usual_descriptors;
    setrlimit(RLIMIT_NOFILE, &limit);
}

static void refuse_protected_command(pmk_linux_counters *counters)
{
    for (size_t index = 0; index < counters->count; index++) {
        pmk_linux_event *event = &counters->items[index].event;
        if (event->whole_system || event->class == PMK_LINUX_TIME)
            continue;
        pmk_linux_event_free(event);
        pmk_linux_refuse(&event->refusal, PMK_WHY(FORBIDDEN),
                         "the kernel counts no program that is set-user-ID, gains capabilities or "
                         "cannot be read: run pmukit with the same privileges, or use -a");
    }
}

int linux_events_open(linux_events *self, const target_scope *asked, const child *command,
                      pmk_problem *problem)
{
    pmk_linux_counters *counters = &self->counters;
    int error =
        linux_choose_scope(&counters->scope, asked, command != NULL ? command->pid : 0, problem);
    if (command != NULL && counters->scope.kind == PMK_SCOPE_COMMAND &&
        pmk_program_is_protected(command->arguments[0]))
        refuse_protected_command(counters);
    raise_descriptor_limit(self);
    if (error == 0)
        error = pmk_linux_counters_open(counters, problem);
    free(counters->scope.tasks.ids);
    counters->scope.tasks = (pmk_task_list){0};
    return error == 0 ? 0 : -1;
}

void linux_events_free(linux_events *self)
{
    restore_descriptor_limit(self);
    pmk_linux_counters_close(&self->counters);
    free(self->is_mapped);
    event_list_free(&self->mapped);
    *self = (linux_events){0};
}

bool linux_is_about_cores(const target *on, const event_list *list)
{
    linux_events events;
    pmk_problem ignored;
    bool found = linux_events_resolve(&events, on, list, &ignored) != 0;
    for (size_t index = 0; index < events.counters.count; index++) {
        const pmk_linux_event *event = &events.counters.items[index].event;
        found |= !event->whole_system && event->class != PMK_LINUX_TIME;
    }
    linux_events_free(&events);
    return found;
}

#endif
