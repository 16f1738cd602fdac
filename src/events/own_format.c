#include "events/own_format.h"

#include <string.h>

#include "core/formula.h"
#include "drivers/fields.h"
#include "drivers/riscv.h"
#include "events/additions.h"
#include "events/describe.h"
#include "events/list.h"
#include "hosted/nearest.h"

#define TEXT(text) (int)((text).length > 200 ? 200 : (text).length), (text).at
#define REFUSE(self, ...) pmk_fail((self)->problem, PMK_BAD_INPUT, __VA_ARGS__)

enum {
    FORMAT_VERSION = 1,
    LONGEST_LINE = 4096
};

typedef struct reader {
    pmk_problem *problem;
    editable_chip *chip; /* null before the first, and under `pmu` */
    editable_kind *unit; /* null until a chip of several units has one chosen */
    /* The parts of the line; each is terminated. */
    pmk_text name, value, help;
} reader;

static pmk_text trim(char *start)
{
    start += strspn(start, " ");
    size_t length = strlen(start);
    while (length > 0 && start[length - 1] == ' ')
        start[--length] = '\0';
    return (pmk_text){start, length};
}

/* Ends the text at the first `mark`, and returns what follows it. */
static char *cut(char *text, char mark)
{
    char *at = strchr(text, mark);
    if (at == NULL)
        return text + strlen(text);
    *at = '\0';
    return at + 1;
}

static int read_pmu(reader *self)
{
    const pmk_kind *kind = catalogue_find_kind(self->name, self->problem);
    if (kind == NULL)
        return -1;
    if (self->value.length > 0)
        return REFUSE(self, "write pmu KIND, with nothing after it");
    self->chip = NULL;
    self->unit = additions_edit_kind(kind);
    return 0;
}

static int read_chip(reader *self)
{
    pmk_problem ignored;
    const pmk_chip_names *known = catalogue_find_chip(self->name.at, self->problem);
    if (self->value.length == 0) {
        if (known == NULL) {
            pmk_problem_append(self->problem, " (a new one is written chip NAME = SIMILAR-CHIP)");
            return -1;
        }
        /* Such a chip is one unit, which --pmu may add more of. */
        if (catalogue_find_kind(self->name, &ignored) != NULL)
            return read_pmu(self);
        self->chip = additions_edit_chip(known);
    } else {
        if (known != NULL)
            return REFUSE(self, "there is a chip '%s' already: drop the = to add to it",
                          known->name);
        const pmk_chip_names *like = catalogue_find_chip(self->value.at, self->problem);
        if (like == NULL)
            return -1;
        if (!is_valid_name(self->name))
            return REFUSE(self, "'%.*s' is no name for a chip: use letters, digits, _ - or .",
                          TEXT(self->name));
        if ((self->chip = additions_new_chip(self->name, like)) == NULL)
            return REFUSE(self, "more than %d chips", MOST_CHIPS);
        if (self->help.length > 0)
            self->chip->names.help = additions_keep_text(self->help);
    }
    self->unit =
        self->chip->names.units[1].kind == NULL ? additions_edit_unit(self->chip, 0) : NULL;
    return 0;
}

static int refuse_unit(reader *self, const char *what)
{
    const pmk_chip_names *chip = &self->chip->names;
    pmk_describe(self->problem, PMK_BAD_INPUT, "%s: chip %s has", what, chip->name);
    for (size_t index = 0; index < PMK_CHIP_UNITS && chip->units[index].kind != NULL; index++)
        pmk_problem_append(self->problem, "%s unit %s", index > 0 ? " and" : "",
                           chip->units[index].name);
    return -1;
}

static int add_unit(reader *self, size_t index)
{
    const pmk_kind *kind = catalogue_find_kind(self->value, self->problem);
    if (kind == NULL)
        return -1;
    if (index == PMK_CHIP_UNITS)
        return REFUSE(self, "a chip holds %d units: add more with --pmu", PMK_CHIP_UNITS);
    if (!is_valid_name(self->name))
        return REFUSE(self, "'%.*s' is no name for a unit: use letters, digits, _ - or .",
                      TEXT(self->name));
    self->chip->codes.units[index].type = kind->type;
    self->chip->names.units[index].name = additions_keep_text(self->name);
    self->chip->names.units[index].kind = kind;
    return 0;
}

