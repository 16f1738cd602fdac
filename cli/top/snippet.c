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

static const char opening[] =
    "#!/usr/bin/env python3\n"
    "\"\"\"Reads the counters that pmukit top showed, until Ctrl-C.\n"
    "\n"
    "Quit top first, unless it watches Linux: a counter has one owner at a time.\n"
    "\"\"\"\n"
    "import json\n"
    "import subprocess\n"
    "\n"
    "COMMAND = [\n";

static const char closing[] =
    "]\n"
    "\n"
    "\n"
    "def intervals():\n"
    "    \"\"\"Yields a record per interval, whose \"counts\" each have a value and a "
    "status.\"\"\"\n"
    "    with subprocess.Popen(COMMAND, stdout=subprocess.PIPE) as pmukit:\n"
    "        try:\n"
    "            for line in pmukit.stdout:\n"
    "                yield json.loads(line)\n"
    "        except BaseException:\n"
    "            pmukit.terminate()  # it puts the counters back as it found them\n"
    "            pmukit.communicate()\n"
    "            raise\n"
    "    if pmukit.returncode != 0:\n"
    "        raise SystemExit(pmukit.returncode)\n"
    "\n"
    "\n"
    "if __name__ == \"__main__\":\n"
    "    try:\n"
    "        for record in intervals():\n"
    "            for count in record.get(\"counts\", []):\n"
    "                print(record.get(\"name\", record[\"scope\"]), count[\"event\"], "
    "count[\"value\"],\n"
    "                      count[\"status\"], count.get(\"reason\", \"\"), flush=True)\n"
    "    except KeyboardInterrupt:\n"
    "        pass\n";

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
    if (row->type == OPTION_FLAG && *(const bool *)field)
        add_option(to, name, NULL);
    else if (row->type == OPTION_HERTZ && *(const uint64_t *)field != 0)
        buffer_print(to, "    \"%s\", \"%" PRIu64 "\",\n", name, *(const uint64_t *)field);
    else if (row->type == OPTION_STRING)
        values = (string_list){(const char **)field, *(const char *const *)field != NULL};
    else if (row->type == OPTION_LIST || row->type == OPTION_EVENTS)
        values = *(row->type == OPTION_LIST ? (const string_list *)field : events_file_paths());
    for (size_t index = 0; index < values.count; index++) {
        /* The program may be run from another folder. */
        char *path = strcmp(row->value_name, "FILE") ? NULL : path_absolute(values.items[index]);
        add_option(to, name, path != NULL ? path : values.items[index]);
        free(path);
    }
    free(name);
}

char *snippet_text(const monitor *of)
{
    buffer text = {0};
    buffer *to = &text;
    /* Where the system does not tell which program this is, the PATH will. */
    char *program = path_of_this_program();
    char *events = view_events_text(&of->setup);
    buffer_put(to, opening);
    add_option(to, program != NULL ? program : "pmukit", "stat");
    /* Times are left out: --timeout would end stat. */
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
    buffer_put(to, closing);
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
