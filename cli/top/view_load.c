#include "cli/top/view_file.h"

#ifdef PMK_WITH_JSON

#include <json-c/json.h>
#include <stdlib.h>
#include <string.h>

#include "hosted/nearest.h"
#include "util/json_file.h"

typedef struct field {
    const char *name;
    enum json_type type; /* json_type_null for one that its reader checks */
    const char *wanted;
    json_object *value;
} field;

enum {
    VERSION,
    INTERVAL,
    AUTOMATIC,
    UNIT_ENABLED,
    THEME,
    HIDDEN,
    METRICS,
    COUNTERS,
    VIEW_FIELDS
};

enum {
    EVENT,
    ENABLED,
    RATIO,
    GROUP,
    COUNTER_FIELDS
};

/* json-c allocates to write a value as text, and gives null if it cannot. */
static const char *written(const char *text)
{
    if (text == NULL)
        out_of_memory();
    return text;
}

static const char *shown(json_object *value)
{
    return json_as_text(value, JSON_C_TO_STRING_NOSLASHESCAPE);
}

/* A misspelt key would quietly leave its default, so none is passed over. */
static int gather(json_object *object, field *fields, size_t count, pmk_problem *problem)
{
    struct json_object_iterator at = json_object_iter_begin(object);
    struct json_object_iterator end = json_object_iter_end(object);
    for (; !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
        const char *key = json_object_iter_peek_name(&at);
        json_object *value = json_object_iter_peek_value(&at);
        field *each = fields;
        pmk_nearest nearest;
        pmk_nearest_start(&nearest, pmk_text_of(key));
        for (; each != fields + count && !pmk_same_name(pmk_text_of(key), each->name); each++)
            pmk_nearest_offer(&nearest, each->name);
        if (each == fields + count) {
            pmk_describe(problem, PMK_BAD_INPUT, "no setting \"%.60s\"", key);
            if (!pmk_nearest_suggest(&nearest, problem))
                pmk_problem_append(problem, ": remove it");
            return -1;
        }
        if (each->value != NULL)
            return pmk_fail(problem, PMK_BAD_INPUT, "\"%s\" is there twice: remove one", key);
        if (value != NULL &&
            ((each->type != json_type_null && !json_object_is_type(value, each->type)) ||
             strstr(shown(value), "\\u0000") != NULL))
            return pmk_fail(problem, PMK_BAD_INPUT, "\"%s\" takes %s, not %.60s", key, each->wanted,
                            shown(value));
        each->value = value;
    }
    return 0;
}

static void read_flag(const field *from, bool *flag)
{
    if (from->value != NULL)
        *flag = json_object_get_boolean(from->value);
}

/* Tools that rewrite JSON may make 1.0 or "1" of a 1. Gives -1 for anything else. */
static int64_t whole_number(json_object *value)
{
    const char *text = value != NULL ? written(json_object_get_string(value)) : "";
    pmk_text digits = {text, strspn(text, "0123456789")};
    const char *rest = text + digits.length;
    uint64_t number;
    rest += *rest == '.' ? 1 + strspn(rest + 1, "0") : 0;
    return *rest == '\0' && pmk_parse_unsigned(digits, 10, &number) && number <= INT32_MAX
               ? (int64_t)number
               : -1;
}

static int read_ratio(json_object *value, size_t counters, int *ratio, pmk_problem *problem)
{
    pmk_text text = pmk_text_of(written(json_object_get_string(value)));
    int64_t number = whole_number(value);
    if (pmk_same_name(text, "none") || pmk_same_name(text, "cycles"))
        *ratio = pmk_same_name(text, "none") ? RATIO_NONE : RATIO_CYCLES;
    else if (number >= 1 && (size_t)number <= counters)
        *ratio = (int)number;
    else
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "\"ratio\" takes \"cycles\", \"none\" or a counter's number from 1 to %zu, "
                        "not %.60s",
                        counters, shown(value));
    return 0;
}

static int read_counter(json_object *object, size_t counters, view_counter *into,
                        pmk_problem *problem)
{
    field fields[COUNTER_FIELDS] = {{"event", json_type_string, "an event's name", NULL},
                                    {"enabled", json_type_boolean, "true or false", NULL},
                                    {"ratio", json_type_null, "a name or a number", NULL},
                                    {"group", json_type_null, "a whole number", NULL}};
    *into = (view_counter){.enabled = true};
    if (json_object_is_type(object, json_type_object) &&
        gather(object, fields, COUNTER_FIELDS, problem) != 0)
        return -1;
    if (fields[EVENT].value == NULL)
        return pmk_fail(problem, PMK_BAD_INPUT, "it has no event: write {\"event\": \"cycles\"}");
    int64_t group = fields[GROUP].value != NULL ? whole_number(fields[GROUP].value) : 0;
    if (group < 0)
        return pmk_fail(problem, PMK_BAD_INPUT, "\"group\" takes a small number from 1 up");
    into->event.group = (unsigned)group;
    read_flag(&fields[ENABLED], &into->enabled);
    if (fields[RATIO].value != NULL &&
        read_ratio(fields[RATIO].value, counters, &into->ratio, problem) != 0)
        return -1;
    return view_set_event(into, json_object_get_string(fields[EVENT].value), problem);
}