static int read_unit(reader *self)
{
    size_t index = 0;
    if (self->chip == NULL)
        return REFUSE(self, "a unit belongs to a chip: put a chip line before it");
    const pmk_chip_names *chip = &self->chip->names;
    while (index < PMK_CHIP_UNITS && chip->units[index].kind != NULL &&
           !pmk_same_name(self->name, chip->units[index].name))
        index++;
    bool known = index < PMK_CHIP_UNITS && chip->units[index].kind != NULL;
    if (known == (self->value.length > 0))
        return refuse_unit(self, known ? "that unit exists, so drop the =" : "no such unit");
    if (!known && add_unit(self, index) != 0)
        return -1;
    self->unit = additions_edit_unit(self->chip, index);
    return 0;
}

static int read_counters(reader *self)
{
    uint64_t count = 0;
    if (self->chip == NULL || !unit_family_of(self->chip->codes.units[0].type)->counters_unknown)
        return REFUSE(self, "counters is for a RISC-V chip: other cores tell how many they have");
    pmk_text number = self->name.length > 0 ? self->name : self->value;
    if ((self->name.length > 0 && self->value.length > 0) ||
        !pmk_parse_unsigned(number, 10, &count) || count > 29)
        return REFUSE(self, "counters takes the number of mhpmcounters, from 0 to 29");
    additions_edit_type(self->chip, 0)->counters = RISCV_COUNTERS(count);
    return 0;
}

/* What -e takes for the unit, or a plain number. */
static int resolve_code(const pmk_unit *unit, const char *text, pmk_request *request)
{
    pmk_spec spec;
    char raw[24];
    uint64_t code;
    int error = 0;
    if (!event_parse(text, &spec))
        return PMK_WHY(SYNTAX);
    /* A manual's 017 is no octal number. */
    if (pmk_parse_unsigned(spec.name, 10, &code) || pmk_parse_unsigned(spec.name, 0, &code)) {
        snprintf(raw, sizeof raw, "r%llx", (unsigned long long)code);
        spec.name = pmk_text_of(raw);
    }
    enum pmk_fit fit = pmk_resolve(unit, &spec, request, &error);
    return fit == PMK_FIT_NONE ? PMK_E_EVENT : error;
}

static int read_event(reader *self)
{
    pmk_request request = {0};
    if (self->unit == NULL)
        return self->chip != NULL ? refuse_unit(self, "put a unit line before the event")
                                  : REFUSE(self, "put a chip or pmu line before the event");
    if (self->value.length == 0)
        return REFUSE(self, "write event NAME = CODE");
    pmk_unit unit = offline_unit(&self->unit->kind);
    int error = resolve_code(&unit, self->value.at, &request);
    if (error == PMK_E_EVENT || error == PMK_WHY(SYNTAX))
        return REFUSE(self,
                      "'%.*s' is no code of the %s: write a number such as 60 or 0x3c, or an event "
                      "as -e takes it; a description goes after #",
                      TEXT(self->value), unit.kind->title);
    uint32_t mode = unit_family_of(unit.type)->mode_in_code;
    if (error == 0 && mode != 0 && request.qualifiers[0] != 0) {
        request.code &= ~mode;
        request.code |= PMK_INTO(mode, request.qualifiers[0]);
        request.qualifiers[0] = request.given = 0;
    }
    if (error == 0 && (request.given != 0 || request.modes != 0))
        return REFUSE(self, "a name stands for a code and its counter: qualifiers and modes go "
                            "after the name in -e");
    uint32_t usable = 1;
    if (error == 0)
        error = plan_alone(&unit, &request, &usable);
    if (error == 0 && usable == 0 && request.pinned)
        error = PMK_WHY(RANGE);
    if (error != 0)
        return REFUSE(self, "%.*s: %s", TEXT(self->value), pmk_strerror(error));
    return additions_add_event(self->unit, self->name, &request, self->help, self->problem);
}

static bool has_metric(const pmk_metric_name *rows, pmk_text name)
{
    while (rows != NULL && rows->name != NULL && !pmk_same_name(name, rows->name))
        rows++;
    return rows != NULL && rows->name != NULL;
}

static bool is_known_on(const pmk_kind *kind, pmk_text name)
{
    pmk_request ignored;
    return kind != NULL &&
           (has_metric(kind->metrics, name) || pmk_find_event(kind, name, &ignored) == 0);
}

