/* Writes the record again as firmware would, whatever a tool has done to its spacing, escapes and
 * numbers. The order of the keys makes no difference to the value. */
#include "results/check_value.h"

#ifdef PMK_WITH_JSON

#include <json-c/json.h>
#include <math.h>
#include <string.h>

#include "core/writer.h"
#include "results/figures.h"

static void add_string(buffer *to, const char *text, size_t length)
{
    buffer_put(to, "\"");
    for (size_t at = 0; at < length; at++) {
        unsigned char byte = (unsigned char)text[at];
        if (byte < ' ' || byte == 0x7F) {
            buffer_print(to, "\\u%04x", byte);
        } else {
            buffer_add(to, "\\", byte == '"' || byte == '\\');
            buffer_add(to, text + at, 1);
        }
    }
    buffer_put(to, "\"");
}

static void add_value(buffer *to, json_object *value, bool is_record);

static void add_object(buffer *to, json_object *object, bool is_record)
{
    const char *comma = "";
    json_object_iter each;
    buffer_put(to, "{");
    json_object_object_foreachC(object, each)
    {
        if (is_record && strcmp(each.key, "check") == 0)
            continue;
        buffer_put(to, comma);
        add_string(to, each.key, strlen(each.key));
        buffer_put(to, ":");
        add_value(to, each.val, false);
        comma = ",";
    }
    buffer_put(to, is_record ? "," : "}");
}

static void add_value(buffer *to, json_object *value, bool is_record)
{
    json_type type = json_object_get_type(value);
    double real =
        type == json_type_double || type == json_type_int ? json_object_get_double(value) : NAN;
    if (type == json_type_object) {
        add_object(to, value, is_record);
    } else if (type == json_type_array) {
        buffer_put(to, "[");
        for (size_t index = 0; index < json_object_array_length(value); index++) {
            buffer_add(to, ",", index > 0);
            add_value(to, json_object_array_get_idx(value, index), false);
        }
        buffer_put(to, "]");
    } else if (type == json_type_string) {
        add_string(to, json_object_get_string(value), (size_t)json_object_get_string_len(value));
    } else if (real >= 0 && (type == json_type_int || real < 0x1p64) && real == floor(real)) {
        buffer_unsigned(to, json_object_get_uint64(value));
    } else if (isfinite(real)) {
        buffer_put(to, figure_plain(real).text);
    } else {
        buffer_put(to, type == json_type_null           ? "null"
                       : json_object_get_boolean(value) ? "true"
                                                        : "false");
    }
}

static int discard(void *user, const char *bytes, size_t length)
{
    (void)user, (void)bytes, (void)length;
    return 0;
}

uint32_t check_value_of(json_object *object)
{
    buffer text = {0};
    pmk_writer writer;
    add_value(&text, object, true);
    pmk_writer_start(&writer, discard, NULL);
    pmk_write_bytes(&writer, text.text, text.length);
    buffer_free(&text);
    return writer.check;
}

#endif
