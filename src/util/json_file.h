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

/* A small file that holds one value, perhaps with comments and trailing commas. These return the
 * value, for json_object_put(); or null, with a problem that names the file and line. */
struct json_object *json_file_read(const char *path, pmk_problem *problem);
struct json_object *json_file_parse(const char *name, const char *bytes, size_t size,
                                    pmk_problem *problem);

#endif
