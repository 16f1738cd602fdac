/* From -M to a plan: which metrics exist, which were asked for, and the events that they need. */
#include "results/metrics.h"

#include <stdlib.h>
#include <string.h>

#include "core/formula.h"
#include "events/catalogue.h"
#include "hosted/nearest.h"
#include "results/definitions.h"
#include "util/buffer.h"

/* A later definition takes the place of an earlier one of the same name. */
static definition *define(metric_plan *plan, pmk_text name, pmk_text formula, pmk_problem *problem)
{
    definition made;
    if (!definition_start(&made, name, formula)) {
        pmk_describe(problem, PMK_BAD_INPUT, "metric %s=%.200s: %s", made.name, made.formula,
                     pmk_strerror(PMK_WHY(FORMULA)));
        /* A shorter formula cannot have exceeded either limit. */
        if (formula.length > PMK_FORMULA_MAX_DEPTH)
            pmk_problem_append(problem, "; the limits are %d bytes and %d levels of nesting",
                               PMK_FORMULA_MAX_LENGTH, PMK_FORMULA_MAX_DEPTH);
        definition_free(&made);
        return NULL;
    }
    definition *place = plan_find(plan, name);
    if (place != NULL) {
        made.group = place->group;
        definition_free(place);
    } else {
        plan->all = reallocate(plan->all, plan->count + 1, sizeof *plan->all);
        place = &plan->all[plan->count++];
    }
    *place = made;
    return place;
}

static int define_table(metric_plan *plan, const pmk_metric_name *rows, pmk_problem *problem)
{
    for (; rows != NULL && rows->name != NULL; rows++) {
        definition *made =
            define(plan, pmk_text_of(rows->name), pmk_text_of(rows->formula), problem);
        if (made == NULL)
            return -1;
        if (rows->group != NULL)
            made->group = rows->group;
    }
    return 0;
}

static pmk_text trimmed(const char *start, const char *end)
{
    while (start != end && *start == ' ')
        start++;
    while (start != end && end[-1] == ' ')
        end--;
    return (pmk_text){start, (size_t)(end - start)};
}

/* The first `wanted` outside [...], or the end of the text. */
static const char *find_outside_brackets(const char *at, char wanted)
{
    for (bool inside = false; *at != '\0' && (inside || *at != wanted); at++)
        inside = *at == '[' || (inside && *at != ']');
    return at;
}

static int ask_formula(metric_plan *plan, pmk_text name, pmk_text formula, pmk_problem *problem)
{
    if (name.length == 0 || pmk_same_name(name, "seconds"))
        return pmk_fail(
            problem, PMK_BAD_INPUT,
            "the formula '%.*s' needs a name of its own, as in -M cpi=cycles/instructions",
            (int)formula.length, formula.at);
    definition *made = define(plan, name, formula, problem);
    if (made == NULL)
        return -1;
    made->from_user = true;
    made->asked = !made->is_parameter;
    return 0;
}

static int ask_name(metric_plan *plan, pmk_text name, pmk_problem *problem)
{
    definition *named = plan_find(plan, name);
    bool found = named != NULL;
    pmk_nearest nearest;
    pmk_nearest_start(&nearest, name);
    for (definition *each = plan->all; each != PMK_END(plan->all, plan->count); each++) {
        bool in_group = each->group != NULL && pmk_same_name(name, each->group);
        each->asked |= each == named || (in_group && !each->is_parameter);
        found |= in_group;
        pmk_nearest_offer(&nearest, each->name);
        if (each->group != NULL)
            pmk_nearest_offer(&nearest, each->group);
    }
    if (found)
        return 0;
    pmk_describe(problem, PMK_BAD_INPUT, "no metric or group '%.*s' here", (int)name.length,
                 name.at);
    if (!pmk_nearest_suggest(&nearest, problem))
        pmk_problem_append(problem, "; pmukit list shows them, and -M name=formula makes one");
    return -1;
}

/* Takes either the formulas or the plain names, so that their order does not matter. */
static int ask(metric_plan *plan, const string_list *asked, bool formulas, pmk_problem *problem)
{
    for (size_t index = 0; asked != NULL && index < asked->count; index++) {
        for (const char *at = asked->items[index], *end;; at = end + 1) {
            const char *equals = find_outside_brackets(at, '=');
            int result = 0;
            end = find_outside_brackets(at, ',');
            if (formulas && equals < end)
                result = ask_formula(plan, trimmed(at, equals), trimmed(equals + 1, end), problem);
            else if (!formulas && equals >= end)
                result = ask_name(plan, trimmed(at, end), problem);
            if (result != 0)
                return -1;
            if (*end == '\0')
                break;
        }
    }
    return 0;
}

