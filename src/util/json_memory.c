#include "util/json_memory.h"

#ifdef PMK_WITH_JSON

#include <errno.h>
#include <json-c/json.h>
#include <json-c/printbuf.h>
#include <string.h>

#include "util/util.h"

#if JSON_C_VERSION_NUM < (17 << 8)
/* The parser uses each key's copy unchecked, so it gets a strdup() that cannot fail. */
__attribute__((visibility("default"))) char *strdup(const char *text)
{
    return copy_text(text, strlen(text));
}

/* Nor does it check that its scratch buffer grew, so that is done for it. */
static void reserve(json_tokener *tokener, int length)
{
    if (tokener->pb->size <= length + 2 && printbuf_memset(tokener->pb, 0, 0, length + 3) != 0)
        out_of_memory();
    printbuf_reset(tokener->pb);
}
#else
static void reserve(json_tokener *tokener, int length)
{
    (void)tokener, (void)length;
}
#endif

json_object *json_parse_or_exit(json_tokener *tokener, const char *text, size_t length)
{
    reserve(tokener, (int)length);
    errno = 0;
    json_object *value = json_tokener_parse_ex(tokener, text, (int)length);
    if (errno == ENOMEM && (value == NULL || json_tokener_get_parse_end(tokener) < length))
        out_of_memory();
    return value;
}

#endif
