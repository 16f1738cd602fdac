#include "cli/options.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "events/file.h"
#include "hosted/nearest.h"
#include "os/destination.h"
#include "os/lib/clock.h"

enum {
    MOST_OPTIONS = 64 /* of one command */
};

typedef struct suffix {
    const char *text;
    uint64_t factor;
} suffix;

/* A positive decimal number and one of the suffixes, in integers so that no locale applies. */
static bool parse_quantity(const char *text, const suffix *suffixes, uint64_t *value)
{
    size_t whole_digits = strspn(text, "0123456789");
    const char *fraction = text + whole_digits + (text[whole_digits] == '.');
    const char *unit = fraction + strspn(fraction, "0123456789");
    uint64_t whole = 0;
    while (suffixes->text != NULL && strcasecmp(unit + (*unit == ' '), suffixes->text) != 0)
        suffixes++;
    if (suffixes->text == NULL ||
        (whole_digits > 0 && !pmk_parse_unsigned((pmk_text){text, whole_digits}, 10, &whole)) ||
        whole >= INT64_MAX / suffixes->factor)
        return false;
    *value = whole * suffixes->factor;
    for (uint64_t weight = suffixes->factor / 10; fraction != unit; weight /= 10)
        *value += (uint64_t)(*fraction++ - '0') * weight;
    return *value > 0;
}

bool parse_time(const char *text, bool bare_is_ms, uint64_t *nanoseconds)
{
    static const suffix suffixes[] = {{"", PMK_NS_PER_MS},
                                      {"ns", 1},
                                      {"us", 1000},
                                      {"ms", PMK_NS_PER_MS},
                                      {"s", PMK_NS_PER_SECOND},
                                      {"m", 60 * PMK_NS_PER_SECOND},
                                      {"min", 60 * PMK_NS_PER_SECOND},
                                      {"h", 3600 * PMK_NS_PER_SECOND},
                                      {NULL, 0}};
    return parse_quantity(text, suffixes + !bare_is_ms, nanoseconds);
}

static int store(const option_row *row, void *field, const char *value, pmk_problem *problem)
{
    static const suffix rates[] = {{"", 1},          {"Hz", 1},           {"kHz", 1000},
                                   {"MHz", 1000000}, {"GHz", 1000000000}, {NULL, 0}};
    const char *wanted = NULL;
    switch (row->type) {
    case OPTION_FLAG:
        *(bool *)field = true;
        break;
    case OPTION_LEVEL:
        ++*(uint64_t *)field;
        break;
    case OPTION_STRING:
        *(const char **)field = value;
        break;
    case OPTION_INPUT:
        *(const char **)field = value;
        return protect_input(value, problem);
    case OPTION_COMMAND:
        *(const char **)field = value;
        return protect_words(value, problem);
    case OPTION_LIST:
        string_list_add(field, value);
        break;
    case OPTION_COUNT:
        if (!pmk_parse_unsigned(pmk_text_of(value), 10, field) || *(uint64_t *)field == 0)
            wanted = "a whole number from 1 up";
        break;
    case OPTION_TIME:
    case OPTION_INTERVAL:
        if (!parse_time(value, row->type == OPTION_INTERVAL, field))
            wanted = "a time with its unit, such as 250ms or 2s";
        break;
    case OPTION_HERTZ:
        if (!parse_quantity(value, rates, field))
            wanted = "a rate such as 600MHz";
        break;
    case OPTION_EVENTS:
        return protect_input(value, problem) == 0 ? events_file_load(value, problem) : -1;
    }
    if (wanted == NULL)
        return 0;
    return pmk_fail(problem, PMK_BAD_INPUT, "--%s takes %s, not '%s'", row->name, wanted, value);
}

/* Finds an option by its long name, or by its letter if `name` is empty. */
static const option_row *find(const command *chosen, pmk_text name, char letter, size_t *offset)
{
    for (const option_group *group = chosen->groups; group->rows != NULL; group++) {
        for (const option_row *row = group->rows; row->name != NULL; row++) {
            if (name.length > 0 ? pmk_same_name(name, row->name) : row->letter == letter) {
                *offset = group->offset + row->offset;
                return row;
            }
        }
    }
    return NULL;
}

static int refuse_unknown(const command *chosen, const char *argument, pmk_text name, char letter,
                          pmk_problem *problem)
{
    pmk_nearest nearest;
    for (const foreign_option *row = chosen->foreign; row != NULL && row->name != NULL; row++) {
        if (name.length > 0 ? pmk_same_name(name, row->name) : row->letter == letter)
            return pmk_fail(problem, PMK_BAD_INPUT, "%s has no option %s: %s", chosen->name,
                            argument, row->advice);
    }
    pmk_nearest_start(&nearest, (pmk_text){argument, strcspn(argument, "=")});
    for (const option_group *group = chosen->groups; group->rows != NULL; group++) {
        for (const option_row *row = group->rows; row->name != NULL; row++) {
            char spelt[64];
            snprintf(spelt, sizeof spelt, "--%s", row->name);
            pmk_nearest_offer(&nearest, spelt);
        }
    }
    pmk_describe(problem, PMK_BAD_INPUT, "%s has no option %s", chosen->name, argument);
    if (!pmk_nearest_suggest(&nearest, problem))
        pmk_problem_append(problem, "; see pmukit %s --help", chosen->name);
    return -1;
}

