#include "events/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/encoding.h"

/* Makes line ends '\n' and blanks ' ', and drops byte order marks, which also turn up in the middle
 * of files that were joined. Returns false, with the line, at a zero byte. */
static bool tidy(buffer *text, unsigned *line)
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
    int result;
    decode_whole(bytes, size, &text);
    if (!tidy(&text, &line))
        result = pmk_fail(&cause, PMK_BAD_INPUT, "not a text file: it holds a zero byte");
    else if (text.text[strspn(text.text, " \n")] == '{')
        result = read_arm_events(text.text, &line, &cause);
    else
        result = read_own_events(text.text, &line, &cause);
    buffer_free(&text);
    return result == 0 ? 0 : pmk_fail(problem, PMK_BAD_INPUT, "%s:%u: %s", name, line, cause.text);
}

static string_list paths;

const string_list *events_file_paths(void)
{
    return &paths;
}

int events_file_load(const char *path, pmk_problem *problem)
{
    paths.items = reallocate(paths.items, paths.count + 1, sizeof *paths.items);
    paths.items[paths.count++] = path;
    FILE *stream = fopen(path, "rb");
    if (stream == NULL && errno == ENOMEM)
        out_of_memory();
    if (stream == NULL)
        return pmk_fail(problem, PMK_BAD_INPUT, "cannot open the events file %s: %s", path,
                        strerror(errno));
    char *bytes = allocate(LARGEST_EVENTS_FILE + 1, 1);
    size_t size = fread(bytes, 1, LARGEST_EVENTS_FILE + 1, stream);
    int result;
    if (ferror(stream))
        result = pmk_fail(problem, PMK_BAD_INPUT, "cannot read the events file %s: %s", path,
                          strerror(errno));
    else if (size > LARGEST_EVENTS_FILE)
        result = pmk_fail(problem, PMK_BAD_INPUT, "%s is over %d MiB, too large for an events file",
                          path, LARGEST_EVENTS_FILE >> 20);
    else
        result = events_file_read(path, bytes, size, problem);
    fclose(stream);
    free(bytes);
    return result;
}
