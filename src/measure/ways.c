/* The table of the ways of sampling. */
#include <string.h>

#include "measure/way.h"

extern const sampling_way kernel_way, exact_way, sampler_way, pcsr_way, halting_way;

/* The best comes first. */
static const sampling_way *const ways[] = {
    &kernel_way,
#ifdef PMK_WITH_ELF /* the others need --elf */
    &exact_way,  &sampler_way, &pcsr_way, &halting_way,
#endif
};

static const sampling_way *named(const char *wanted, pmk_problem *problem)
{
    pmk_describe(problem, PMK_BAD_INPUT, "no way '%s'; --way takes", wanted);
    for (size_t index = 0; index < PMK_LENGTH(ways); index++) {
        if (pmk_same_name(pmk_text_of(wanted), ways[index]->name))
            return ways[index];
        pmk_problem_append(problem, "%s %s", index > 0 ? "," : "", ways[index]->name);
    }
    return NULL;
}

static const sampling_way *first_that_fits(const target *on, pmk_problem *problem)
{
    pmk_describe(problem, PMK_BAD_INPUT, "no way of sampling fits the %s target", on->scheme->name);
    for (size_t index = 0; index < PMK_LENGTH(ways); index++) {
        if (ways[index]->fits(on))
            return ways[index];
        pmk_problem_append(problem, "%s %s needs %s", index > 0 ? ";" : ":", ways[index]->name,
                           ways[index]->needs);
    }
    return NULL;
}

/* The first option that was given and that the way does not take, or null. */
static const char *surplus_option(const sampling_way *way, const sample_request *request)
{
    if (request->event != NULL && (way->takes & TAKES_EVENT) == 0)
        return "-e";
    if (request->frequency_hz != 0 && (way->takes & TAKES_FREQUENCY) == 0)
        return "-F";
    return request->period != 0 && (way->takes & TAKES_PERIOD) == 0 ? "-c" : NULL;
}

const sampling_way *way_choose(const target *on, const sample_request *request, const char *wanted,
                               pmk_problem *problem)
{
    const sampling_way *way =
        wanted != NULL ? named(wanted, problem) : first_that_fits(on, problem);
    if (way == NULL)
        return NULL;
    const char *surplus = surplus_option(way, request);
    if (wanted != NULL && !way->fits(on))
        pmk_describe(problem, PMK_BAD_INPUT, "--way %s needs %s", way->name, way->needs);
    else if (surplus != NULL)
        pmk_describe(problem, PMK_BAD_INPUT, "a profile by %s takes no %s: drop it", way->title,
                     surplus);
    else
        return way;
    return NULL;
}
