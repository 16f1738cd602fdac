#include "events/file.h"

#include <errno.h>
#include <string.h>

#include "events/arm_json.h"
#include "events/own_format.h"
#include "events/perf_json.h"
#include "os/path.h"
#include "util/encoding.h"

/* Makes line ends '\n' and blanks ' ', and drops byte order marks, which also turn up in the middle
 * of files that were joined. Returns false, with the line, at a zero byte. */
static bool normalise(buffer *text, unsigned *line)
{
    char *to = text->text;
    for (const char *at = to, *end = at + text->length; at != end; at++) {
        if (*at == '\0')
            return false;
        if (strncmp(at, "\xEF\xBB\xBF", 3) == 0) {
            at += 2;
        } else if (strncmp(at, "\xC2\xA0", 2) == 0 || *at == '\t' || *at == '\x1A') {
            at += *at == '\xC2';
            *to++ = ' ';
        } else if (*at == '\r' || *at == '\n') {
            at += at[0] == '\r' && at[1] == '\n';
            *to++ = '\n';
            ++*line;
        } else {
            *to++ = *at;
        }
    }
    *to = '\0';
    return true;
}

int events_file_read(const char *name, const char *bytes, size_t size, pmk_problem *problem)
{
    buffer text = {0};
    pmk_problem cause;
    unsigned line = 1;
    bool is_perfs = false; /* that reader names the file itself */
    int result;
    if (decode_whole(bytes, size, &text, &cause) != 0)
        result = -1;
    else if (!normalise(&text, &line))
        result = pmk_fail(
            &cause, PMK_BAD_INPUT,
            "not a text file: it holds a zero byte, as UTF-16 without its byte order mark does");
    else if ((is_perfs = text.text[strspn(text.text, " \n")] == '['))
        result = read_perf_events(name, text.text, strlen(text.text), problem);
    else if (text.text[strspn(text.text, " \n")] == '{')
        result = read_arm_events(text.text, &line, &cause);
    else
        result = read_own_events(text.text, &line, &cause);
    buffer_free(&text);
    return result == 0 || is_perfs
               ? result
               : pmk_fail(problem, PMK_BAD_INPUT, "%s:%u: %s", name, line, cause.text);
}

static string_list paths;

const string_list *events_file_paths(void)
{
    return &paths;
}

int events_file_load(const char *path, pmk_problem *problem)
{
    string_list_add(&paths, path);
    if (path_is_folder(path))
        return read_perf_folder(path, problem);
    buffer bytes = {0};
    int result = buffer_read_file(&bytes, path, LARGEST_EVENTS_FILE);
    if (result != 0)
        pmk_describe(problem, PMK_BAD_INPUT, "cannot read the events file %s: %s", path,
                     strerror(errno));
    else if (bytes.length > LARGEST_EVENTS_FILE)
        result = pmk_fail(problem, PMK_BAD_INPUT, "%s is over %d MiB, too large for an events file",
                          path, LARGEST_EVENTS_FILE >> 20);
    else
        result = events_file_read(path, bytes.text, bytes.length, problem);
    buffer_free(&bytes);
    return result;
}
