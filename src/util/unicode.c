#include "util/unicode.h"

#include "core/record.h"

/* Besides the control characters proper, those that reorder the text around them or end a line. */
static const struct {
    uint16_t first, last;
} controls[] = {{0, 0x1F},        {0x7F, 0x9F},     {0x061C, 0x061C},
                {0x200E, 0x200F}, {0x2028, 0x202E}, {0x2066, 0x2069}};

uint32_t code_point(pmk_text character)
{
    const unsigned char *bytes = (const unsigned char *)character.at;
    uint32_t code = character.length == 1 ? bytes[0] : bytes[0] & 0x7FU >> character.length;
    for (size_t at = 1; at < character.length; at++)
        code = code << 6 | (bytes[at] & 0x3FU);
    return code;
}

bool is_control(uint32_t code)
{
    size_t row = 0;
    while (row < PMK_LENGTH(controls) && code > controls[row].last)
        row++;
    return row < PMK_LENGTH(controls) && code >= controls[row].first;
}

pmk_text next_safe_run(pmk_text *rest, bool *stopped)
{
    pmk_text safe = {rest->at, 0};
    for (*stopped = false; rest->length > 0 && !*stopped;) {
        bool is_plain = *rest->at >= ' ' && *rest->at <= '~';
        size_t length = is_plain ? 1 : pmk_utf8_length(*rest);
        *stopped =
            !is_plain && (length == 0 || is_control(code_point((pmk_text){rest->at, length})));
        length += length == 0;
        safe.length += *stopped ? 0 : length;
        rest->at += length;
        rest->length -= length;
    }
    return safe;
}
