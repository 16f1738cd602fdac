#include "core/syntax.h"

#include "core/unit.h"

#define ALL_MODES (PMK_MODE_USER | PMK_MODE_KERNEL | PMK_MODE_HYPERVISOR)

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

#if PMK_HOSTED
static uint8_t modifier_of(char letter)
{
    return letter == 'H'   ? PMK_MODIFIER_HOST
           : letter == 'G' ? PMK_MODIFIER_GUEST
           : letter == 'D' ? PMK_MODIFIER_PINNED
           : letter == 'W' ? PMK_MODIFIER_WEAK
                           : 0;
}

/* In mem:ADDRESS/LENGTH, the slash does not end a unit's name. */
static const char *name_end(const char *at)
{
    const char *end = word_end(at);
    pmk_text word = between(at, end);
    bool has_length = end[0] == '/' && end[1] >= '0' && end[1] <= '9';
    return has_length && pmk_skip_prefix(&word, "mem:") ? word_end(end + 1) : end;
}
#else
#define name_end word_end
#endif

/* The modes and modifiers that the letters spell, or 0 if they are anything else. */
static uint8_t modes_of(const char *at, const char *end)
{
    uint8_t modes = 0;
    for (; at != end; at++) {
        char letter = pmk_name_letter(*at);
#if PMK_HOSTED
        modes |= modifier_of(*at);
        if (modifier_of(*at) != 0)
            continue;
#endif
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
        end = name_end(at);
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
#if PMK_HOSTED
        spec->written = spec->modes;
        spec->modifiers = spec->modes | (reader->in_group ? reader->group_modes : 0);
        spec->modifiers &= (uint8_t)~ALL_MODES;
        spec->modes &= ALL_MODES;
#endif
        if (reader->in_group && spec->modes == 0)
            spec->modes = reader->group_modes & ALL_MODES;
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
    for (bool quoted = false; comma != end && (*comma != ',' || quoted); comma++) {
        quoted ^= PMK_HOSTED && *comma == '\''; /* as in perf's name='a,b' */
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

#if PMK_HOSTED
pmk_text pmk_spec_label(const pmk_spec *spec)
{
    pmk_text label = spec->whole;
    pmk_text terms = spec->terms;
    for (pmk_term term; pmk_next_term(&terms, &term);) {
        if (pmk_same_name(term.key, "name") && term.value.length != 0)
            label = term.value;
    }
    bool quoted = label.length > 2 && label.at[0] == '\'' && label.at[label.length - 1] == '\'';
    return quoted ? (pmk_text){label.at + 1, label.length - 2} : label;
}
#endif