static int read_counters(json_object *list, view *into, pmk_problem *problem)
{
    if (list == NULL)
        return pmk_fail(problem, PMK_BAD_INPUT, "\"counters\" is missing: add a list of them");
    into->count = json_object_array_length(list);
    if (into->count > VIEW_MOST_COUNTERS)
        return pmk_fail(problem, PMK_BAD_INPUT, "it has %zu counters: keep at most %d", into->count,
                        VIEW_MOST_COUNTERS);
    for (size_t row = 0; row < into->count; row++) {
        pmk_problem inner;
        if (read_counter(json_object_array_get_idx(list, row), into->count, &into->counters[row],
                         &inner) != 0)
            return pmk_fail(problem, PMK_BAD_INPUT, "counter %zu: %s", row + 1, inner.text);
    }
    return 0;
}

static int read_hidden(json_object *list, view *into, pmk_problem *problem)
{
    for (size_t index = 0; list != NULL && index < json_object_array_length(list); index++) {
        const char *name = json_object_get_string(json_object_array_get_idx(list, index));
        int which = view_find_name(column_names, "column", name != NULL ? name : "null", problem);
        if (which < 0)
            return -1;
        into->hidden[which] = true;
    }
    return 0;
}

/* Before anything else, since a later format may differ in any way. */
static int check_version(json_object *top, pmk_problem *problem)
{
    json_object *value = json_object_object_get(top, VIEW_FILE_KEY);
    int64_t version = whole_number(value);
    if (version > VIEW_FILE_VERSION)
        return pmk_fail(
            problem, PMK_BAD_INPUT,
            "it is a view of format %s, and this pmukit reads up to %d: use a newer one",
            shown(value), VIEW_FILE_VERSION);
    if (version < 1 && value != NULL)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "\"" VIEW_FILE_KEY "\" takes the format's number, 1, not %.60s",
                        shown(value));
    if (version < 1)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "it is not a saved view, as it lacks \"" VIEW_FILE_KEY
                        "\": 1; the key s in top saves one");
    return 0;
}

static int read_view(json_object *top, view *into, pmk_problem *problem)
{
    field fields[VIEW_FIELDS] = {{VIEW_FILE_KEY, json_type_null, "a number", NULL},
                                 {"interval", json_type_string, "a time such as \"250ms\"", NULL},
                                 {"automatic", json_type_boolean, "true or false", NULL},
                                 {"enabled", json_type_boolean, "true or false", NULL},
                                 {"theme", json_type_string, "a name", NULL},
                                 {"hidden", json_type_array, "a list of columns", NULL},
                                 {"metrics", json_type_string, "a string as for -M", NULL},
                                 {"counters", json_type_array, "a list of counters", NULL}};
    static const struct {
        size_t field;
        int (*set)(view *into, const char *text, pmk_problem *problem);
    } texts[] = {
        {INTERVAL, view_set_interval}, {THEME, view_set_theme}, {METRICS, view_set_metrics}};
    if (check_version(top, problem) != 0 || gather(top, fields, VIEW_FIELDS, problem) != 0)
        return -1;
    read_flag(&fields[AUTOMATIC], &into->automatic);
    read_flag(&fields[UNIT_ENABLED], &into->enabled);
    for (size_t index = 0; index < PMK_LENGTH(texts); index++) {
        const char *text = json_object_get_string(fields[texts[index].field].value);
        if (text != NULL && texts[index].set(into, text, problem) != 0)
            return -1;
    }
    if (read_hidden(fields[HIDDEN].value, into, problem) != 0)
        return -1;
    return read_counters(fields[COUNTERS].value, into, problem);
}

/* Frees `top`, which is null if the problem is there already. */
static int adopt(view *into, const char *name, json_object *top, pmk_problem *problem)
{
    view read;
    pmk_problem inner;
    if (top == NULL)
        return -1;
    view_reset(&read);
    int result = read_view(top, &read, &inner);
    json_object_put(top);
    if (result != 0)
        return pmk_fail(problem, PMK_BAD_INPUT, "%s: %s", name, inner.text);
    *into = read;
    return 0;
}

int view_parse(view *into, const char *name, const char *bytes, size_t size, pmk_problem *problem)
{
    return adopt(into, name, json_file_parse(name, bytes, size, problem), problem);
}

int view_load(view *into, const char *path, pmk_problem *problem)
{
    return adopt(into, path, json_file_read(path, problem), problem);
}

#else

int view_parse(view *into, const char *name, const char *bytes, size_t size, pmk_problem *problem)
{
    (void)bytes, (void)size;
    return view_load(into, name, problem);
}

int view_load(view *into, const char *path, pmk_problem *problem)
{
    (void)into;
    return pmk_fail(problem, PMK_BAD_INPUT,
                    "%s: this pmukit cannot read saved views: build it with -DPMUKIT_JSON=ON",
                    path);
}

#endif
