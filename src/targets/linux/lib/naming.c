#include "targets/linux/lib/naming.h"

/* All that decides when the event counts. */
static unsigned filters_of(const pmk_spec *spec)
{
    return spec->modes | (spec->modifiers & (PMK_MODIFIER_HOST | PMK_MODIFIER_GUEST));
}

unsigned pmk_unwritten_filters(const pmk_spec *spec)
{
    return filters_of(spec) & ~(unsigned)spec->written;
}

static void write_filters(pmk_writer *writer, unsigned filters)
{
    if (filters != 0)
        pmk_write_char(writer, ':');
    for (unsigned bit = 0; filters >> bit != 0; bit++) {
        if ((filters >> bit & 1) != 0)
            pmk_write_char(writer, "ukhHG"[bit]);
    }
}

bool pmk_is_neutral_term(const pmk_term *term)
{
    return term->value.length != 0 &&
           (pmk_same_name(term->key, "name") || pmk_same_name(term->key, "period"));
}

const char *pmk_note_on_count(const pmk_spec *spec)
{
    pmk_text terms = spec->terms;
    for (pmk_term term; pmk_next_term(&terms, &term);) {
        if (pmk_same_name(term.key, "period"))
            return "period= says how often to sample, and has no effect on a count";
    }
    return NULL;
}

/* Whether the term changes what is counted, beyond what the usual name says. */
static bool qualifies(const pmk_spec *spec, const pmk_term *term)
{
    if (pmk_same_name(term->key, "event") || pmk_same_name(term->key, "config"))
        return spec->name.length != 0;
    return !pmk_is_neutral_term(term);
}

static void write_terms(pmk_writer *writer, const pmk_spec *spec)
{
    pmk_text terms = spec->terms;
    for (pmk_term term; pmk_next_term(&terms, &term);) {
        uint64_t value = 1;
        if (!qualifies(spec, &term) ||
            (term.value.at != NULL && !pmk_parse_unsigned(term.value, 0, &value)))
            continue;
        pmk_write_char(writer, ',');
        pmk_write_bytes(writer, term.key.at, term.key.length);
        pmk_write_char(writer, '=');
        pmk_write_digits(writer, value, 10);
    }
}

void pmk_linux_write_id(pmk_writer *writer, const pmk_event_naming *naming)
{
    const pmk_spec *spec = &naming->spec;
    if (naming->name == NULL) {
        pmk_text label = pmk_spec_label(spec);
        pmk_write_bytes(writer, label.at, label.length);
        write_filters(writer, pmk_unwritten_filters(spec));
    } else if (spec->unit.length == 0 || naming->unit_implied) {
        pmk_write_string(writer, naming->name);
        write_filters(writer, filters_of(spec));
        write_terms(writer, spec);
    } else {
        pmk_write_bytes(writer, spec->unit.at, spec->unit.length);
        pmk_write_char(writer, '/');
        pmk_write_string(writer, naming->name);
        write_terms(writer, spec);
        pmk_write_char(writer, '/');
        write_filters(writer, filters_of(spec));
    }
}
