/* Computing a plan's metrics on a record. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "results/definitions.h"
#include "results/metrics.h"

enum {
    DEEPEST_NESTING = 16,
    MOST_INPUT_READS = 4096 /* for one metric, however its formulas nest */
};

/* The state of computing one metric. */
typedef struct evaluation {
    const metric_plan *plan;
    const record *on;
    const char *modes; /* such as ":u", when the events are taken in one mode only */
    unsigned depth, reads;
    bool uses_seconds;
    double shortest_ns, longest_ns; /* of a sample, among the inputs that have their own time */
    metric made;
} evaluation;

static void number_from_double(pmk_number *number, double value)
{
    int exponent;
    double fraction = frexp(fabs(value), &exponent);
    pmk_number_set(number, (uint64_t)ldexp(fraction, 64), exponent - 64);
    number->negative = value < 0;
}

static double number_to_double(const pmk_number *number)
{
    double size = ldexp((double)number->mantissa, number->exponent);
    return number->negative && size != 0 ? -size : size;
}

/* Keeps the first of the worst statuses, with its reason. */
static int worsen(evaluation *state, int status, status_reason reason)
{
    if (status > state->made.status) {
        state->made.status = status;
        reason_keep(&state->made.reason, reason);
    }
    return status;
}

/* For a reason that names an input. Frees the sentence. */
static int lack_input(evaluation *state, char *sentence)
{
    worsen(state, PMK_UNAVAILABLE, (status_reason){.code = PMK_WHY(NO_INPUT), .text = sentence});
    free(sentence);
    return PMK_UNAVAILABLE;
}

/* The length without a last qualifier that changes the counter's range, but not what it counts. */
static size_t meaningful_length(const char *spelling)
{
    const char *comma = strrchr(spelling, ',');
    pmk_text last = pmk_text_of(comma != NULL && strchr(comma, '/') == NULL ? comma : "");
    bool of_range = pmk_skip_prefix(&last, ",divider=") || pmk_skip_prefix(&last, ",long=") ||
                    pmk_skip_prefix(&last, ",chain=");
    return of_range ? (size_t)(comma - spelling) : strlen(spelling);
}

static bool is_spelt(const char *spelling, pmk_text name, const char *modes)
{
    size_t length =
        memchr(name.at, ',', name.length) ? strlen(spelling) : meaningful_length(spelling);
    size_t suffix = strlen(modes);
    return length >= suffix && strncmp(spelling + length - suffix, modes, suffix) == 0 &&
           same_event((pmk_text){spelling, length - suffix}, name);
}

/* The event within "unit/event/". */
static bool is_inside(const char *id, pmk_text name)
{
    const char *slash = strchr(id, '/');
    size_t length = slash != NULL ? strlen(slash + 1) : 0;
    return length > 1 && slash[length] == '/' &&
           pmk_same_text((pmk_text){slash + 1, length - 1}, name);
}

static const count *find_count(const record *in, pmk_text name, const char *modes)
{
    const count *inside = NULL;
    size_t insides = 0;
    for (size_t index = 0; *modes == '\0' && index < in->count_count; index++) {
        const char *typed = in->counts[index].event;
        if (strncmp(typed, name.at, name.length) == 0 && typed[name.length] == '\0')
            return &in->counts[index];
    }
    for (size_t index = 0; index < in->count_count; index++) {
        const count *each = &in->counts[index];
        if (is_spelt(each->event, name, modes) || (each->id && is_spelt(each->id, name, modes)))
            return each;
        if (is_inside(count_id(each), name)) {
            inside = each;
            insides++;
        }
    }
    /* A portable name means the core's event, which another unit's of that name is not. */
    return insides == 1 && pmk_portable_index(name) < 0 ? inside : NULL;
}

static int read_count(evaluation *state, const count *source, pmk_number *value)
{
    pmk_number factor;
    if (!count_has_value(source))
        return source->numbers.reason != 0
                   ? worsen(state, PMK_UNAVAILABLE, count_reason(source))
                   : lack_input(state, format_string("%s has no samples", source->event));
    if (source->elapsed_ns > 0) {
        double each = (double)source->elapsed_ns / (double)source->numbers.samples;
        state->shortest_ns = state->longest_ns > 0 ? fmin(state->shortest_ns, each) : each;
        state->longest_ns = fmax(state->longest_ns, each);
    }
    pmk_number_set(value, source->numbers.value, 0);
    if (source->numbers.samples != 1) {
        pmk_number_set(&factor, source->numbers.samples, 0);
        pmk_number_divide(value, &factor);
    }
    if (source->scale != 1) {
        number_from_double(&factor, source->scale);
        pmk_number_multiply(value, &factor);
    }
    if (source->numbers.status == PMK_OK)
        return PMK_OK;
    return worsen(state, source->numbers.status, count_reason(source));
}

