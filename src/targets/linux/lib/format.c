#include "targets/linux/lib/format.h"

#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

static int config_word(pmk_text name)
{
    static const char *const words[] = {"config", "config1", "config2"};
    for (int word = 0; word < 3; word++) {
        if (pmk_same_name(name, words[word]))
            return word;
    }
    return -1;
}

int pmk_format_store(const char *format, uint64_t value, uint64_t config[3])
{
    size_t length = strcspn(format, ":");
    int word = config_word((pmk_text){format, length});
    uint64_t mask = 0;
    if (word < 0 || format[length] != ':' || format[length + 1] == '\0')
        return PMK_WHY(SYNTAX);
    for (const char *ranges = format + length + 1; *ranges != '\0';) {
        unsigned first;
        unsigned last;
        if (!pmk_next_range(&ranges, 64, &first, &last))
            return PMK_WHY(SYNTAX);
        mask |= pmk_low_bits(last - first + 1) << first;
    }
    config[word] &= ~mask;
    for (; mask != 0; mask &= mask - 1, value >>= 1)
        config[word] |= (value & 1) != 0 ? mask & (0 - mask) : 0;
    return value != 0 ? PMK_WHY(RANGE) : 0;
}

static bool read_field(const pmk_linux_pmu *pmu, pmk_text key, char *format, size_t size)
{
    char file[PMK_FILE_NAME_SIZE];
    return pmk_find_file(file, key, PMK_PMU_FOLDER "/%s/format", pmu->name) &&
           pmk_read_file(format, size, PMK_PMU_FOLDER "/%s/format/%s", pmu->name, file);
}

/* Finds a field under the user's spelling, or any other that the catalogue has for it. */
static bool find_field(const pmk_linux_pmu *pmu, pmk_text key, char *format, size_t size)
{
    const pmk_qualifier *rows = pmu->kind != NULL ? pmu->kind->qualifiers : NULL;
    const pmk_qualifier *typed = rows;
    if (config_word(key) >= 0)
        return snprintf(format, size, "%.*s:0-63", PMK_TEXT(key)) > 0;
    if (read_field(pmu, key, format, size))
        return true;
    /* Some drivers of cores publish no format, and take the plain number. */
    if (pmu->role == PMK_PMU_CORE && pmk_same_name(key, "event"))
        return snprintf(format, size, "config:0-63") > 0;
    while (typed != NULL && typed->name != NULL && !pmk_same_name(key, typed->name))
        typed++;
    for (; typed != NULL && typed->name != NULL && rows->name != NULL; rows++) {
        if (rows->word == typed->word && rows->shift == typed->shift &&
            read_field(pmu, pmk_text_of(rows->name), format, size))
            return true;
    }
    return false;
}

static int refuse_field(const pmk_linux_pmu *pmu, pmk_text key, pmk_problem *problem)
{
    pmk_folder fields;
    pmk_describe(problem, PMK_BAD_INPUT, "the kernel's unit %s has no term '%.*s'; it takes config",
                 pmu->name, PMK_TEXT(key));
    pmk_folder_open(&fields, PMK_PMU_FOLDER "/%s/format", pmu->name);
    for (size_t index = 0; index < fields.count; index++)
        pmk_problem_append(problem, ", %s", fields.entries[index]->d_name);
    pmk_folder_close(&fields);
    return PMK_WHY(QUALIFIER);
}

static int apply_term(pmk_linux_code *code, const pmk_term *term, pmk_problem *problem)
{
    char format[128];
    uint64_t value = 1;
    if (!find_field(code->pmu, term->key, format, sizeof format))
        return refuse_field(code->pmu, term->key, problem);
    if (term->value.at != NULL && !pmk_parse_unsigned(term->value, 0, &value)) {
        pmk_describe(problem, PMK_BAD_INPUT, "%.*s takes a number, not '%.*s'", PMK_TEXT(term->key),
                     PMK_TEXT(term->value));
        return PMK_WHY(RANGE);
    }
    int error = pmk_format_store(format, value, code->config);
    if (error == PMK_WHY(RANGE))
        pmk_describe(problem, PMK_BAD_INPUT, "0x%" PRIx64 " does not fit in %.*s, which is %s",
                     value, PMK_TEXT(term->key), format);
    else if (error != 0)
        pmk_describe(problem, PMK_BAD_INPUT, "pmukit cannot set %.*s, which is '%s': drop it",
                     PMK_TEXT(term->key), format);
    return error;
}

