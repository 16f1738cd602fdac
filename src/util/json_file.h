/* JSON through json-c. Only in builds with PMK_WITH_JSON. */
#ifndef PMK_UTIL_JSON_FILE_H
#define PMK_UTIL_JSON_FILE_H

#include "util/util.h"

enum {
    JSON_FILE_LIMIT = 4 << 20
};

struct json_object;
struct json_tokener;

/* json_tokener_parse_ex() from a fresh start, which exits as allocate() does if memory runs out. */
struct json_object *json_parse_or_exit(struct json_tokener *tokener, const char *text,
                                       size_t length);

/* A value as JSON, with json-c's flags. The text belongs to the value. */
const char *json_as_text(struct json_object *value, int flags);

/* The text that a record keeps of one of its keys, or null, parsed again. */
struct json_object *json_parse_detail(const char *text);

/* These take any value, null too, and give null, 0 or false for one of another type. */
struct json_object *json_member(struct json_object *object, const char *key);
struct json_object *json_item(struct json_object *list, size_t index);
size_t json_length(struct json_object *list);
const char *json_text(struct json_object *value);
bool json_flag(struct json_object *value);
bool json_whole(struct json_object *value, uint64_t *number); /* from 0 up */

/* A small file that holds one value, perhaps with comments and trailing commas. These return the
 * value, for json_object_put(); or null, with a problem that names the file and line. */
struct json_object *json_file_read(const char *path, pmk_problem *problem);
struct json_object *json_file_parse(const char *name, const char *bytes, size_t size,
                                    pmk_problem *problem);

#endif