static int read_seconds(evaluation *state, pmk_number *value)
{
    const record *on = state->on;
    state->uses_seconds = true;
    if (state->longest_ns > 0) {
        number_from_double(value, (state->shortest_ns + state->longest_ns) / 2e9);
        return PMK_OK;
    }
    /* What elapsed around a function or region includes all that ran between its passes. */
    if (on->elapsed_ns > 0 && !record_is_code(on)) {
        number_from_double(value, (double)on->elapsed_ns / 1e9 / (double)record_runs(on));
        return PMK_OK;
    }
    const count *cycles = find_count(on, pmk_text_of("cycles"), "");
    if (cycles == NULL || on->clock_hz == 0)
        return worsen(state, PMK_UNAVAILABLE, reason_code(WHY(NO_SAMPLE_TIME)));
    pmk_number rate;
    int status = read_count(state, cycles, value);
    pmk_number_set(&rate, on->clock_hz, 0);
    pmk_number_divide(value, &rate);
    if (on->clock_hz_assumed && status < PMK_SUSPECT)
        return worsen(state, PMK_SUSPECT, reason_code(WHY(TOP_RATE_ASSUMED)));
    return status;
}

static int read_input(void *user, pmk_text name, pmk_number *value);

static int read_formula(evaluation *state, const char *formula, pmk_number *value)
{
    state->depth++;
    int status = pmk_formula_evaluate(formula, read_input, state, value);
    state->depth--;
    return status >= 0 ? status : worsen(state, PMK_UNAVAILABLE, reason_code(status));
}

static int use_parameter(evaluation *state, const char *name, double value, pmk_number *number)
{
    size_t index = 0;
    while (index < state->made.parameter_count &&
           !pmk_same_name(pmk_text_of(name), state->made.parameters[index].name))
        index++;
    if (index == state->made.parameter_count)
        metric_add_parameter(&state->made, name, value);
    number_from_double(number, value);
    return PMK_OK;
}

static const metric_parameter *saved_parameter(const record *in, pmk_text name)
{
    for (size_t each = 0; each < in->metric_count; each++) {
        for (size_t index = 0; index < in->metrics[each].parameter_count; index++) {
            if (pmk_same_name(name, in->metrics[each].parameters[index].name))
                return &in->metrics[each].parameters[index];
        }
    }
    return NULL;
}

/* The user's definitions come first, then those saved in the record, then the built-in ones. */
static int read_input(void *user, pmk_text name, pmk_number *value)
{
    evaluation *state = user;
    const definition *defined = plan_find(state->plan, name);
    bool overridden = defined != NULL && defined->from_user;
    const metric_parameter *parameter = overridden ? NULL : saved_parameter(state->on, name);
    const metric *saved = overridden ? NULL : record_find_metric(state->on, name);
    pmk_number_set(value, 0, 0);
    if (state->depth > DEEPEST_NESTING || ++state->reads > MOST_INPUT_READS)
        return worsen(state, PMK_UNAVAILABLE, reason_code(WHY(NESTED_TOO_DEEPLY)));
    if (pmk_same_name(name, "seconds"))
        return read_seconds(state, value);
    if (parameter != NULL)
        return use_parameter(state, parameter->name, parameter->value, value);
    if (saved != NULL && saved->formula != NULL)
        return read_formula(state, saved->formula, value);
    if (defined != NULL) {
        int status = read_formula(state, defined->formula, value);
        if (defined->is_parameter && isfinite(number_to_double(value)))
            use_parameter(state, defined->name, number_to_double(value), value);
        return status;
    }
    const count *source = find_count(state->on, name, state->modes);
    if (source != NULL)
        return read_count(state, source, value);
    return lack_input(
        state, format_string("%.*s%s was not counted", (int)name.length, name.at, state->modes));
}

