#include "core/record.h"

const char *pmk_status_name(int status)
{
    static const char *const names[] = {"ok", "estimated", "suspect", "unavailable"};
    return names[status];
}

void pmk_json_key(pmk_writer *writer, const char *key)
{
    if (!writer->fresh)
        pmk_write_char(writer, ',');
    writer->fresh = false;
    if (key != NULL) {
        pmk_write_char(writer, '"');
        pmk_write_string(writer, key);
        pmk_write_string(writer, "\":");
    }
}

void pmk_json_open(pmk_writer *writer, const char *key, char bracket)
{
    pmk_json_key(writer, key);
    pmk_write_char(writer, bracket);
    writer->fresh = true;
}

void pmk_json_close(pmk_writer *writer, char bracket)
{
    pmk_write_char(writer, bracket);
    writer->fresh = false;
}

size_t pmk_utf8_length(pmk_text text)
{
    const unsigned char *bytes = (const unsigned char *)text.at;
    unsigned lead = bytes[0];
    size_t length = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (length == 1)
        return 1;
    if (lead < 0xC2 || lead > 0xF4 || length > text.length)
        return 0;
    /* The second byte's range excludes overlong forms, surrogates and code points past U+10FFFF. */
    unsigned lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    unsigned highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    for (size_t at = 1; at < length; at++) {
        if (bytes[at] < lowest || bytes[at] > highest)
            return 0;
        lowest = 0x80;
        highest = 0xBF;
    }
    return length;
}

void pmk_json_escape(pmk_writer *writer, pmk_text text)
{
    const char *plain = text.at;
    while (text.length > 0) {
        unsigned char byte = (unsigned char)*text.at;
        size_t length = pmk_utf8_length(text);
        if (length == 0 || byte < ' ' || byte == 0x7F || byte == '"' || byte == '\\') {
            pmk_write_bytes(writer, plain, (size_t)(text.at - plain));
            plain = text.at + 1;
            if (length == 0) {
                /* A stray byte is read as Latin-1, which keeps the line valid JSON. */
                char letter[] = {(char)(0xC0 | byte >> 6), (char)(byte & 0xBF)};
                pmk_write_bytes(writer, letter, sizeof letter);
            } else if (byte == '"' || byte == '\\') {
                pmk_write_string(writer, "\\");
                plain--;
            } else {
                pmk_write_string(writer, byte < 0x10 ? "\\u000" : "\\u00");
                pmk_write_digits(writer, byte, 16);
            }
            length = 1;
        }
        text.at += length;
        text.length -= length;
    }
    pmk_write_bytes(writer, plain, (size_t)(text.at - plain));
}

void pmk_json_text(pmk_writer *writer, const char *key, pmk_text text)
{
    pmk_json_key(writer, key);
    pmk_write_char(writer, '"');
    pmk_json_escape(writer, text);
    pmk_write_char(writer, '"');
}

void pmk_json_string(pmk_writer *writer, const char *key, const char *string)
{
    if (string != NULL)
        pmk_json_text(writer, key, pmk_text_of(string));
}

void pmk_json_unsigned(pmk_writer *writer, const char *key, uint64_t value)
{
    pmk_json_key(writer, key);
    pmk_write_digits(writer, value, 10);
}

void pmk_json_literal(pmk_writer *writer, const char *key, const char *literal)
{
    pmk_json_key(writer, key);
    pmk_write_string(writer, literal);
}

void pmk_record_begin(pmk_writer *writer, const char *scope, const char *name)
{
    writer->fresh = true;
    pmk_json_open(writer, NULL, '{');
    pmk_json_unsigned(writer, "pmukit", PMK_RECORD_VERSION);
    pmk_json_string(writer, "scope", scope);
    pmk_json_string(writer, "name", name);
}

void pmk_record_end(pmk_writer *writer)
{
    pmk_write_string(writer, "}\n");
}

void pmk_record_end_checked(pmk_writer *writer)
{
    pmk_write_string(writer, ",\"check\":");
    pmk_write_digits(writer, writer->check, 10);
    pmk_write_string(writer, "}\n");
    writer->check = writer->piece = 0;
}

void pmk_record_count(pmk_writer *writer, const pmk_count *count, const char *reason, bool spread)
{
    pmk_json_string(writer, "status", pmk_status_name(count->status));
    if (count->status == PMK_UNAVAILABLE) {
        pmk_json_literal(writer, "value", "null");
    } else {
        pmk_json_unsigned(writer, "value", count->value);
        if (spread || count->samples != 1)
            pmk_json_unsigned(writer, "samples", count->samples);
        if (spread) {
            pmk_json_unsigned(writer, "min", count->min);
            pmk_json_unsigned(writer, "max", count->max);
        }
        if (count->overhead != 0)
            pmk_json_unsigned(writer, "overhead", count->overhead);
    }
    if (count->dropped != 0)
        pmk_json_unsigned(writer, "dropped", count->dropped);
    pmk_json_string(writer, "reason", reason);
}
