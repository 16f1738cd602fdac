#include "events/additions.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/formula.h"
#include "events/describe.h"

#define TEXT(text) (int)(text).length, (text).at

static struct {
    editable_kind everywhere;
    editable_kind *kinds;
    void **kept;
    size_t kept_count;
} added;

editable_kind *additions_everywhere(void)
{
    return &added.everywhere;
}

static void *keep(void *block)
{
    added.kept = room_for_next(added.kept, added.kept_count, sizeof *added.kept);
    return added.kept[added.kept_count++] = block;
}

void *additions_keep(const void *bytes, size_t size)
{
    return keep(memcpy(allocate(1, size), bytes, size));
}

const char *additions_keep_text(pmk_text text)
{
    return keep(copy_text(text.length > 0 ? text.at : "", text.length));
}

static void append_event(editable_kind *to, pmk_event_name row)
{
    to->events = reallocate(to->events, to->event_count + 2, sizeof *to->events);
    to->events[to->event_count++] = row;
    to->events[to->event_count] = (pmk_event_name){0};
    to->kind.events = to->events;
}

static void append_metric(editable_kind *to, pmk_metric_name row)
{
    to->metrics = reallocate(to->metrics, to->metric_count + 2, sizeof *to->metrics);
    to->metrics[to->metric_count++] = row;
    to->metrics[to->metric_count] = (pmk_metric_name){0};
    to->kind.metrics = to->metrics;
    catalogue_overrides.metrics = added.everywhere.metrics;
}

/* One table with the built-in names first, so that those stay what records call an event. */
static editable_kind *copy_kind(const pmk_kind *kind, const void *owner)
{
    editable_kind *copy =
        additions_keep(&(editable_kind){.kind = *kind, .owner = owner}, sizeof *copy);
    size_t position = 0;
    copy->kind.family_events = NULL;
    for (const pmk_event_name *row; (row = pmk_next_event(kind, &position)) != NULL;)
        append_event(copy, *row);
    for (const pmk_metric_name *row = kind->metrics; row != NULL && row->name != NULL; row++)
        append_metric(copy, *row);
    copy->next = added.kinds;
    return added.kinds = copy;
}

static editable_chip *copy_chip(size_t index, const pmk_chip_names *from)
{
    editable_chip *copy = additions_keep(&(editable_chip){*from, *from->chip}, sizeof *copy);
    copy->names.chip = &copy->codes;
    catalogue_overrides.chips[index] = &copy->names;
    return copy;
}

editable_chip *additions_edit_chip(const pmk_chip_names *chip)
{
    size_t index = 0;
    while (strcmp(catalogue_chip_at(index)->name, chip->name) != 0)
        index++;
    editable_chip *copy = (editable_chip *)catalogue_overrides.chips[index];
    return copy != NULL ? copy : copy_chip(index, chip);
}

editable_chip *additions_new_chip(pmk_text name, const pmk_chip_names *like)
{
    size_t index = 0;
    while (catalogue_chip_at(index) != NULL)
        index++;
    if (index == MOST_CHIPS)
        return NULL;
    editable_chip *chip = copy_chip(index, like);
    chip->names.name = additions_keep_text(name);
    /* Later changes to the original must not reach it. */
    for (size_t unit = 0; unit < PMK_CHIP_UNITS && chip->names.units[unit].kind != NULL; unit++)
        (void)additions_edit_unit(chip, unit);
    return chip;
}

editable_kind *additions_edit_unit(editable_chip *chip, size_t unit)
{
    editable_kind *found = added.kinds;
    while (found != NULL && (&found->kind != chip->names.units[unit].kind || found->owner != chip))
        found = found->next;
    if (found == NULL)
        found = copy_kind(chip->names.units[unit].kind, chip);
    chip->names.units[unit].kind = &found->kind;
    return found;
}

pmk_unit_type *additions_edit_type(editable_chip *chip, size_t unit)
{
    pmk_unit_type *type = additions_keep(chip->codes.units[unit].type, sizeof *type);
    chip->codes.units[unit].type = additions_edit_unit(chip, unit)->kind.type = type;
    return type;
}

editable_kind *additions_edit_kind(const pmk_kind *kind)
{
    const pmk_chip_names *chip;
    size_t index = 0;
    while (strcmp(catalogue_kind_at(index)->name, kind->name) != 0)
        index++;
    if (catalogue_overrides.kinds[index] != NULL)
        return (editable_kind *)catalogue_overrides.kinds[index];
    editable_kind *copy = copy_kind(kind, NULL);
    catalogue_overrides.kinds[index] = &copy->kind;
    for (index = 0; (chip = catalogue_chip_at(index)) != NULL; index++) {
        for (size_t unit = 0; unit < PMK_CHIP_UNITS; unit++) {
            if (chip->units[unit].kind == kind)
                additions_edit_chip(catalogue_chip_at(index))->names.units[unit].kind = &copy->kind;
        }
    }
    return copy;
}

bool is_valid_name(pmk_text name)
{
    for (size_t at = 0; at < name.length; at++) {
        char letter = pmk_name_letter(name.at[at]);
        bool may_follow = letter == '-' || (letter >= '0' && letter <= '9');
        if (!(letter >= 'a' && letter <= 'z') && !(at > 0 && may_follow))
            return false;
    }
    return name.length > 0 && name.length <= LONGEST_NAME;
}

