#include "targets/gdb/packet.h"

#include <stdlib.h>
#include <string.h>

#include "core/text.h"

enum {
    BETWEEN,
    IN_DATA,
    IN_RUN,
    AT_CHECKSUM,
    IN_CHECKSUM
};

enum {
    RUN_BIAS = 29
};

static enum gdb_token append(gdb_decoder *decoder, char byte, size_t copies)
{
    if (copies > GDB_LONGEST_PACKET - decoder->length) {
        decoder->state = BETWEEN;
        return GDB_MALFORMED;
    }
    memset(decoder->data + decoder->length, byte, copies);
    decoder->length += copies;
    decoder->state = IN_DATA;
    return GDB_MORE;
}

static enum gdb_token between_packets(gdb_decoder *decoder, char byte)
{
    if (byte == '+')
        return GDB_ACK;
    if (byte == '-')
        return GDB_NAK;
    if (byte != '$' && byte != '%')
        return GDB_NOISE;
    decoder->is_notification = byte == '%';
    decoder->state = IN_DATA;
    decoder->length = decoder->sum = 0;
    return GDB_MORE;
}

enum gdb_token gdb_decode(gdb_decoder *decoder, char byte)
{
    uint8_t code = (uint8_t)byte;
    uint8_t sent;
    switch (decoder->state) {
    case IN_DATA:
        if (byte == '#') {
            decoder->state = AT_CHECKSUM;
            return GDB_MORE;
        }
        decoder->sum = (uint8_t)(decoder->sum + code);
        if (byte != '*')
            return append(decoder, byte, 1);
        decoder->state = IN_RUN;
        return GDB_MORE;
    case IN_RUN:
        decoder->sum = (uint8_t)(decoder->sum + code);
        if (decoder->length > 0 && code >= RUN_BIAS)
            return append(decoder, decoder->data[decoder->length - 1], code - RUN_BIAS);
        decoder->state = BETWEEN;
        return GDB_MALFORMED;
    case AT_CHECKSUM:
        decoder->checksum[0] = byte;
        decoder->state = IN_CHECKSUM;
        return GDB_MORE;
    case IN_CHECKSUM:
        decoder->checksum[1] = byte;
        decoder->state = BETWEEN;
        decoder->data[decoder->length] = '\0';
        if (decoder->is_notification)
            return GDB_NOTIFICATION;
        return gdb_from_hex(&sent, decoder->checksum, 1) && sent == decoder->sum ? GDB_PACKET
                                                                                 : GDB_CORRUPT;
    default:
        return between_packets(decoder, byte);
    }
}

size_t gdb_encode(char *to, const char *data, size_t length)
{
    uint8_t sum = 0;
    char digits[3];
    for (size_t index = 0; index < length; index++)
        sum = (uint8_t)(sum + (uint8_t)data[index]);
    gdb_to_hex(digits, &sum, 1);
    to[0] = '$';
    memcpy(to + 1, data, length);
    to[length + 1] = '#';
    memcpy(to + length + 2, digits, 2);
    return length + GDB_FRAME_BYTES;
}

size_t gdb_unescape(char *data, size_t length)
{
    size_t kept = 0;
    for (size_t index = 0; index < length; index++) {
        if (data[index] == '}' && index + 1 < length)
            data[kept++] = (char)(data[++index] ^ 0x20);
        else
            data[kept++] = data[index];
    }
    return kept;
}

void gdb_to_hex(char *text, const void *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    for (const uint8_t *byte = bytes; size > 0; size--, byte++) {
        *text++ = digits[*byte >> 4];
        *text++ = digits[*byte & 15];
    }
    *text = '\0';
}

static bool starts_with_byte(const char *text, uint64_t *value)
{
    return text[0] != '\0' && pmk_parse_unsigned((pmk_text){text, 2}, 16, value);
}

bool gdb_from_hex(void *bytes, const char *text, size_t size)
{
    for (size_t index = 0; index < size; index++) {
        uint64_t value;
        if (!starts_with_byte(text + 2 * index, &value))
            return false;
        ((uint8_t *)bytes)[index] = (uint8_t)value;
    }
    return true;
}

bool gdb_append_hex_text(char *text, size_t size, const char *digits)
{
    size_t used = strlen(text);
    for (char letter; *digits != '\0'; digits += 2) {
        if (!gdb_from_hex(&letter, digits, 1))
            return false;
        if (used + 1 < size && letter != '\0') {
            text[used++] = letter;
            text[used] = '\0';
        }
    }
    return true;
}

static bool is_letter_and_byte(const char *reply, const char *letters)
{
    uint64_t value;
    return reply[0] != '\0' && strchr(letters, reply[0]) != NULL &&
           starts_with_byte(reply + 1, &value);
}

bool gdb_is_error(const char *reply)
{
    return strncmp(reply, "E.", 2) == 0 || (is_letter_and_byte(reply, "E") && reply[3] == '\0');
}

bool gdb_is_console(const char *reply)
{
    return strcmp(reply, "O") == 0 || is_letter_and_byte(reply, "O");
}

bool gdb_is_stop(const char *reply)
{
    return is_letter_and_byte(reply, "ST");
}

bool gdb_is_exit(const char *reply)
{
    return is_letter_and_byte(reply, "WX");
}

uint64_t gdb_read_thread(const char *text, const char **end)
{
    char *at;
    uint64_t thread = strtoull(text + (*text == 'p'), &at, 16);
    if (*text == 'p' && *at == '.')
        thread = strtoull(at + 1, &at, 16);
    *end = at;
    return thread;
}

uint64_t gdb_stop_thread(const char *reply)
{
    const char *field = strstr(reply, "thread:");
    return field != NULL ? gdb_read_thread(field + strlen("thread:"), &field) : 0;
}
