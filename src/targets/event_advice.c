#include "targets/event_advice.h"

#include <string.h>

#include "events/describe.h"
#include "hosted/meaning.h"
#include "hosted/nearest.h"

#define TEXT(text) (int)(text).length, (text).at

/* For an event that was asked of one unit, and belongs to another. */
static bool point_to_other_unit(const pmk_context *context, const pmk_spec *spec,
                                pmk_problem *problem)
{
    pmk_spec bare = {.name = spec->name, .terms = {"", 0}};
    for (const pmk_unit *unit = context->units; unit != NULL; unit = unit->next) {
        pmk_request request = {0};
        int error = 0;
        if (pmk_resolve(unit, &bare, &request, &error) == PMK_FIT_NONE || error != 0)
            continue;
        pmk_describe(problem, PMK_BAD_INPUT,
                     "%.*s: unit %.*s has no such event; it is on unit %s, as code %u",
                     TEXT(spec->whole), TEXT(spec->unit), unit->name, (unsigned)request.code);
        short_text notation = describe_notation(unit->kind, &request);
        if (notation.text[0] != '\0')
            pmk_problem_append(problem, " (%s)", notation.text);
        pmk_problem_append(problem, " of the %s: write %s/%.*s/", unit->kind->title, unit->name,
                           TEXT(spec->name));
        return true;
    }
    return false;
}

int refuse_unknown_event(const pmk_context *context, const pmk_spec *spec, pmk_problem *problem)
{
    pmk_nearest nearest;
    if (spec->name.length == 0)
        return pmk_fail(problem, PMK_BAD_INPUT, "%.*s names no event: add a name, or event=CODE",
                        TEXT(spec->whole));
    if (spec->unit.length != 0 && point_to_other_unit(context, spec, problem))
        return -1;
    pmk_nearest_start(&nearest, spec->name);
    for (unsigned index = 0; index < PMK_PORTABLE_COUNT && spec->unit.length == 0; index++)
        pmk_nearest_offer(&nearest, pmk_portable_name(index));
    for (const pmk_unit *unit = context->units; unit != NULL; unit = unit->next) {
        size_t position = 0;
        if (spec->unit.length == 0 && find_qualifier(unit->kind, spec->name) != NULL)
            return pmk_fail(problem, PMK_BAD_INPUT,
                            "'%.*s' is a qualifier: write %.*s=1 after its event", TEXT(spec->name),
                            TEXT(spec->name));
        for (const pmk_event_name *row; (row = pmk_next_event(unit->kind, &position)) != NULL;)
            pmk_nearest_offer(&nearest, row->name);
    }
    pmk_describe(problem, PMK_BAD_INPUT, "no event '%.*s'", TEXT(spec->whole));
    if (!pmk_nearest_suggest(&nearest, problem))
        pmk_problem_append(problem, "; pmukit list%s%s shows them", context->chip ? " --chip " : "",
                           context->chip != NULL ? context->chip : "");
    return -1;
}

int refuse_ambiguous_event(const pmk_context *context, const pmk_spec *spec, pmk_problem *problem)
{
    const char *separator = ": write";
    pmk_describe(problem, PMK_BAD_INPUT, "%.*s fits more than one unit", TEXT(spec->whole));
    for (const pmk_unit *unit = context->units; unit != NULL; unit = unit->next) {
        pmk_request request = {0};
        int error = 0;
        if (pmk_resolve(unit, spec, &request, &error) <= PMK_FIT_ABSENT)
            continue;
        pmk_problem_append(problem, "%s ", separator);
        pmk_append_meaning(problem, unit->name, unit->kind, spec);
        separator = ", or";
    }
    return -1;
}

static void append_qualifiers(const pmk_kind *kind, pmk_problem *problem)
{
    pmk_problem_append(problem, "counter");
    for (const pmk_qualifier *row = kind->qualifiers; row != NULL && row->name != NULL; row++) {
        if (is_first_spelling(kind, row))
            pmk_problem_append(problem, ", %s", row->name);
    }
}

/* Returns whether this term is the one at fault. */
static bool advise_on_term(const pmk_slot *slot, const pmk_term *term, pmk_problem *problem)
{
    const pmk_kind *kind = slot->unit->kind;
    const pmk_qualifier *row = find_qualifier(kind, term->key);
    pmk_text label = {slot->label, slot->label_length};
    uint64_t value = 1;
    bool is_number = term->value.at == NULL || pmk_parse_unsigned(term->value, 0, &value);
    if (pmk_same_name(term->key, "event"))
        return false;
    if (pmk_same_name(term->key, "counter") && term->value.at != NULL) {
        pmk_request request = slot->request;
        const pmk_event_name *named = request.pinned ? NULL : pmk_event_of(kind, &request);
        request.counters = named != NULL ? named->counters : 0;
        request.pinned = false;
        uint32_t usable = usable_counters(slot->unit, &request);
        if (usable == 0 || (is_number && value < PMK_MAX_COUNTERS && (usable >> value & 1) != 0))
            return false;
        pmk_describe(problem, PMK_BAD_INPUT, "%.*s: on the %s, counter= takes %s for this event",
                     TEXT(label), kind->title, describe_counters(usable).text);
    } else if (row == NULL) {
        pmk_describe(problem, PMK_BAD_INPUT, "%.*s: the %s has no qualifier '%.*s'; it takes ",
                     TEXT(label), kind->title, TEXT(term->key));
        append_qualifiers(kind, problem);
    } else if (!is_number || value > pmk_low_bits(row->width)) {
        pmk_describe(problem, PMK_BAD_INPUT,
                     "%.*s: out of range: %s= takes a number from 0 to %llu", TEXT(label),
                     row->name, (unsigned long long)pmk_low_bits(row->width));
    } else {
        return false;
    }
    return true;
}

void advise_on_terms(const pmk_slot *slot, const pmk_spec *spec, int failure, pmk_problem *problem)
{
    pmk_term term;
    if (slot->unit == NULL)
        return;
    for (pmk_text terms = spec->terms; pmk_next_term(&terms, &term);) {
        if (advise_on_term(slot, &term, problem))
            return;
    }
    if (failure != PMK_WHY(QUALIFIER))
        return;
    pmk_describe(problem, PMK_BAD_INPUT, "%.*s: those qualifiers do not go with this event",
                 TEXT(spec->whole));
    for (pmk_text terms = spec->terms; pmk_next_term(&terms, &term);) {
        const pmk_qualifier *row = find_qualifier(slot->unit->kind, term.key);
        if (row != NULL && row->help != NULL)
            pmk_problem_append(problem, "; %s is \"%s\"", row->name, row->help);
    }
}
