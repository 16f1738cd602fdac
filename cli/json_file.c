#include "json_file.h"

#ifdef PMK_WITH_JSON

#include <errno.h>
#include <json-c/json.h>
#include <string.h>

#include "result/buffer.h"

/* Anything beyond ASCII can stand only in a string or a comment, where an escape does as well. */
static void add_utf16(buffer *to, const unsigned char *bytes, size_t size, bool big_endian)
{
    for (size_t at = 0; at + 1 < size; at += 2) {
        unsigned unit = (unsigned)bytes[at + !big_endian] << 8 | bytes[at + big_endian];
        if (unit < 0x80)
            buffer_repeat(to, (char)unit, 1);
        else if (unit != 0xFEFF)
            buffer_print(to, "\\u%04x", unit);
    }
}

static void decode(buffer *to, const char *bytes, size_t size)
{
    bool big_endian = size >= 2 && (bytes[0] == '\0' || memcmp(bytes, "\xFE\xFF", 2) == 0);
    size_t mark = size >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    if (big_endian || (size >= 2 && (bytes[1] == '\0' || memcmp(bytes, "\xFF\xFE", 2) == 0)))
        add_utf16(to, (const unsigned char *)bytes, size, big_endian);
    else if (size > mark)
        buffer_add(to, bytes + mark, size - mark);
    buffer_put(to, "\n");
}

struct json_object *json_file_parse(const char *name, const char *bytes, size_t size,
                                    pmk_problem *problem)
{
    buffer text = {0};
    json_tokener *tokener = size <= JSON_FILE_LIMIT ? json_tokener_new() : NULL;
    if (tokener == NULL) {
        pmk_describe(problem, PMK_BAD_INPUT, "%s is over %d MiB: check the name", name,
                     JSON_FILE_LIMIT >> 20);
        return NULL;
    }
    decode(&text, bytes, size);
    json_object *value = json_tokener_parse_ex(tokener, text.text, (int)text.length);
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
