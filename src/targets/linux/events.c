#include "targets/linux/events.h"

#ifdef PMK_WITH_LINUX

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "hosted/meaning.h"
#include "targets/event_set.h"
#include "targets/linux/lib/tracepoints.h"
#include "util/buffer.h"

#define TEXT(text) (int)(text).length, (text).at
#define DEFAULT_EVENTS                                                                             \
    "task-clock,context-switches,cpu-migrations,page-faults,"                                      \
    "cycles,instructions,branches,branch-misses"

typedef struct sorter {
    linux_events *into;
    const counting *from;
    pmk_problem *problem;
    pmk_spec spec;
    char *pattern; /* of tracepoints */
    int result;
} sorter;

static void add_event(linux_events *self, pmk_text typed, pmk_text terms, bool mapped)
{
    self->all = reallocate(self->all, self->count + 1, sizeof *self->all);
    self->all[self->count++] = (linux_event){.typed = copy_text(typed.at, typed.length),
                                             .terms = copy_text(terms.at, terms.length),
                                             .mapped = mapped};
}

static int add_kernel_event(sorter *job, const pmk_spec *spec)
{
    linux_events *self = job->into;
    pmk_linux_counters *counters = &self->counters;
    if (self->count >= MOST_EVENTS)
        return refuse_many_events(job->problem);
    counters->tallies =
        reallocate(counters->tallies, counters->tally_count + 1, sizeof *counters->tallies);
    pmk_linux_tally *tally = &counters->tallies[counters->tally_count++];
    *tally = (pmk_linux_tally){0};
    int error = pmk_linux_resolve(&self->machine, spec, &tally->event, job->problem);
    if (error == PMK_E_EVENT)
        pmk_linux_suggest(&self->machine, spec, job->problem);
    add_event(self, tally->event.label.length != 0 ? tally->event.label : spec->whole, spec->terms,
              false);
    return error == 0 ? 0 : -1;
}

static void add_if_matching(void *user, const pmk_linux_listing *tracepoint)
{
    sorter *job = user;
    pmk_spec spec = job->spec;
    spec.whole = spec.name = pmk_text_of(tracepoint->name);
    if (job->result == 0 && fnmatch(job->pattern, tracepoint->name, 0) == 0)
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
    const target *on = job->from->on;
    if (on == NULL || (spec->unit.length == 0 && pmk_portable_index(spec->name) >= 0))
        return NULL;
    for (const pmk_unit *unit = on->context->units; unit != NULL; unit = unit->next) {
        pmk_request request = {0};
        int error = 0;
        if (unit->route != NULL &&
            (pmk_resolve(unit, spec, &request, &error) != PMK_FIT_NONE || error == PMK_E_EVENT) &&
            (error != PMK_E_EVENT || spec->unit.length != 0))
            return unit;
    }
    return NULL;
}

static int add_mapped_event(sorter *job, const pmk_unit *unit, buffer *list)
{
    const pmk_spec *spec = &job->spec;
    pmk_linux_event event = {0};
    pmk_problem ignored;
    int error = spec->unit.length == 0
                    ? pmk_linux_resolve(&job->into->machine, spec, &event, &ignored)
                    : PMK_E_EVENT;
    bool on_core_too = error == PMK_WHY(AMBIGUOUS) ||
                       (error == 0 && event.class != PMK_LINUX_KERNEL_SIDE && !event.whole_system);
    pmk_linux_event_free(&event);
    if (on_core_too) {
        pmk_describe(job->problem, PMK_BAD_INPUT, "%.*s: it fits more than one unit: write ",
                     TEXT(spec->whole));
        pmk_append_meaning(job->problem, "core", pmk_linux_core_kind(job->into->machine.chip),
                           spec);
        pmk_problem_append(job->problem, ", or ");
        pmk_append_meaning(job->problem, unit->name, unit->kind, spec);
        return -1;
    }
    if (spec->group != 0 && spec->modes != 0)
        return pmk_fail(job->problem, PMK_BAD_INPUT,
                        "%.*s is on a unit of --pmu: take it out of the group with modes",
                        TEXT(spec->whole));
    buffer_print(list, "%s%.*s", list->length > 0 ? "," : "", TEXT(spec->whole));
    add_event(job->into, spec->whole, spec->terms, true);
    return 0;
}

