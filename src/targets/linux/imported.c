#include "targets/linux/imported.h"

#ifdef PMK_WITH_LINUX

#include <stdlib.h>
#include <string.h>

#include "events/additions.h"
#include "hosted/nearest.h"
#include "targets/linux/lib/built_in.h"

#define EACH_IMPORTED(event)                                                                       \
    for (const kernel_event *(event) = catalogue_overrides.kernel_events; (event) != NULL;         \
         (event) = (event)->next)

/* Finds the name among the events of that unit, or of all if `unit` is empty. */
static int find(pmk_text unit, pmk_text name, const kernel_event **found, pmk_problem *problem)
{
    *found = NULL;
    /* As in perf, a file does not take the generic names away. */
    if (pmk_built_in_find(name) != NULL)
        return 0;
    EACH_IMPORTED (event) {
        const kernel_event *other = *found;
        if (!pmk_same_name(name, event->name) ||
            (unit.length != 0 && !pmk_same_name(unit, event->unit)))
            continue;
        if (other != NULL && strcmp(other->unit, event->unit) != 0)
            return pmk_fail(problem, PMK_BAD_INPUT, "two units have it: write %s/%s/ or %s/%s/",
                            other->unit, event->name, event->unit, event->name);
        if (other != NULL && strcmp(other->terms, event->terms) != 0)
            return pmk_fail(problem, PMK_BAD_INPUT,
                            "%s is both %s and %s in the files of --events-file: give only one "
                            "core's",
                            event->name, other->terms, event->terms);
        *found = event;
    }
    return 0;
}

/* Whether the unit as typed is the event's: its name, a kind of core, or one instance. */
static bool is_unit_of(pmk_text unit, const kernel_event *event)
{
    (void)pmk_skip_prefix(&unit, "uncore_");
    if (strcmp(event->unit, "core") == 0)
        return pmk_same_name(unit, "cpu") || pmk_skip_prefix(&unit, "cpu_") ||
               pmk_skip_prefix(&unit, "armv") || pmk_skip_prefix(&unit, "apple_");
    return pmk_linux_is_instance(unit, pmk_text_of(event->unit)) ||
           (pmk_skip_prefix(&unit, event->unit) && pmk_skip_prefix(&unit, "_"));
}

/* A core's files do not say which core that is, and their codes mean other things on another. */
static bool needs_kind_of_core(pmk_linux_machine *machine, const kernel_event *event)
{
    if (strcmp(event->unit, "core") != 0)
        return false;
    pmk_linux_machine_load(machine);
    return machine->core_count > 1;
}

int linux_expand_imported(pmk_linux_machine *machine, pmk_spec *spec, pmk_problem *problem)
{
    const pmk_text any = {"", 0};
    const kernel_event *event;
    pmk_text unit = spec->unit;
    if (find(unit, spec->name, &event, problem) != 0)
        return -1;
    if (event == NULL && unit.length != 0 && find(any, spec->name, &event, problem) != 0)
        return -1;
    if (event != NULL && unit.length != 0 && !pmk_same_name(unit, event->unit) &&
        !is_unit_of(unit, event))
        event = NULL;
    /* perf writes an event's terms as a unit's: NAME/name=mine/. */
    if (event == NULL && spec->name.length == 0 && find(any, unit, &event, problem) != 0)
        return -1;
    bool keeps_unit = unit.length != 0 && spec->name.length != 0;
    if (event == NULL || (!keeps_unit && needs_kind_of_core(machine, event)))
        return 0;
    char *terms = format_string("%s%s%.*s", event->terms, spec->terms.length != 0 ? "," : "",
                                PMK_TEXT(spec->terms));
    spec->unit = pmk_text_of(keeps_unit ? additions_keep_text(unit) : event->unit);
    spec->name.length = 0;
    spec->terms = pmk_text_of(additions_keep_text(pmk_text_of(terms)));
    free(terms);
    return 0;
}

void linux_list_imported(pmk_linux_visitor visit, void *user)
{
    EACH_IMPORTED (event)
        visit(user, &(pmk_linux_listing){event->name, event->unit, event->terms, event->help});
}

static void ask_for_kind_of_core(const pmk_linux_machine *machine, const kernel_event *event,
                                 pmk_problem *problem)
{
    const char *before = ": write";
    pmk_describe(problem, PMK_BAD_INPUT,
                 "%s: this machine has %zu kinds of core, and the file is for one of them",
                 event->name, machine->core_count);
    PMK_EACH_PMU (pmu, machine) {
        if (pmu->role != PMK_PMU_CORE)
            continue;
        pmk_problem_append(problem, "%s %s/%s/", before, pmu->name, event->name);
        before = " or";
    }
}

void linux_suggest_imported(pmk_linux_machine *machine, const pmk_spec *spec, pmk_problem *problem)
{
    pmk_nearest nearest;
    pmk_problem better;
    const kernel_event *event;
    if (spec->unit.length == 0 && find(spec->unit, spec->name, &event, &better) == 0 &&
        event != NULL && needs_kind_of_core(machine, event)) {
        ask_for_kind_of_core(machine, event, problem);
        return;
    }
    pmk_nearest_start(&nearest, spec->name);
    EACH_IMPORTED (each)
        pmk_nearest_offer(&nearest, each->name);
    pmk_describe(&better, PMK_BAD_INPUT, "no event '%.*s'", PMK_TEXT(spec->whole));
    if (pmk_nearest_suggest(&nearest, &better))
        *problem = better;
}

#endif
