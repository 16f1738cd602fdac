#include "cli/top/spelling.h"

#include <string.h>

#include "core/names.h"
#include "util/util.h"

bool spells_cycles(const pmk_spec *event)
{
    return pmk_portable_index(event->name) == PMK_PORTABLE_CYCLES;
}

bool spelt_flag(const pmk_spec *event, const char *flag)
{
    pmk_text terms = event->terms;
    uint64_t value = 0;
    for (pmk_term term; pmk_next_term(&terms, &term);) {
        if (pmk_same_name(term.key, flag) && !pmk_parse_unsigned(term.value, 0, &value))
            value = term.value.at == NULL;
    }
    return value != 0;
}

/* `flag` may be null, to keep the terms as they are. */
static char *respell(const pmk_spec *event, unsigned modes, const char *flag, bool on)
{
    pmk_spec spec = *event;
    bool with_unit = spec.unit.length != 0;
    size_t size = event->whole.length + (flag != NULL ? strlen(flag) : 0) + sizeof ":ukh,=1";
    pmk_buffer buffer;
    pmk_writer *writer = pmk_buffer_start(&buffer, allocate(size, 1), size);
    const char *comma = spec.name.length != 0 ? "," : "";
    pmk_write_bytes(writer, spec.unit.at, spec.unit.length);
    pmk_write_string(writer, with_unit ? "/" : "");
    pmk_write_bytes(writer, spec.name.at, spec.name.length);
    pmk_write_modes(writer, with_unit ? 0 : modes);
    for (pmk_term term; pmk_next_term(&spec.terms, &term);) {
        if (flag != NULL && pmk_same_name(term.key, flag))
            continue;
        pmk_write_string(writer, comma);
        pmk_write_bytes(writer, term.key.at,
                        term.key.length + (term.value.at != NULL ? 1 + term.value.length : 0));
        comma = ",";
    }
    if (flag != NULL && on) {
        pmk_write_string(writer, comma);
        pmk_write_string(writer, flag);
        pmk_write_string(writer, "=1");
    }
    pmk_write_string(writer, with_unit ? "/" : "");
    pmk_write_modes(writer, with_unit ? modes : 0);
    return buffer.text;
}

char *spell_with_modes(const pmk_spec *event, unsigned modes)
{
    return respell(event, modes, NULL, false);
}

char *spell_with_flag(const pmk_spec *event, const char *flag, bool on)
{
    return respell(event, event->modes, flag, on);
}