int linux_events_resolve(linux_events *self, const counting *from, const char *list,
                         pmk_problem *problem)
{
    sorter job = {.into = self, .from = from, .problem = problem};
    const char *chip = from->options->chip;
    buffer mapped = {0};
    pmk_spec_reader reader;
    *self = (linux_events){.machine = {.chip_at = catalogue_chip_at, .kind_at = catalogue_kind_at},
                           .counters = {.machine = &self->machine}};
    if (chip != NULL && (self->machine.chip = catalogue_find_chip(chip, problem)) == NULL)
        return -1;
    pmk_spec_reader_start(&reader, list);
    for (int found; job.result == 0 && (found = pmk_next_spec(&reader, &job.spec)) != 0;) {
        const pmk_unit *unit = found > 0 ? mapped_unit(&job) : NULL;
        if (found < 0)
            job.result = pmk_fail(problem, PMK_BAD_INPUT, "'%.200s': %s",
                                  job.spec.whole.length != 0 ? job.spec.whole.at : list,
                                  pmk_strerror(found));
        else if (unit != NULL)
            job.result = add_mapped_event(&job, unit, &mapped);
        else if (!add_tracepoints(&job))
            job.result = add_kernel_event(&job, &job.spec);
    }
    self->mapped = mapped.text;
    /* This also covers the search for the chip, and for the tracepoints of a pattern. */
    if (self->machine.partial || pmk_file_shortages() != 0)
        return pmk_fail(problem, PMK_FAILED, PMK_SHORTAGE);
    return job.result;
}

void linux_events_free(linux_events *self)
{
    pmk_linux_counters_close(&self->counters);
    pmk_linux_machine_free(&self->machine);
    for (size_t index = 0; index < self->count; index++) {
        free(self->all[index].typed);
        free(self->all[index].terms);
    }
    free(self->all);
    free(self->mapped);
}

static const pmk_chip_names *this_chip(const counting *self, pmk_problem *problem)
{
    pmk_linux_machine machine = {.chip_at = catalogue_chip_at};
    const char *given = self->options->chip;
    return given != NULL ? catalogue_find_chip(given, problem) : pmk_linux_identify(&machine, -1);
}

/* The metrics of every unit that the kernel could have are known, whether or not it has one here:
 * then the missing events say why. */
static metric_plan *plan_metrics(const counting *self, const pmk_chip_names *chip,
                                 const string_list *asked, pmk_problem *problem)
{
    const pmk_kind **kinds =
        self->on != NULL ? target_kinds(self->on) : allocate(1, sizeof(void *));
    const pmk_kind *kind = pmk_linux_core_kind(chip);
    size_t known = 0;
    while (kinds[known] != NULL)
        known++;
    for (size_t index = 0; index == 0 || kind != NULL; kind = catalogue_kind_at(index++)) {
        if (kind == NULL || (index > 0 && kind->linux_pmu == NULL))
            continue;
        kinds = reallocate(kinds, known + 2, sizeof(void *));
        kinds[known++] = kind;
        kinds[known] = NULL;
    }
    metric_plan *plan = metrics_plan(asked, kinds, problem);
    free(kinds);
    return plan;
}

/* Whether any of the events is about the program or the CPUs, not just about other units. */
static bool is_about_cores(const counting *self, const char *list)
{
    linux_events events;
    pmk_problem ignored;
    bool found = linux_events_resolve(&events, self, list, &ignored) != 0;
    for (size_t index = 0; index < events.counters.tally_count; index++) {
        const pmk_linux_event *event = &events.counters.tallies[index].event;
        found |= !event->whole_system && event->class != PMK_LINUX_TIME;
    }
    linux_events_free(&events);
    return found;
}

int linux_choose_events(counting *self, const char *events, const string_list *metrics,
                        pmk_problem *problem)
{
    const pmk_chip_names *chip = this_chip(self, problem);
    if (chip == NULL && self->options->chip != NULL)
        return -1;
    self->chip = chip != NULL ? chip->name : NULL;
    self->metrics = plan_metrics(self, chip, metrics, problem);
    if (self->metrics == NULL)
        return -1;
    self->events = metrics_add_events(self->metrics, events);
    if (*events != '\0' ||
        (*self->events == '\0' ? self->on != NULL : is_about_cores(self, self->events)))
        return 0;
    free(self->events);
    self->events = metrics_add_events(self->metrics, DEFAULT_EVENTS);
    return 0;
}

#endif
