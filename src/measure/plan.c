#include "measure/plan.h"

#include <stdlib.h>

void plan_free(count_plan *plan)
{
    metrics_free(plan->metrics);
    event_list_free(&plan->events);
    plan->metrics = NULL;
}

static int choose_events(count_plan *plan, const target *on, const event_list *asked,
                         pmk_problem *problem)
{
    event_list needed = {0};
    int result = asked->count == 0 ? metrics_add_events(plan->metrics, &needed, problem) : 0;
    if (result == 0 && asked->count == 0)
        on->scheme->counters->add_defaults(on, &needed, &plan->events);
    event_list_free(&needed);
    for (size_t index = 0; index < asked->count; index++)
        event_list_add(&plan->events, &asked->items[index]);
    return result == 0 ? metrics_add_events(plan->metrics, &plan->events, problem) : -1;
}

int plan_counting(count_plan *plan, const target *on, const event_list *asked,
                  const string_list *metrics, pmk_problem *problem)
{
    const pmk_kind **kinds = on->scheme->counters->kinds(on);
    count_plan made = {.metrics = metrics_plan(metrics, kinds, problem)};
    free(kinds);
    if (made.metrics == NULL || choose_events(&made, on, asked, problem) != 0) {
        plan_free(&made);
        return -1;
    }
    plan_free(plan);
    *plan = made;
    return 0;
}

void plan_finish_record(const count_plan *plan, const target *on, record *into)
{
    const pmk_context *context = on->context;
    /* Firmware's own records name their chip, and may know their clock. */
    if (into->chip == NULL && !into->cumulative)
        into->chip = copy_string(context->chip);
    if (into->clock_hz == 0)
        into->clock_hz = context->config.cycles_hz;
    into->emulated |= context->config.emulated != 0;
    metrics_compute(plan->metrics, into);
}
