#include "core/syntax.h"

#include "core/unit.h"

static const char *skip_spaces(const char *at)
{
    while (*at == ' ')
        at++;
    return at;
}

static const char *word_end(const char *at)
{
    while ((unsigned char)*at > ' ' && *at != ',' && *at != '/' && *at != '{' && *at != '}')
        at++;
    return at;
}

static pmk_text between(const char *start, const char *end)
{
    pmk_text text = {start, (size_t)(end - start)};
    return text;
}

/* The modes that the letters spell, or 0 if they are anything else. */
static uint8_t modes_of(const char *at, const char *end)
{
    uint8_t modes = 0;
    for (; at != end; at++) {
        char letter = pmk_name_letter(*at);
        if (letter != 'u' && letter != 'k' && letter != 'h')
            return 0;
        modes |= letter == 'u'   ? PMK_MODE_USER
                 : letter == 'k' ? PMK_MODE_KERNEL
                                 : PMK_MODE_HYPERVISOR;
    }
    return modes;
}

/* Reads the modes after a closing '/' or '}'. Returns where they end, or null. */
static const char *read_suffix(const char *at, uint8_t *modes)
{
    const char *end = word_end(at);
    *modes = at == end ? 0 : modes_of(at + (*at == ':'), end);
    return at == end || *modes != 0 ? end : NULL;
}

static bool is_qualifier(const char *at)
{
    const char *end = word_end(at);
    pmk_text word = between(at, end);
    while (at != end && *at != '=')
        at++;
    return *end != '/' &&
           (at != end || pmk_same_name(word, "inv") || pmk_same_name(word, "invert"));
}

static const char *read_unit_form(const char *at, pmk_spec *spec)
{
    const char *end = at;
    while (*end != '/') {
        if (*end++ == '\0')
            return NULL;
    }
    pmk_text rest = spec->terms = between(at, end);
    pmk_term first;
    if (!pmk_next_term(&rest, &first))
        return NULL;
    if (first.value.at == NULL) {
        spec->name = first.key;
        spec->terms = rest;
    }
    return read_suffix(end + 1, &spec->modes);
}

static const char *read_plain_form(const char *at, const char *end, pmk_spec *spec)
{
    const char *colon = end;
    while (colon != at && colon[-1] != ':')
        colon--;
    spec->modes = colon != at ? modes_of(colon, end) : 0;
    spec->name = between(at, spec->modes != 0 ? colon - 1 : end);
    const char *terms = end;
    while (*end == ',' && is_qualifier(skip_spaces(end + 1)))
        end = word_end(skip_spaces(end + 1));
    spec->terms = between(terms + (terms != end), end);
    return end;
}

static bool open_group(pmk_spec_reader *reader, const char *at)
{
    if (reader->in_group)
        return false;
    while (*at != '}') {
        if (*at++ == '\0')
            return false;
    }
    reader->in_group = true;
    reader->groups++;
    return read_suffix(at + 1, &reader->group_modes) != NULL;
}

void pmk_spec_reader_start(pmk_spec_reader *reader, const char *list)
{
    reader->at = list;
    reader->groups = 0;
    reader->in_group = false;
    reader->expecting = true;
}

int pmk_next_spec(pmk_spec_reader *reader, pmk_spec *spec)
{
    const char *at = skip_spaces(reader->at);
    const char *end = NULL;
    if (!reader->expecting)
        return 0;
    spec->unit = spec->name = spec->terms = between(at, at);
    if (*at != '{' || open_group(reader, at)) {
        at = skip_spaces(at + (*at == '{'));
        end = word_end(at);
        if (end == at || is_qualifier(at)) {
            end = NULL;
        } else if (*end == '/') {
            spec->unit = between(at, end);
            end = read_unit_form(end + 1, spec);
        } else {
            end = read_plain_form(at, end, spec);
        }
    }
    if (end != NULL) {
        spec->whole = between(at, end);
        spec->group = reader->in_group ? reader->groups : 0;
        if (reader->in_group && spec->modes == 0)
            spec->modes = reader->group_modes;
        end = skip_spaces(end);
        if (*end == '}' && reader->in_group) {
            reader->in_group = false;
            end = skip_spaces(word_end(end + 1));
        }
    }
    if (end == NULL || (*end != ',' && (*end != '\0' || reader->in_group))) {
        spec->whole = pmk_text_of(at);
        reader->expecting = false;
        return PMK_WHY(SYNTAX);
    }
    reader->expecting = *end == ',';
    reader->at = end + reader->expecting;
    return 1;
}

bool pmk_next_term(pmk_text *terms, pmk_term *term)
{
    const char *at = terms->at;
    const char *end = PMK_END(at, terms->length);
    const char *equals = NULL;
    while (at != end && *at == ' ')
        at++;
    if (at == end)
        return false;
    const char *comma = at;
    for (; comma != end && *comma != ','; comma++) {
        if (*comma == '=' && equals == NULL)
            equals = comma;
    }
    term->key = between(at, equals != NULL ? equals : comma);
    term->value = between(equals != NULL ? equals + 1 : comma, comma);
    if (equals == NULL)
        term->value.at = NULL;
    *terms = between(comma + (comma != end), end);
    return true;
}
