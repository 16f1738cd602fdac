#include "util/json_file.h"

#ifdef PMK_WITH_JSON

#include <errno.h>
#include <json-c/json.h>
#include <string.h>

#include "util/encoding.h"
#include "util/json_memory.h"

struct json_object *json_file_parse(const char *name, const char *bytes, size_t size,
                                    pmk_problem *problem)
{
    buffer text = {0};
    json_tokener *tokener = size <= JSON_FILE_LIMIT ? json_tokener_new() : NULL;
    if (tokener == NULL && size <= JSON_FILE_LIMIT)
        out_of_memory();
    if (tokener == NULL) {
        pmk_describe(problem, PMK_BAD_INPUT, "%s is over %d MiB: check the name", name,
                     JSON_FILE_LIMIT >> 20);
        return NULL;
    }
    decode_whole(bytes, size, &text);
    buffer_put(&text, "\n");
    if (strncmp(text.text, "\xEF\xBB\xBF", 3) == 0)
        memset(text.text, ' ', 3);
    json_object *value = json_parse_or_exit(tokener, text.text, text.length);
    enum json_tokener_error error = json_tokener_get_error(tokener);
    size_t end = json_tokener_get_parse_end(tokener);
    size_t line = 1;
    for (size_t at = 0; at < end && at + 1 < text.length; at++)
        line += text.text[at] == '\n';
    if (value == NULL || end < text.length) {
        const char *cause = error == json_tokener_continue  ? "the text ends too soon"
                            : value != NULL                 ? "more follows the end"
                            : error == json_tokener_success ? "it holds nothing"
                                                            : json_tokener_error_desc(error);
        pmk_describe(problem, PMK_BAD_INPUT, "%s:%zu: not JSON (%s): mend that line", name, line,
                     cause);
        json_object_put(value);
        value = NULL;
    }
    json_tokener_free(tokener);
    buffer_free(&text);
    return value;
}

struct json_object *json_file_read(const char *path, pmk_problem *problem)
{
    FILE *file = fopen(path, "rb");
    if (file == NULL && errno == ENOMEM)
        out_of_memory();
    buffer bytes = {0};
    json_object *value = NULL;
    char chunk[4096];
    for (size_t got; file != NULL && bytes.length <= JSON_FILE_LIMIT &&
                     (got = fread(chunk, 1, sizeof chunk, file)) > 0;)
        buffer_add(&bytes, chunk, got);
    if (file == NULL || ferror(file))
        pmk_describe(problem, PMK_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    else
        value = json_file_parse(path, bytes.text, bytes.length, problem);
    if (file != NULL)
        fclose(file);
    buffer_free(&bytes);
    return value;
}

#endif