/* In the kernel's own encodings, "?" marks a value that the user's terms supply. */
static int apply_terms(pmk_linux_code *code, pmk_text terms, bool from_sysfs, pmk_problem *problem)
{
    int error = 0;
    for (pmk_term term; error == 0 && pmk_next_term(&terms, &term);) {
        if (!pmk_is_neutral_term(&term) && !(from_sysfs && pmk_same_name(term.value, "?")))
            error = apply_term(code, &term, problem);
    }
    return error;
}

int pmk_format_apply(pmk_linux_code *code, pmk_text terms, pmk_problem *problem)
{
    return apply_terms(code, terms, false, problem);
}

bool pmk_format_is_event(const char *file)
{
    static const char *const endings[] = {".scale", ".unit", ".per-pkg", ".snapshot"};
    const char *dot = strrchr(file, '.');
    for (size_t index = 0; dot != NULL && index < PMK_LENGTH(endings); index++) {
        if (strcmp(dot, endings[index]) == 0)
            return false;
    }
    return true;
}

static bool has_term(pmk_text terms, pmk_text key)
{
    for (pmk_term term; pmk_next_term(&terms, &term);) {
        if (pmk_same_text(term.key, key) && !pmk_same_name(term.value, "?"))
            return true;
    }
    return false;
}

/* Returns 0 for anything but a number, and rewrites a number as JSON would have it. The program's
 * locale may have a decimal comma. */
static double parse_scale(char *text, size_t size)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    char *end = NULL;
    if (plain == (locale_t)0)
        return 0;
    double scale = strtod_l(text, &end, plain);
    locale_t usual = uselocale(plain);
    if (*end == '\0')
        end = text + snprintf(text, size, "%.17g", scale);
    uselocale(usual);
    freelocale(plain);
    return *end == '\0' && scale > 0 && scale < 1e100 ? scale : 0;
}

int pmk_format_apply_event(pmk_linux_code *code, pmk_text name, pmk_text terms,
                           pmk_linux_event *event, pmk_problem *problem)
{
    const char *pmu = code->pmu->name;
    char file[PMK_FILE_NAME_SIZE];
    char encoding[1024];
    char *scale = event->naming.scale;
    if (!pmk_find_file(file, name, PMK_PMU_FOLDER "/%s/events", pmu) ||
        !pmk_format_is_event(file) ||
        !pmk_read_file(encoding, sizeof encoding, PMK_PMU_FOLDER "/%s/events/%s", pmu, file))
        return PMK_E_EVENT;
    pmk_text rest = pmk_text_of(encoding);
    for (pmk_term term; pmk_next_term(&rest, &term);) {
        if (pmk_same_name(term.value, "?") && !has_term(terms, term.key)) {
            pmk_describe(problem, PMK_BAD_INPUT, "the event needs a parameter: write %s/%s,%.*s=N/",
                         pmu, file, PMK_TEXT(term.key));
            return PMK_WHY(QUALIFIER);
        }
    }
    pmk_read_file(event->naming.unit, sizeof event->naming.unit,
                  PMK_PMU_FOLDER "/%s/events/%s.unit", pmu, file);
    if (pmk_read_file(scale, sizeof event->naming.scale, PMK_PMU_FOLDER "/%s/events/%s.scale", pmu,
                      file) &&
        (event->scale = parse_scale(scale, sizeof event->naming.scale)) == 0) {
        pmk_describe(problem, PMK_FAILED, "the kernel gives '%s' as its scale: write %s/%s/", scale,
                     pmu, encoding);
        return PMK_WHY(RANGE);
    }
    return apply_terms(code, pmk_text_of(encoding), true, problem);
}

int pmk_format_lists(const pmk_linux_pmu *pmu, uint64_t number)
{
    pmk_folder events;
    pmk_folder_open(&events, PMK_PMU_FOLDER "/%s/events", pmu->name);
    int listed = events.count > 0 ? 0 : -1;
    for (size_t index = 0; listed == 0 && index < events.count; index++) {
        char encoding[64];
        uint64_t value;
        pmk_read_file(encoding, sizeof encoding, PMK_PMU_FOLDER "/%s/events/%s", pmu->name,
                      events.entries[index]->d_name);
        pmk_text text = pmk_text_of(encoding);
        listed = pmk_skip_prefix(&text, "event=") && pmk_parse_unsigned(text, 0, &value) &&
                 value == number;
    }
    pmk_folder_close(&events);
    return listed;
}
