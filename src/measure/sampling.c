#include "measure/sampling.h"

int sampling_check(const sampling_options *options, const target_options *place,
                   const target_scheme *scheme, pmk_problem *problem)
{
    if (options->frequency_hz != 0 && options->period != 0)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "-F gives a rate and -c a period: give one or the other");
    if (!scheme->has_processes && place->elf == NULL)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "a profile needs the names of the firmware's functions: add --elf FILE");
    return 0;
}

/* As in perf, cycles/period=N/ is -c N. */
static int take_period_term(sample_request *request, pmk_problem *problem)
{
    pmk_text terms = request->event != NULL ? request->event->terms : (pmk_text){0};
    for (pmk_term term; pmk_next_term(&terms, &term);) {
        if (!pmk_same_name(term.key, "period"))
            continue;
        if (request->frequency_hz != 0 || request->period != 0 ||
            !pmk_parse_unsigned(term.value, 0, &request->period) || request->period == 0)
            return pmk_fail(problem, PMK_BAD_INPUT,
                            "period= takes a whole number from 1 up, in place of -F and -c");
    }
    return 0;
}

int sampling_prepare(sampling *self, target *on, const sampling_options *options, char **arguments,
                     pmk_problem *problem)
{
    if (event_list_parse_all(&self->events, &options->events, problem) != 0)
        return -1;
    if (self->events.count > 1)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "a profile is of one event: take another profile for %s",
                        self->events.items[1].whole.at);
    self->request = (sample_request){.event = self->events.count > 0 ? self->events.items : NULL,
                                     .frequency_hz = options->frequency_hz,
                                     .period = options->period,
                                     .arguments = arguments,
                                     .stacks = &self->stacks};
    if (take_period_term(&self->request, problem) != 0)
        return -1;
    if (on->elf != NULL) {
        code_image *image = code_image_of_elf(on->elf, problem);
        if (image == NULL)
            return -1;
        stacks_add_image(&self->stacks, image);
    }
    const sampling_way *way = way_choose(on, &self->request, options->way, problem);
    if (way == NULL)
        return -1;
    facts_set(&self->stacks.facts.way, way->name);
    facts_set(&self->stacks.facts.way_title, way->title);
    self->source = way->make(on, &self->request, problem);
    return self->source != NULL ? 0 : -1;
}

void sampling_resolve(const sampling *self, const target *on, profile *made)
{
    profile_resolve(made, &self->stacks);
    if (made->facts.chip == NULL)
        facts_set(&made->facts.chip, on->context->chip);
    made->facts.emulated |= on->context->config.emulated != 0;
    made->facts.halted_ns = on->halted_ns;
}

void sampling_free(sampling *gone)
{
    stacks_free(&gone->stacks);
    event_list_free(&gone->events);
}
