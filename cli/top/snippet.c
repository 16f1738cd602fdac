#include "cli/top/snippet.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/options.h"
#include "core/record.h"
#include "events/file.h"
#include "os/path.h"
#include "util/buffer.h"

enum {
    MOST_FILES = 1000
};

extern const char top_snippet[]; /* snippet.py, whose two lists are empty */

/* A Python string. Bytes that are not UTF-8 become the surrogates that subprocess turns back. */
static void add_word(buffer *to, const char *word)
{
    buffer_put(to, "\"");
    for (pmk_text rest = pmk_text_of(word); rest.length > 0;) {
        unsigned char letter = (unsigned char)*rest.at;
        size_t length = letter < 0x80 ? 1 : pmk_utf8_length(rest);
        if (length == 0)
            buffer_print(to, "\\udc%02x", letter);
        else if (letter < ' ' || letter == '"' || letter == '\\' || letter == 0x7F)
            buffer_print(to, "\\x%02x", letter);
        else
            buffer_add(to, rest.at, length);
        rest.at += length + (length == 0);
        rest.length -= length + (length == 0);
    }
    buffer_put(to, "\",");
}

static void add_option(buffer *to, const char *name, const char *value)
{
    buffer_put(to, "    ");
    add_word(to, name);
    if (value != NULL) {
        buffer_put(to, " ");
        add_word(to, value);
    }
    buffer_put(to, "\n");
}

static void add_given(buffer *to, const option_row *row, const void *field)
{
    char *name = format_string("--%s", row->name);
    string_list values = {0};
    /* With no default, so that the compiler asks for a case for each new type. */
    switch (row->type) {
    case OPTION_FLAG:
        if (*(const bool *)field)
            add_option(to, name, NULL);
        break;
    case OPTION_COUNT:
    case OPTION_HERTZ:
        if (*(const uint64_t *)field != 0)
            buffer_print(to, "    \"%s\", \"%" PRIu64 "\",\n", name, *(const uint64_t *)field);
        break;
    case OPTION_STRING:
    case OPTION_INPUT:
    case OPTION_COMMAND:
        values = (string_list){(const char **)field, *(const char *const *)field != NULL};
        break;
    case OPTION_LIST:
        values = *(const string_list *)field;
        break;
    case OPTION_EVENTS:
        values = *events_file_paths();
        break;
    case OPTION_TIME:
    case OPTION_INTERVAL:
    case OPTION_LEVEL:
        break; /* none says where to count, and --timeout would end stat */
    }
    for (size_t index = 0; index < values.count; index++) {
        /* The program may be run from another folder. */
        char *path = strcmp(row->value_name, "FILE") ? NULL : path_absolute(values.items[index]);
        add_option(to, name, path != NULL ? path : values.items[index]);
        free(path);
    }
    free(name);
}

/* Copies the template up to the inside of its next empty list, and returns the rest. */
static const char *add_until_list(buffer *to, const char *rest)
{
    const char *end = strstr(rest, "\n]\n") + 1;
    buffer_add(to, rest, (size_t)(end - rest));
    return end;
}

/* The position of a row among those that are enabled, which are all that stat counts. */
static size_t position_of(const view *in, size_t row)
{
    size_t position = 0;
    while (row-- > 0)
        position += in->counters[row].enabled;
    return position;
}

static void add_ratios(buffer *to, const view *of)
{
    for (size_t row = 0; row < of->count; row++) {
        int divisor = view_divisor_row(of, row);
        if (of->counters[row].enabled && divisor >= 0 && of->counters[divisor].enabled)
            buffer_print(to, "    %zu,\n", position_of(of, (size_t)divisor));
        else if (of->counters[row].enabled)
            buffer_put(to, "    None,\n");
    }
}

char *snippet_text(const monitor *of)
{
    buffer text = {0};
    buffer *to = &text;
    /* Where the system does not tell which program this is, the PATH will. */
    char *program = path_of_this_program();
    char *events = view_events_text(&of->setup);
    const char *rest = add_until_list(to, top_snippet);
    add_option(to, program != NULL ? program : "pmukit", "stat");
    for (const option_group *group = top_place_groups; group->rows != NULL; group++) {
        for (const option_row *row = group->rows; row->name != NULL; row++)
            add_given(to, row, (const char *)of->settings + group->offset + row->offset);
    }
    if (*events != '\0')
        add_option(to, "-e", events);
    if (*of->setup.metrics != '\0')
        add_option(to, "-M", of->setup.metrics);
    add_option(to, "-I", view_interval_text(of->setup.interval_ns).text);
    add_option(to, "--format", "json");
    rest = add_until_list(to, rest);
    add_ratios(to, &of->setup);
    buffer_put(to, rest);
    free(events);
    free(program);
    return buffer_take(&text);
}

char *snippet_save(const char *text, pmk_problem *problem)
{
    char name[32] = "pmukit_top.py";
    FILE *file = fopen(name, "wx");
    for (int number = 2; file == NULL && errno == EEXIST && number <= MOST_FILES; number++) {
        snprintf(name, sizeof name, "pmukit_top_%d.py", number);
        file = fopen(name, "wx");
    }
    bool written = file != NULL && fputs(text, file) != EOF;
    if (file != NULL && fclose(file) == 0 && written)
        return copy_string(name);
    pmk_describe(problem, PMK_FAILED, "cannot write %s: %s", name, strerror(errno));
    if (file != NULL)
        remove(name);
    return NULL;
}
