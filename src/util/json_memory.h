/* json-c's parser, made to end the command when memory runs out, as allocate() does. Up to 0.16 it
 * would crash, shorten a string, or call the text damaged. */
#ifndef PMK_UTIL_JSON_MEMORY_H
#define PMK_UTIL_JSON_MEMORY_H

#include <stddef.h>

struct json_tokener;

struct json_object *json_parse_or_exit(struct json_tokener *tokener, const char *text,
                                       size_t length);

#endif