/* Marks every definition that `from` uses, directly or not. */
static void mark_used(const metric_plan *plan, const definition *from, bool *used)
{
    for (size_t index = 0; index < from->input_count; index++) {
        const definition *input = plan_find(plan, pmk_text_of(from->inputs[index]));
        if (input != NULL && !used[input - plan->all]) {
            used[input - plan->all] = true;
            mark_used(plan, input, used);
        }
    }
}

static int refuse_unused(const metric_plan *plan, const definition *unused, pmk_problem *problem)
{
    pmk_nearest nearest;
    pmk_nearest_start(&nearest, pmk_text_of(unused->name));
    for (const definition *each = plan->all; each != PMK_END(plan->all, plan->count); each++) {
        if (each->is_parameter && each != unused)
            pmk_nearest_offer(&nearest, each->name);
    }
    pmk_describe(problem, PMK_BAD_INPUT, "no metric here has a parameter '%s'", unused->name);
    pmk_nearest_suggest(&nearest, problem);
    return -1;
}

static int check_uses(const metric_plan *plan, pmk_problem *problem)
{
    bool *used = allocate(plan->count, sizeof *used);
    int result = 0;
    for (size_t index = 0; result == 0 && index < plan->count; index++) {
        memset(used, 0, plan->count * sizeof *used);
        mark_used(plan, &plan->all[index], used);
        if (used[index])
            result =
                pmk_fail(problem, PMK_BAD_INPUT,
                         "metric %s depends on itself; give it a name that is not among its inputs",
                         plan->all[index].name);
    }
    for (size_t index = 0; index < plan->count; index++)
        mark_used(plan, &plan->all[index], used);
    /* A misspelt parameter would leave the default in force unnoticed. */
    for (size_t index = 0; result == 0 && index < plan->count; index++) {
        const definition *each = &plan->all[index];
        if (each->from_user && !each->asked && !used[index])
            result = refuse_unused(plan, each, problem);
    }
    free(used);
    return result;
}

metric_plan *metrics_plan(const string_list *asked, const pmk_kind *const *kinds,
                          pmk_problem *problem)
{
    metric_plan *plan = allocate(1, sizeof *plan);
    plan->cache = allocate(1, sizeof *plan->cache);
    int result = define_table(plan, pmk_portable_metrics, problem);
    result = result != 0 ? result : define_table(plan, catalogue_metrics(), problem);
    for (; result == 0 && kinds != NULL && *kinds != NULL; kinds++)
        result = define_table(plan, (*kinds)->metrics, problem);
    if (result == 0 && ask(plan, asked, true, problem) == 0 &&
        ask(plan, asked, false, problem) == 0 && check_uses(plan, problem) == 0)
        return plan;
    metrics_free(plan);
    return NULL;
}

void metrics_free(metric_plan *plan)
{
    if (plan == NULL)
        return;
    for (size_t index = 0; index < plan->count; index++)
        definition_free(&plan->all[index]);
    free(plan->all);
    buffer_free(&plan->cache->events);
    buffer_free(&plan->cache->next_events);
    free(plan->cache->definitions);
    free(plan->cache);
    free(plan);
}

int metrics_add_events(const metric_plan *plan, event_list *into, pmk_problem *problem)
{
    bool *needed = allocate(plan->count, sizeof *needed);
    int result = 0;
    for (size_t index = 0; index < plan->count; index++) {
        if (plan->all[index].asked)
            mark_used(plan, &plan->all[index], needed);
    }
    for (const definition *each = plan->all; each != PMK_END(plan->all, plan->count); each++) {
        for (size_t index = 0; index < each->input_count; index++) {
            pmk_text input = pmk_text_of(each->inputs[index]);
            if ((each->asked || needed[each - plan->all]) && !pmk_same_name(input, "seconds") &&
                plan_find(plan, input) == NULL && result == 0)
                result = event_list_need(into, input.at, problem);
        }
    }
    free(needed);
    return result;
}
