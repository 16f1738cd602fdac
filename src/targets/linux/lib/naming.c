#include "targets/linux/lib/naming.h"

pmk_text pmk_linux_label(const pmk_spec *spec)
{
    pmk_text label = spec->whole;
    pmk_text terms = spec->terms;
    for (pmk_term term; pmk_next_term(&terms, &term);) {
        if (pmk_same_name(term.key, "name") && term.value.length != 0)
            label = term.value;
    }
    return label;
}

bool pmk_spec_lacks_modes(const pmk_spec *spec)
{
    const char *end = spec->whole.at + spec->whole.length;
    const char *name_end = spec->name.at + spec->name.length;
    bool has_suffix = spec->unit.length != 0 ? end[-1] != '/' : name_end < end && *name_end == ':';
    return spec->modes != 0 && !has_suffix;
}

/* Whether the term changes what is counted, beyond what the usual name says. */
static bool qualifies(const pmk_spec *spec, pmk_text key)
{
    if (pmk_same_name(key, "event") || pmk_same_name(key, "config"))
        return spec->name.length != 0;
    return !pmk_same_name(key, "name") && !pmk_same_name(key, "period");
}

static void write_terms(pmk_writer *writer, const pmk_spec *spec)
{
    pmk_text terms = spec->terms;
    for (pmk_term term; pmk_next_term(&terms, &term);) {
        uint64_t value = 1;
        if (!qualifies(spec, term.key) ||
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
        pmk_text label = pmk_linux_label(spec);
        pmk_write_bytes(writer, label.at, label.length);
        pmk_write_modes(writer, pmk_spec_lacks_modes(spec) ? spec->modes : 0);
    } else if (spec->unit.length == 0 || naming->unit_implied) {
        pmk_write_string(writer, naming->name);
        pmk_write_modes(writer, spec->modes);
        write_terms(writer, spec);
    } else {
        pmk_write_bytes(writer, spec->unit.at, spec->unit.length);
        pmk_write_char(writer, '/');
        pmk_write_string(writer, naming->name);
        write_terms(writer, spec);
        pmk_write_char(writer, '/');
        pmk_write_modes(writer, spec->modes);
    }
}
