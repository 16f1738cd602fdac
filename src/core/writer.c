#include "core/writer.h"

#include "core/text.h"

void pmk_writer_start(pmk_writer *writer, pmk_write write, void *user)
{
    writer->write = write;
    writer->user = user;
    writer->written = 0;
    writer->check = writer->piece = 0;
    writer->failed = false;
    writer->fresh = true;
}

/* A sum over the pieces between commas and braces, so that the order of keys does not matter. It
 * is not inlined, so that its registers are not on the stack while the callback runs. */
static PMK_NOINLINE void add_to_check(pmk_writer *writer, const char *bytes, size_t length)
{
    for (; length > 0; length--) {
        uint32_t byte = (unsigned char)*bytes++;
        bool ends_piece = byte == ',' || byte == '{' || byte == '}';
        uint32_t piece = (writer->piece + (ends_piece ? 0 : byte)) * 0x9E3779B1U;
        piece ^= piece >> 15;
        if (ends_piece) {
            writer->check += piece + byte;
            piece = 0;
        }
        writer->piece = piece;
    }
}

void pmk_write_bytes(pmk_writer *writer, const char *bytes, size_t length)
{
    if (writer->failed || length == 0)
        return;
    writer->failed = writer->write(writer->user, bytes, length) != 0;
    writer->written += length;
    add_to_check(writer, bytes, length);
}

void pmk_write_string(pmk_writer *writer, const char *string)
{
    pmk_write_bytes(writer, string, pmk_length_of(string));
}

void pmk_write_char(pmk_writer *writer, char letter)
{
    pmk_write_bytes(writer, &letter, 1);
}

uint64_t pmk_divide(uint64_t dividend, uint64_t divisor, uint64_t *remainder)
{
#if PMK_HOSTED || UINTPTR_MAX > 0xFFFFFFFFU
    *remainder = dividend % divisor;
    return dividend / divisor;
#else
    uint64_t rest = 0;
    for (unsigned bit = 0; bit < 64; bit++) {
        bool carry = rest >> 63 != 0;
        rest = rest << 1 | dividend >> 63;
        dividend <<= 1;
        if (carry || rest >= divisor) {
            rest -= divisor;
            dividend |= 1;
        }
    }
    *remainder = rest;
    return dividend;
#endif
}

void pmk_write_digits(pmk_writer *writer, uint64_t value, unsigned base)
{
    char digits[20];
    size_t at = sizeof digits;
    do {
#if PMK_HOSTED || UINTPTR_MAX > 0xFFFFFFFFU
        unsigned digit = (unsigned)(value % base);
        value /= base;
#else
        /* As pmk_divide(), with less flash and stack for so small a divisor. */
        unsigned digit = 0;
        unsigned bits = 64;
        if (value >> 32 == 0) {
            value <<= 32;
            bits = 32;
        }
        for (; bits > 0; bits--) {
            digit = digit << 1 | (unsigned)(value >> 63);
            value <<= 1;
            if (digit >= base) {
                digit -= base;
                value |= 1;
            }
        }
#endif
        digits[--at] = (char)(digit < 10 ? '0' + digit : 'a' + digit - 10);
    } while (value != 0);
    pmk_write_bytes(writer, digits + at, sizeof digits - at);
}

static int write_to_buffer(void *user, const char *text, size_t length)
{
    pmk_buffer *buffer = user;
    size_t used = buffer->writer.written;
    for (; length > 0 && used + 1 < buffer->size; length--)
        buffer->text[used++] = *text++;
    buffer->text[used] = '\0';
    return length != 0;
}

pmk_writer *pmk_buffer_start(pmk_buffer *buffer, char *text, size_t size)
{
    buffer->text = text;
    buffer->size = size;
    text[0] = '\0';
    pmk_writer_start(&buffer->writer, write_to_buffer, buffer);
    return &buffer->writer;
}
