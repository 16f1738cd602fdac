/* From an event as typed to a unit and a request. */
#include "core/names.h"

#if !PMK_LEAN

const pmk_event_name *pmk_next_event(const pmk_kind *kind, size_t *position)
{
    /* Even positions walk the kind's own table, and odd ones the family's. */
    for (;;) {
        bool family = (*position & 1) != 0;
        const pmk_event_name *table = family ? kind->family_events : kind->events;
        const pmk_event_name *row = table != NULL ? &table[*position / 2] : NULL;
        if (row == NULL || row->name == NULL) {
            if (family)
                return NULL;
            *position = 1;
            continue;
        }
        *position += 2;
        if (!family || kind->family_mask == 0 ||
            (row->code < 64 && (kind->family_mask >> row->code & 1) != 0))
            return row;
    }
}

int pmk_find_event(const pmk_kind *kind, pmk_text name, pmk_request *request)
{
    size_t position = 0;
    for (const pmk_event_name *row; (row = pmk_next_event(kind, &position)) != NULL;) {
        if (pmk_same_name(name, row->name)) {
            request->code = row->code;
            request->counters = row->counters;
            return 0;
        }
    }
    return PMK_E_EVENT;
}

static int set_code(pmk_request *request, uint64_t code)
{
    request->code = (uint32_t)code;
    return code > UINT32_MAX ? PMK_WHY(RANGE) : 0;
}

static int set_qualifier(const pmk_kind *kind, pmk_text key, uint64_t value, pmk_request *request)
{
    for (const pmk_qualifier *row = kind->qualifiers; row != NULL && row->name != NULL; row++) {
        if (!pmk_same_name(key, row->name))
            continue;
        uint64_t mask = pmk_low_bits(row->width);
        if (value > mask)
            return PMK_WHY(RANGE);
        request->qualifiers[row->word] &= ~(mask << row->shift);
        request->qualifiers[row->word] |= value << row->shift;
        /* Mark the field under its first spelling. */
        const pmk_qualifier *first = kind->qualifiers;
        while (first->word != row->word || first->shift != row->shift)
            first++;
        request->given |= (uint16_t)PMK_BIT(first - kind->qualifiers);
        return 0;
    }
    return PMK_WHY(QUALIFIER);
}

static int apply_terms(const pmk_kind *kind, const pmk_spec *spec, pmk_request *request)
{
    pmk_text terms = spec->terms;
    pmk_term term;
    bool has_code = spec->name.length != 0;
    int error = 0;
    while (error == 0 && pmk_next_term(&terms, &term)) {
        uint64_t value = 1;
        if (term.value.at != NULL && !pmk_parse_unsigned(term.value, 0, &value))
            return PMK_WHY(RANGE);
        if (term.value.at != NULL && pmk_same_name(term.key, "counter")) {
            error = pmk_request_pin(request, value);
        } else if (term.value.at != NULL && !has_code && pmk_same_name(term.key, "event")) {
            error = set_code(request, value);
            has_code = true;
        } else {
            error = set_qualifier(kind, term.key, value, request);
        }
    }
    return error == 0 && !has_code ? PMK_E_EVENT : error;
}

static enum pmk_fit resolve_name(const pmk_unit *unit, pmk_text name, pmk_request *request,
                                 int *error)
{
    const pmk_kind *kind = unit->kind;
    int portable = pmk_portable_index(name);
    uint64_t code;
    *error = 0;
    if (name.length == 0)
        return PMK_FIT_NUMBER;
    if ((portable >= 0 && pmk_request_portable(unit->type, (unsigned)portable, request) == 0) ||
        pmk_find_event(kind, name, request) == 0)
        return PMK_FIT_NAME;
    if (portable >= 0) {
        *error = PMK_WHY(NO_EVENT);
        return PMK_FIT_ABSENT;
    }
    *error = kind->read_notation != NULL ? kind->read_notation(kind, name, request) : PMK_E_EVENT;
    if (*error != PMK_E_EVENT)
        return PMK_FIT_NUMBER;
    if (!pmk_skip_prefix(&name, "r") || !pmk_parse_unsigned(name, 16, &code))
        return PMK_FIT_NONE;
    *error = set_code(request, code);
    return PMK_FIT_NUMBER;
}

