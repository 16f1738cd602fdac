#include <string.h>

#include "cli/top/view_file.h"
#include "core/record.h"
#include "os/destination.h"
#include "os/path.h"
#include "util/buffer.h"

static void add_string(buffer *to, const char *string)
{
    pmk_writer writer;
    pmk_writer_start(&writer, buffer_write, to);
    writer.fresh = true;
    pmk_json_string(&writer, NULL, string);
}

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

static void add_counter(buffer *to, const view_counter *counter)
{
    buffer_put(to, "    {\"event\": ");
    add_string(to, counter->event.whole.at);
    buffer_print(to, ", \"enabled\": %s, \"ratio\": ", truth(counter->enabled));
    if (counter->ratio > 0)
        buffer_print(to, "%d", counter->ratio);
    else
        add_string(to, counter->ratio == RATIO_NONE ? "none" : "cycles");
    if (counter->event.group != 0)
        buffer_print(to, ", \"group\": %u", counter->event.group);
    buffer_put(to, "}");
}

/* Laid out by hand, a counter to a line, so that views are easy to edit and to compare. */
static void add_view(buffer *to, const view *saved)
{
    const char *comma = "";
    buffer_print(to,
                 "{\n  \"" VIEW_FILE_KEY "\": %d,\n  \"interval\": \"%s\",\n  \"automatic\": %s,\n"
                 "  \"enabled\": %s,\n  \"theme\": \"%s\",\n  \"hidden\": [",
                 VIEW_FILE_VERSION, view_interval_text(saved->interval_ns).text,
                 truth(saved->automatic), truth(saved->enabled), theme_names[saved->theme]);
    for (size_t which = 0; which < COLUMN_COUNT; which++) {
        if (saved->hidden[which]) {
            buffer_print(to, "%s\"%s\"", comma, column_names[which]);
            comma = ", ";
        }
    }
    buffer_put(to, "],\n  \"metrics\": ");
    add_string(to, saved->metrics);
    buffer_put(to, ",\n  \"counters\": [");
    for (size_t row = 0; row < saved->count; row++) {
        buffer_put(to, row > 0 ? ",\n" : "\n");
        add_counter(to, &saved->counters[row]);
    }
    buffer_put(to, "\n  ]\n}\n");
}

static bool may_replace(const char *path)
{
    enum path_kind found = path_kind(path);
    pmk_problem ignored;
    view old;
    if (found == PATH_ABSENT)
        return strcmp(path, "-") != 0;
    return found == PATH_EMPTY_FILE || (found == PATH_FILE && view_load(&old, path, &ignored) == 0);
}

int view_save(const view *saved, const char *path, pmk_problem *problem)
{
    destination file;
    buffer text = {0};
    pmk_problem later;
    if (!may_replace(path))
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "%s is not a view that this pmukit reads, so it is left alone: choose "
                        "another name",
                        path);
    if (destination_open(&file, path, NULL, problem) != 0)
        return -1;
    add_view(&text, saved);
    int result = destination_write(&file, text.text, text.length, problem);
    result |= destination_close(&file, result == 0, result == 0 ? problem : &later);
    buffer_free(&text);
    return result;
}
