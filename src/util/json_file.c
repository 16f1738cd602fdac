#include "util/json_file.h"

#ifdef PMK_WITH_JSON

#include <errno.h>
#include <json-c/json.h>
#include <string.h>

#include "util/encoding.h"

json_object *json_parse_or_exit(json_tokener *tokener, const char *text, size_t length)
{
    if (tokener == NULL)
        out_of_memory();
    json_tokener_reset(tokener);
    errno = 0;
    json_object *value = json_tokener_parse_ex(tokener, text, (int)length);
    if (errno == ENOMEM)
        out_of_memory();
    return value;
}

/* json-c goes on after an allocation has failed, and leaves a piece out. */
const char *json_as_text(json_object *value, int flags)
{
    errno = 0;
    const char *text = json_object_to_json_string_ext(value, flags);
    if (text == NULL || errno == ENOMEM)
        out_of_memory();
    return text;
}

json_object *json_parse_detail(const char *text)
{
    json_tokener *tokener = json_tokener_new();
    text = text != NULL ? text : "{}";
    json_object *parsed = json_parse_or_exit(tokener, text, strlen(text));
    json_tokener_free(tokener);
    return parsed;
}

json_object *json_member(json_object *object, const char *key)
{
    return json_object_is_type(object, json_type_object) ? json_object_object_get(object, key)
                                                         : NULL;
}

size_t json_length(json_object *list)
{
    return json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
}

json_object *json_item(json_object *list, size_t index)
{
    return index < json_length(list) ? json_object_array_get_idx(list, index) : NULL;
}

const char *json_text(json_object *value)
{
    return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

bool json_flag(json_object *value)
{
    return json_object_is_type(value, json_type_boolean) && json_object_get_boolean(value);
}

bool json_whole(json_object *value, uint64_t *number)
{
    if (!json_object_is_type(value, json_type_int) || json_object_get_int64(value) < 0)
        return false;
    *number = json_object_get_uint64(value);
    return true;
}

static json_object *parse_text(const char *name, const buffer *text, pmk_problem *problem)
{
    json_tokener *tokener = json_tokener_new();
    json_object *value = json_parse_or_exit(tokener, text->text, text->length);
    enum json_tokener_error error = json_tokener_get_error(tokener);
    size_t end = json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    if (value != NULL && end == text->length)
        return value;
    size_t line = 1;
    for (size_t at = 0; at < end && at + 1 < text->length; at++)
        line += text->text[at] == '\n';
    const char *cause = end < text->length && text->text[end] == '\0'
                            ? "a zero byte, as in UTF-16 without its byte order mark"
                        : error == json_tokener_continue ? "the text ends too soon"
                        : value != NULL                  ? "more follows the end"
                        : error == json_tokener_success  ? "it holds nothing"
                                                         : json_tokener_error_desc(error);
    pmk_describe(problem, PMK_BAD_INPUT, "%s:%zu: not JSON (%s): correct that line", name, line,
                 cause);
    json_object_put(value);
    return NULL;
}

json_object *json_file_parse(const char *name, const char *bytes, size_t size, pmk_problem *problem)
{
    buffer text = {0};
    json_object *value = NULL;
    if (size > JSON_FILE_LIMIT) {
        pmk_describe(problem, PMK_BAD_INPUT, "%s is over %d MiB: check the name", name,
                     JSON_FILE_LIMIT >> 20);
    } else if (decode_whole(bytes, size, &text, problem) == 0) {
        buffer_put(&text, "\n"); /* ends a last comment or number */
        value = parse_text(name, &text, problem);
    }
    buffer_free(&text);
    return value;
}

json_object *json_file_read(const char *path, pmk_problem *problem)
{
    buffer bytes = {0};
    json_object *value = NULL;
    if (buffer_read_file(&bytes, path, JSON_FILE_LIMIT) != 0)
        pmk_describe(problem, PMK_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    else
        value = json_file_parse(path, bytes.text, bytes.length, problem);
    buffer_free(&bytes);
    return value;
}

#endif