static metric evaluate(const metric_plan *plan, const record *on, const char *name,
                       const char *formula, const char *modes)
{
    evaluation state = {.plan = plan, .on = on, .modes = modes};
    pmk_number value = {0};
    read_formula(&state, formula, &value);
    if (state.uses_seconds && state.longest_ns > 0) {
        /* `seconds` is the inputs' own time, which is known only once they have all been read. */
        metric_free(&state.made);
        state.made = (metric){0};
        state.reads = 0;
        read_formula(&state, formula, &value);
    }
    if (state.longest_ns > 1.25 * state.shortest_ns)
        worsen(&state, PMK_SUSPECT, reason_code(WHY(UNEQUAL_RUNS)));
    state.made.value = number_to_double(&value);
    if (!isfinite(state.made.value))
        worsen(&state, PMK_UNAVAILABLE, reason_code(WHY(RESULT_TOO_LARGE)));
    if (state.made.status == PMK_UNAVAILABLE)
        state.made.value = 0;
    state.made.name = copy_string(name);
    state.made.formula = copy_string(formula);
    return state.made;
}

/* A quick test that spares most records most of the built-in formulas. */
static bool may_have_inputs(const metric_plan *plan, const definition *of, const record *on,
                            const char *modes)
{
    for (size_t index = 0; index < of->input_count; index++) {
        pmk_text name = pmk_text_of(of->inputs[index]);
        if (find_count(on, name, modes) == NULL && !pmk_same_name(name, "seconds") &&
            plan_find(plan, name) == NULL)
            return false;
    }
    return !of->is_parameter;
}

/* The modes in a name such as "ipc:u", or "". */
static const char *modes_of(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon != NULL && colon[1] != '\0' && colon[1 + strspn(colon + 1, "ukh")] == '\0' ? colon
                                                                                            : "";
}

static void add_defined(const metric_plan *plan, const definition *each, record *on,
                        const char *modes)
{
    bool asked = each->asked && *modes == '\0';
    char *name = *modes ? format_string("%s%s", each->name, modes) : copy_string(each->name);
    metric *saved = record_find_metric(on, pmk_text_of(name));
    if (saved == NULL || saved->formula == NULL || each->from_user) {
        metric made = evaluate(plan, on, name, each->formula, modes);
        if (asked || made.status != PMK_UNAVAILABLE) {
            metric *place = saved != NULL ? saved : record_add_metric(on, NULL);
            metric replaced = *place;
            *place = made;
            made = replaced;
        }
        metric_free(&made);
    }
    free(name);
}

static const bool *find_applicable(const metric_plan *plan, const record *on)
{
    input_cache *cache = plan->cache;
    buffer events = cache->next_events;
    buffer_cut(&events, 0);
    for (size_t index = 0; index < on->count_count; index++) {
        buffer_add(&events, on->counts[index].event, strlen(on->counts[index].event) + 1);
        buffer_add(&events, count_id(&on->counts[index]), strlen(count_id(&on->counts[index])) + 1);
    }
    if (cache->definitions == NULL || events.length != cache->events.length ||
        memcmp(events.text, cache->events.text, events.length) != 0) {
        cache->definitions = reallocate(cache->definitions, plan->count, sizeof(bool));
        for (size_t index = 0; index < plan->count; index++)
            cache->definitions[index] = may_have_inputs(plan, &plan->all[index], on, "");
    }
    cache->next_events = cache->events;
    cache->events = events;
    return cache->definitions;
}

void metrics_compute(const metric_plan *plan, record *on)
{
    if (on->count_count == 0)
        return;
    for (size_t index = 0; index < on->metric_count; index++) {
        metric *saved = &on->metrics[index];
        if (saved->formula == NULL)
            continue;
        metric made = evaluate(plan, on, saved->name, saved->formula, modes_of(saved->name));
        metric_free(saved);
        *saved = made;
    }
    const bool *may_apply = find_applicable(plan, on);
    for (size_t index = 0; index < plan->count; index++) {
        if (plan->all[index].asked || may_apply[index])
            add_defined(plan, &plan->all[index], on, "");
    }
    /* Events that were all asked for in one mode give the built-in metrics of that mode. */
    const char *modes = modes_of(on->counts[0].event);
    for (size_t index = 0; *modes != '\0' && index < plan->count; index++) {
        if (!plan->all[index].from_user && may_have_inputs(plan, &plan->all[index], on, modes))
            add_defined(plan, &plan->all[index], on, modes);
    }
}
