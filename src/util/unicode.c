#include "util/unicode.h"

#include "core/record.h"

static bool is_control(const unsigned char *bytes, size_t length)
{
    return bytes[0] < ' ' || bytes[0] == 0x7F ||
           (length == 2 && bytes[0] == 0xC2 && bytes[1] < 0xA0);
}

pmk_text next_safe_run(pmk_text *rest, bool *stopped)
{
    pmk_text safe = {rest->at, 0};
    for (*stopped = false; rest->length > 0 && !*stopped;) {
        const unsigned char *bytes = (const unsigned char *)rest->at;
        size_t length = bytes[0] < 0x80 ? 1 : pmk_utf8_length(*rest);
        *stopped = length == 0 || is_control(bytes, length);
        length += length == 0;
        safe.length += *stopped ? 0 : length;
        rest->at += length;
        rest->length -= length;
    }
    return safe;
}