enum pmk_fit pmk_resolve(const pmk_unit *unit, const pmk_spec *spec, pmk_request *request,
                         int *error)
{
    request->modes = spec->modes;
#if PMK_HOSTED
    if (unit->kind->resolve != NULL) {
        *error = unit->kind->resolve(spec, request);
        if (*error == PMK_E_EVENT || *error == PMK_WHY(NO_UNIT))
            return PMK_FIT_NONE;
        /* A unit that the caller added by address outranks the kernel's view of it. */
        return pmk_portable_index(spec->name) >= 0 ? PMK_FIT_NAME : PMK_FIT_ABSENT;
    }
    /* With no kernel there are no guests, and H is the hypervisor's h, as it is in firmware. */
    if ((spec->modifiers & PMK_MODIFIER_HOST) != 0)
        request->modes |= PMK_MODE_HYPERVISOR;
#endif
    *error = PMK_WHY(NO_UNIT);
    if (spec->unit.length != 0 && !pmk_same_name(spec->unit, unit->name) &&
        !pmk_same_name(spec->unit, unit->kind->name))
        return PMK_FIT_NONE;
    enum pmk_fit fit = resolve_name(unit, spec->name, request, error);
    if (*error == 0)
        *error = apply_terms(unit->kind, spec, request);
#if PMK_HOSTED
    if (*error == 0 && (spec->modifiers & ~(PMK_MODIFIER_HOST | PMK_MODIFIER_BLANKET)) != 0)
        *error = PMK_WHY(QUALIFIER);
#endif
    return fit;
}

int pmk_resolve_slot(pmk_slot *slot, const pmk_spec *spec)
{
    enum pmk_fit best = PMK_FIT_NONE;
    int error = spec->unit.length != 0 ? PMK_WHY(NO_UNIT) : PMK_E_EVENT;
    bool tied = false;
    slot->label = spec->whole.at;
    slot->label_length = (pmk_label_length)spec->whole.length;
    for (pmk_unit *unit = slot->set->context->units; unit != NULL; unit = unit->next) {
        int found;
        pmk_zero(&slot->request, sizeof slot->request);
        enum pmk_fit fit = pmk_resolve(unit, spec, &slot->request, &found);
        if (fit > best) {
            best = fit;
            slot->unit = unit;
            tied = false;
        } else if (fit == best && fit > PMK_FIT_ABSENT) {
            tied = true;
        } else if (found == PMK_E_EVENT) {
            error = found;
        }
    }
    if (best == PMK_FIT_NONE || tied)
        return tied ? PMK_WHY(AMBIGUOUS) : error;
    pmk_zero(&slot->request, sizeof slot->request);
    (void)pmk_resolve(slot->unit, spec, &slot->request, &error);
    /* Asking a named unit for what it lacks is a mistake, not a gap in the hardware. */
    if (error == PMK_WHY(NO_EVENT) && spec->unit.length != 0 &&
        slot->unit != slot->set->context->units)
        return PMK_E_EVENT;
    if (!pmk_means_unavailable(error))
        return error;
    slot->dead = (int8_t)error;
    return 0;
}

int pmk_open(pmk_set **set, pmk_context *context, const char *events, uint64_t *memory,
             size_t bytes)
{
    pmk_spec_reader reader;
    pmk_spec spec;
    int error = pmk_set_make(set, context, memory, bytes);
    if (error != 0)
        return error;
    if (events == NULL)
        return pmk_set_fail(*set, NULL, PMK_E_ARGUMENT);
    pmk_platform_name_units((*set)->context);
    pmk_spec_reader_start(&reader, events);
    while ((*set)->failure == 0 && (error = pmk_next_spec(&reader, &spec)) != 0) {
        pmk_slot *slot = pmk_set_append(*set);
        if (slot == NULL)
            break;
        slot->label = spec.whole.at; /* also of a list that does not parse, to name the fault */
        slot->label_length = (pmk_label_length)spec.whole.length;
        pmk_set_fail(*set, slot, error < 0 ? error : pmk_resolve_slot(slot, &spec));
    }
    return pmk_set_start(*set);
}

#endif
