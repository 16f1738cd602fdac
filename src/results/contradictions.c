#include "results/contradictions.h"

#include <math.h>
#include <string.h>

/* The sum of `others` samples of one size and one of another; 2^64 - 1 and false if it is more. */
static bool sum_of(uint64_t others, uint64_t size, uint64_t one, uint64_t *sum)
{
    bool fits = size == 0 || others <= (UINT64_MAX - one) / size;
    *sum = fits ? others * size + one : UINT64_MAX;
    return fits;
}

static bool sum_is_possible(const pmk_count *of)
{
    uint64_t least;
    uint64_t most;
    sum_of(of->samples - 1, of->max, of->min, &most);
    return sum_of(of->samples - 1, of->min, of->max, &least) && of->value >= least &&
           of->value <= most;
}

/* Firmware of release 1.0 takes a run that is under way for a sample, of whatever it has so far. */
static bool may_be_under_way(const record *in, const pmk_count *of)
{
    uint64_t least;
    uint64_t most;
    sum_of(of->samples, of->max, of->max, &most);
    return strcmp(in->scope, "interrupt") == 0 && of->samples > 1 && of->min <= of->max &&
           !sum_is_possible(of) && sum_of(of->samples - 2, of->min, of->max, &least) &&
           of->value >= least && of->value <= most;
}

/* Release 1.0 goes on counting while it writes these, so they can be ahead of the rest. */
static const char *watch_fault(const count *of)
{
    const count_watch *watch = &of->watch;
    double samples = (double)of->numbers.samples;
    double passes = 0;
    for (size_t index = 0; index < watch->bucket_count; index++)
        passes += (double)watch->buckets[index].passes;
    if (watch->bucket_count > 0 && (passes < samples * (1 - 1e-12) || passes > 2 * samples))
        return "its histogram does not add up to its samples";
    if (watch->budget > 0 && (double)watch->overruns > fmax(passes, samples))
        return "it has more overruns than samples";
    if (watch->budget > 0 && watch->overruns == 0 && of->has_extremes &&
        of->numbers.max > watch->budget)
        return "its highest is above the budget, but it has no overrun";
    for (size_t index = 0; watch->has_percentiles && index < PERCENTILE_COUNT; index++) {
        uint64_t lowest = of->has_extremes ? of->numbers.min : 0;
        if (watch->percentiles[index] < (index > 0 ? watch->percentiles[index - 1] : lowest))
            return "its percentiles are out of order, or below its lowest";
    }
    return NULL;
}

static const char *gross_fault(const count *of)
{
    const pmk_count *numbers = &of->numbers;
    if (numbers->samples == 0)
        return numbers->value != 0 ? "it has a value but no samples" : NULL;
    uint64_t mean = numbers->value / numbers->samples;
    bool is_between =
        mean >= numbers->min && mean + (numbers->value % numbers->samples != 0) <= numbers->max;
    return of->has_extremes && !is_between ? "its mean is not between its lowest and highest"
                                           : NULL;
}

static const char *slight_fault(const count *of)
{
    const pmk_count *numbers = &of->numbers;
    double range = (double)(numbers->max - numbers->min) + 1e-9 * (double)numbers->max;
    double parts = 0;
    if (numbers->samples == 0)
        return NULL;
    for (size_t index = 0; index < of->part_count; index++)
        parts += (double)of->parts[index].value;
    if (numbers->status == PMK_OK && parts > (double)numbers->value * (1 + 1e-12))
        return "its parts add up to more than its value";
    if (of->has_extremes && !sum_is_possible(numbers))
        return "its value cannot be the sum of samples with that lowest and highest";
    if (of->has_extremes && count_stddev(of) / of->scale > range)
        return "its stddev is wider than its range";
    return numbers->dropped == 0 ? watch_fault(of) : NULL;
}

static bool load_is_possible(const record *of)
{
    double highest = fmax(of->load.max, fmax(of->load.mean, of->load.last));
    double lowest = fmin(of->load.min, fmin(of->load.mean, of->load.last));
    return of->load.min <= of->load.max && highest <= 100 + 1e-9 && lowest >= 0;
}

enum contradiction record_find_contradiction(record *of, pmk_problem *why)
{
    enum contradiction found = CONTRADICTION_NONE;
    for (count *each = of->counts; each != PMK_END(of->counts, of->count_count); each++) {
        if (each->has_extremes && may_be_under_way(of, &each->numbers))
            count_degrade(each, PMK_SUSPECT, reason_code(WHY(READ_IN_MID_RUN)));
        if (each->numbers.status > PMK_ESTIMATED)
            continue;
        const char *gross = gross_fault(each);
        const char *fault = gross != NULL ? gross : slight_fault(each);
        if (fault == NULL)
            continue;
        pmk_describe(why, PMK_BAD_INPUT, "the count of %.80s contradicts itself: %s", each->event,
                     fault);
        if (gross != NULL)
            return CONTRADICTION_GROSS;
        count_degrade(each, PMK_SUSPECT, reason_text(why->text));
        found = CONTRADICTION_SLIGHT;
    }
    if (!of->has_load || load_is_possible(of))
        return found;
    pmk_describe(why, PMK_BAD_INPUT,
                 "the load contradicts itself: it is out of order, or not a percentage");
    return CONTRADICTION_GROSS;
}
