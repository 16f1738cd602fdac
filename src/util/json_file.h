/* A small file that holds one JSON value, as editors save it: in UTF-8 or UTF-16, with or without a
 * byte-order mark, comments and trailing commas. Only in builds with PMK_WITH_JSON. */
#ifndef PMK_UTIL_JSON_FILE_H
#define PMK_UTIL_JSON_FILE_H

#include "util/util.h"

enum {
    JSON_FILE_LIMIT = 4 << 20
};

struct json_object;

/* Return the value, for json_object_put(); or null, with a problem that names the file and line. */
struct json_object *json_file_read(const char *path, pmk_problem *problem);
struct json_object *json_file_parse(const char *name, const char *bytes, size_t size,
                                    pmk_problem *problem);

#endif