/* The options that take one value, and have been given it. */
typedef struct given_options {
    size_t offsets[MOST_OPTIONS];
    const char *values[MOST_OPTIONS];
    size_t count;
} given_options;

static void note_if_replaced(given_options *given, const option_row *row, size_t offset,
                             const char *value)
{
    size_t index = 0;
    if (row->type == OPTION_FLAG || row->type == OPTION_LIST || row->type == OPTION_EVENTS)
        return;
    while (index < given->count && given->offsets[index] != offset)
        index++;
    assert(index < MOST_OPTIONS);
    if (index < given->count && strcmp(given->values[index], value) != 0)
        note("--%s takes one value, so '%s' replaces '%s'", row->name, value, given->values[index]);
    given->count += index == given->count;
    given->offsets[index] = offset;
    given->values[index] = value;
}

/* Reads the option at **cursor, with its value or the other letters bundled with it. */
static int parse_one(const command *chosen, char ***cursor, void *settings, given_options *given,
                     pmk_problem *problem)
{
    const char *argument = *(*cursor)++;
    bool is_long = argument[1] == '-';
    const char *rest = argument + 1 + is_long;
    do {
        size_t offset = 0;
        pmk_text name = {rest, is_long ? strcspn(rest, "=") : 0};
        const option_row *row = find(chosen, name, *rest, &offset);
        if (row == NULL)
            return refuse_unknown(chosen, argument, name, *rest, problem);
        rest += is_long ? name.length : 1;
        const char *value = "";
        if (row->type != OPTION_FLAG && row->type != OPTION_LEVEL) {
            value = *rest != '\0' ? rest + is_long : **cursor;
            if (value == NULL)
                return pmk_fail(problem, PMK_BAD_INPUT, "%s needs a value: %s", argument,
                                row->value_name);
            *cursor += *rest == '\0';
            rest = "";
        } else if (is_long && *rest != '\0') {
            return pmk_fail(problem, PMK_BAD_INPUT, "--%s takes no value", row->name);
        }
        if (store(row, (char *)settings + offset, value, problem) != 0)
            return -1;
        note_if_replaced(given, row, offset, value);
    } while (*rest != '\0');
    return 0;
}

static int protect_operands(const command *chosen, char **operands, pmk_problem *problem)
{
    if (chosen->stops_at_operand && *operands != NULL)
        return protect_command(operands, problem);
    for (; chosen->reads_operands && *operands != NULL; operands++) {
        if (protect_input(*operands, problem) != 0)
            return -1;
    }
    return 0;
}

int parse_options(const command *chosen, char **arguments, void *settings, pmk_problem *problem)
{
    char **operands = arguments;
    given_options given = {0};
    bool options_ended = false;
    for (char **cursor = arguments; *cursor != NULL;) {
        const char *argument = *cursor;
        if (options_ended || argument[0] != '-' || argument[1] == '\0') {
            options_ended |= chosen->stops_at_operand;
            *operands++ = *cursor++;
        } else if (strcmp(argument, "--") == 0) {
            options_ended = true;
            cursor++;
        } else if (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0) {
            return 1;
        } else if (parse_one(chosen, &cursor, settings, &given, problem) != 0) {
            return -1;
        }
    }
    *operands = NULL;
    return protect_operands(chosen, arguments, problem);
}

void free_options(const command *chosen, void *settings)
{
    for (const option_group *group = chosen->groups; group->rows != NULL; group++) {
        for (const option_row *row = group->rows; row->name != NULL; row++) {
            if (row->type != OPTION_LIST)
                continue;
            string_list *list = (void *)((char *)settings + group->offset + row->offset);
            free(list->items);
            list->items = NULL;
        }
    }
}

void print_command_help(const command *chosen, FILE *stream)
{
    const char *label = "Usage:";
    for (const char *form = chosen->usage; *form != '\0'; label = "") {
        int length = (int)strcspn(form, "\n");
        fprintf(stream, "%-6s pmukit %s %.*s\n", label, chosen->name, length, form);
        form += length + (form[length] == '\n');
    }
    fprintf(stream, "\n%s.\n\nOptions:\n", chosen->summary);
    for (const option_group *group = chosen->groups; group->rows != NULL; group++) {
        for (const option_row *row = group->rows; row->name != NULL; row++) {
            char letter[] = {'-', row->letter, ',', '\0'};
            char spelt[64];
            if (row->help == NULL)
                continue;
            snprintf(spelt, sizeof spelt, "--%s %s", row->name,
                     row->value_name != NULL ? row->value_name : "");
            fprintf(stream, "  %3s %-25s  %s\n", row->letter != '\0' ? letter : "", spelt,
                    row->help);
        }
    }
    fprintf(stream, "  -h, %-25s  Show this help\n", "--help");
    if (chosen->details != NULL)
        fprintf(stream, "\n%s", chosen->details);
}