/* Refuses a plain name that means nothing here. Codes are checked when they are counted. */
static int check_input(void *user, pmk_text name, pmk_number *value)
{
    reader *self = user;
    pmk_text digits = name;
    uint64_t code;
    bool known = !is_valid_name(name) || pmk_same_name(name, "seconds") ||
                 (pmk_skip_prefix(&digits, "r") && pmk_parse_unsigned(digits, 16, &code)) ||
                 pmk_portable_index(name) >= 0 || has_metric(pmk_portable_metrics, name) ||
                 has_metric(catalogue_metrics(), name) ||
                 (self->unit != NULL && is_known_on(&self->unit->kind, name));
    for (size_t unit = 0; self->chip != NULL && unit < PMK_CHIP_UNITS; unit++)
        known |= is_known_on(self->chip->names.units[unit].kind, name);
    pmk_number_set(value, 1, 0);
    if (known)
        return PMK_OK;
    pmk_describe(self->problem, PMK_BAD_INPUT,
                 "no event or metric '%.*s' here: define it above, and put spaces around a minus",
                 TEXT(name));
    return PMK_E_EVENT;
}

static int read_metric(reader *self)
{
    pmk_text name = {self->name.at, strcspn(self->name.at, " ")};
    pmk_text group = trim((char *)name.at + name.length);
    editable_kind *to = self->unit;
    pmk_request request;
    pmk_number ignored;
    if (self->value.length == 0 || (group.length > 0 && !pmk_skip_prefix(&group, "in ")))
        return REFUSE(self, "write metric NAME = FORMULA, or metric NAME in GROUP = FORMULA");
    if (to == NULL)
        to = self->chip != NULL ? additions_edit_unit(self->chip, 0) : additions_everywhere();
    if (pmk_find_event(&to->kind, name, &request) == 0)
        return REFUSE(self, "'%.*s' is an event: choose another name", TEXT(name));
    if (to != additions_everywhere() &&
        pmk_formula_evaluate(self->value.at, check_input, self, &ignored) == PMK_E_EVENT)
        return -1;
    return additions_add_metric(to, name, trim((char *)group.at), self->value, self->help,
                                self->problem);
}

/* It may come again where files were joined. */
static int read_version(reader *self)
{
    uint64_t version = 0;
    if (!pmk_parse_unsigned(self->name, 10, &version) || version == 0 || self->value.length > 0)
        return REFUSE(self, "write pmukit-events %d", FORMAT_VERSION);
    if (version > FORMAT_VERSION)
        return REFUSE(self, "the file is in format %.*s, and this pmukit reads up to %d: update it",
                      TEXT(self->name), FORMAT_VERSION);
    self->chip = NULL;
    self->unit = NULL;
    return 0;
}

static const struct {
    const char *keyword;
    int (*read)(reader *self);
} directives[] = {
    {"pmukit-events", read_version},
    {"chip", read_chip},
    {"unit", read_unit},
    {"pmu", read_pmu},
    {"event", read_event},
    {"metric", read_metric},
    {"counters", read_counters},
};

static int read_line(reader *self, char *line, bool *started)
{
    pmk_nearest nearest;
    if (strlen(line) > LONGEST_LINE)
        return REFUSE(self, "the line is longer than %d bytes", LONGEST_LINE);
    self->help = trim(cut(line, '#'));
    line += strspn(line, " ");
    if (*line == '\0')
        return 0;
    bool has_equals = strchr(line, '=') != NULL;
    self->value = trim(cut(line, '='));
    self->name = trim(cut(line, ' '));
    pmk_text keyword = pmk_text_of(line);
    if (!*started && !pmk_same_name(keyword, directives[0].keyword))
        return REFUSE(self,
                      "not an events file: it must start with the line pmukit-events %d, or with "
                      "the { of Arm's JSON or the [ of perf's",
                      FORMAT_VERSION);
    if (has_equals && self->value.length == 0)
        return REFUSE(self, "nothing follows the =");
    *started = true;
    pmk_nearest_start(&nearest, keyword);
    for (size_t index = 0; index < PMK_LENGTH(directives); index++) {
        if (pmk_same_name(keyword, directives[index].keyword))
            return directives[index].read(self);
        pmk_nearest_offer(&nearest, directives[index].keyword);
    }
    pmk_describe(self->problem, PMK_BAD_INPUT, "no keyword '%.*s'", TEXT(keyword));
    if (!pmk_nearest_suggest(&nearest, self->problem))
        pmk_problem_append(self->problem, ": use chip, unit, pmu, counters, event or metric");
    return -1;
}

int read_own_events(char *text, unsigned *line, pmk_problem *problem)
{
    reader self = {.problem = problem};
    bool started = false;
    for (*line = 1; *text != '\0'; ++*line) {
        char *rest = cut(text, '\n');
        if (read_line(&self, text, &started) != 0)
            return -1;
        text = rest;
    }
    *line = 1;
    return started
               ? 0
               : REFUSE(&self, "the file is empty: it must start with the line pmukit-events 1");
}