static int check_name(pmk_text name, pmk_problem *problem)
{
    if (pmk_same_name(name, "inv") || pmk_same_name(name, "invert") ||
        pmk_same_name(name, "seconds"))
        return pmk_fail(problem, PMK_BAD_INPUT, "'%.*s' is a reserved word: choose another name",
                        TEXT(name));
    if (is_valid_name(name))
        return 0;
    return pmk_fail(problem, PMK_BAD_INPUT,
                    "'%.*s' is no name: use a letter, then letters, digits, _ - or ., %d at most",
                    (int)(name.length > 80 ? 80 : name.length), name.at, LONGEST_NAME);
}

int additions_add_event(editable_kind *to, pmk_text name, const pmk_request *request, pmk_text help,
                        pmk_problem *problem)
{
    pmk_unit unit = offline_unit(&to->kind);
    pmk_spec spec = {.name = name, .terms = {"", 0}};
    pmk_request known = {0};
    int error = 0;
    if (check_name(name, problem) != 0)
        return -1;
    enum pmk_fit fit = pmk_resolve(&unit, &spec, &known, &error);
    /* The name r3c would hide raw code 0x3c. One without digits, such as "read", may hide its. */
    bool is_word = strcspn(name.at, "0123456789") >= name.length;
    if (fit > (is_word ? PMK_FIT_NUMBER : PMK_FIT_ABSENT) &&
        (known.code != request->code || known.counters != request->counters))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "'%.*s' already means code %u (0x%x) of the %s: choose another name",
                        TEXT(name), (unsigned)known.code, (unsigned)known.code, to->kind.title);
    if (fit == PMK_FIT_NAME)
        return 0;
    if (to->event_count == MOST_EVENTS_OF_A_UNIT)
        return pmk_fail(problem, PMK_BAD_INPUT, "more than %d events on one unit",
                        MOST_EVENTS_OF_A_UNIT);
    append_event(to, (pmk_event_name){additions_keep_text(name), request->code, request->counters,
                                      additions_keep_text(help)});
    return 0;
}

static int match_input(void *wanted, pmk_text name, pmk_number *value)
{
    pmk_number_set(value, 1, 0);
    return pmk_same_text(name, *(const pmk_text *)wanted) ? PMK_E_STATE : PMK_OK;
}

static bool uses(const char *formula, pmk_text name)
{
    pmk_number ignored;
    return pmk_formula_evaluate(formula, match_input, &name, &ignored) == PMK_E_STATE;
}

/* A formula can use only metrics from before it, so none depends on itself. */
static const char *first_user(const pmk_metric_name *rows, pmk_text name)
{
    for (; rows != NULL && rows->name != NULL; rows++) {
        if (uses(rows->formula, name))
            return rows->name;
    }
    return NULL;
}

static bool is_plain_number(pmk_text formula)
{
    size_t at = 0;
    while (at < formula.length && (isdigit((unsigned char)formula.at[at]) || formula.at[at] == '.'))
        at++;
    return at == formula.length;
}

int additions_add_metric(editable_kind *to, pmk_text name, pmk_text group, pmk_text formula,
                         pmk_text help, pmk_problem *problem)
{
    pmk_text nothing = {"", 0};
    pmk_number ignored;
    if (check_name(name, problem) != 0 || (group.length > 0 && check_name(group, problem) != 0))
        return -1;
    pmk_metric_name row = {additions_keep_text(name), additions_keep_text(formula),
                           group.length > 0 ? additions_keep_text(group) : NULL,
                           additions_keep_text(help)};
    if (pmk_formula_evaluate(row.formula, match_input, &nothing, &ignored) == PMK_WHY(FORMULA))
        return pmk_fail(problem, PMK_BAD_INPUT, "%s", pmk_strerror(PMK_WHY(FORMULA)));
    const char *user = uses(row.formula, name) ? row.name : first_user(to->metrics, name);
    user = user != NULL ? user : first_user(added.everywhere.metrics, name);
    if (pmk_portable_index(name) >= 0 || (user != NULL && !is_plain_number(formula)))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "'%s' is already an input of %s: choose another name, or define it earlier",
                        row.name, user != NULL ? user : "the built-in metrics");
    for (size_t index = 0; index < to->metric_count; index++) {
        if (pmk_same_name(name, to->metrics[index].name)) {
            to->metrics[index] = row;
            return 0;
        }
    }
    if (to->metric_count == MOST_METRICS_OF_A_UNIT)
        return pmk_fail(problem, PMK_BAD_INPUT, "more than %d metrics in one place",
                        MOST_METRICS_OF_A_UNIT);
    append_metric(to, row);
    return 0;
}

void additions_add_kernel_event(const kernel_event *event)
{
    kernel_event copy = {.name = additions_keep_text(pmk_text_of(event->name)),
                         .unit = additions_keep_text(pmk_text_of(event->unit)),
                         .terms = additions_keep_text(pmk_text_of(event->terms)),
                         .help = additions_keep_text(pmk_text_of(event->help))};
    kernel_event *last = catalogue_overrides.last_kernel_event;
    catalogue_overrides.last_kernel_event = additions_keep(&copy, sizeof copy);
    *(last != NULL ? &last->next : &catalogue_overrides.kernel_events) =
        catalogue_overrides.last_kernel_event;
}

void additions_free(void)
{
    for (editable_kind *kind = added.kinds; kind != NULL; kind = kind->next) {
        free(kind->events);
        free(kind->metrics);
    }
    for (size_t index = 0; index < added.kept_count; index++)
        free(added.kept[index]);
    free(added.kept);
    free(added.everywhere.metrics);
    memset(&added, 0, sizeof added);
    memset(&catalogue_overrides, 0, sizeof catalogue_overrides);
}
