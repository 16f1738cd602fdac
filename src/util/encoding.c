#include "util/encoding.h"

/* By the text rather than by a BOM: that may be missing, and noise at reset can look like one. */
decoder decoder_for(const char *bytes, size_t length)
{
    size_t pairs = (length < SNIFFED_BYTES ? length : SNIFFED_BYTES) / 2;
    size_t little = 0;
    size_t big = 0;
    for (size_t pair = 0; pair < pairs; pair++) {
        unsigned char first = (unsigned char)bytes[2 * pair];
        unsigned char second = (unsigned char)bytes[2 * pair + 1];
        little += second == 0 && first >= '\n' && first < 0x7F;
        big += first == 0 && second >= '\n' && second < 0x7F;
    }
    return (decoder){little > pairs / 3 ? UTF16_LITTLE : big > pairs / 3 ? UTF16_BIG : UTF8, -1, 0};
}

static void add_utf8(buffer *to, uint32_t point)
{
    static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
    size_t more = (size_t)(point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    char bytes[4];
    for (size_t at = more; at > 0; at--, point >>= 6)
        bytes[at] = (char)(0x80 | (point & 0x3F));
    bytes[0] = (char)(leads[more] | point);
    buffer_add(to, bytes, more + 1);
}

void decoder_add(decoder *self, const char *bytes, size_t length, buffer *to)
{
    if (self->encoding == UTF8) {
        buffer_add(to, bytes, length);
        return;
    }
    for (size_t at = 0; at < length; at++) {
        uint32_t second = (unsigned char)bytes[at];
        if (self->held_byte < 0) {
            self->held_byte = (int)second;
            continue;
        }
        uint32_t first = (uint32_t)self->held_byte;
        uint32_t unit = self->encoding == UTF16_BIG ? first << 8 | second : second << 8 | first;
        bool is_high = (unit & 0xFC00) == 0xD800;
        if ((unit & 0xFC00) == 0xDC00 && self->held_surrogate != 0)
            unit = 0x10000 + ((self->held_surrogate & 0x3FF) << 10 | (unit & 0x3FF));
        if (!is_high)
            add_utf8(to, unit);
        self->held_surrogate = is_high ? unit : 0;
        self->held_byte = -1;
    }
}

void decode_whole(const char *bytes, size_t length, buffer *to)
{
    decoder text = decoder_for(bytes, length);
    if (length > 0)
        decoder_add(&text, bytes, length, to);
    if (to->length == 0)
        buffer_put(to, " ");
}
