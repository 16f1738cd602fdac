#include "core/record.h"

const char *pmk_status_name(int status)
{
    return pmk_nth_string("ok\0estimated\0suspect\0unavailable", (unsigned)status);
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

#if PMK_LEAN
/* Bytes above 0x7F go as they are. */
void pmk_json_escape(pmk_writer *writer, pmk_text text)
{
    for (; text.length > 0; text.length--, text.at++) {
        unsigned char byte = (unsigned char)*text.at;
        if (byte < ' ' || byte == 0x7F) {
            pmk_write_bytes(writer, "\\u000", byte < 0x10 ? 5 : 4);
            pmk_write_digits(writer, byte, 16);
        } else {
            pmk_write_bytes(writer, "\\u000", byte == '"' || byte == '\\');
            pmk_write_bytes(writer, text.at, 1);
        }
    }
}
#else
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
#endif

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

#define QUOTED_(number) #number
#define QUOTED(number) QUOTED_(number)

void pmk_record_begin(pmk_writer *writer, const char *scope, const char *name)
{
    pmk_write_string(writer, "{\"pmukit\":" QUOTED(PMK_RECORD_VERSION));
    pmk_record_string(writer, "scope", scope);
    pmk_record_string(writer, "name", name);
    writer->fresh = false;
}

void pmk_record_end(pmk_writer *writer)
{
    pmk_write_string(writer, "}\n");
}

static void write_key(pmk_writer *writer, const char *key)
{
    pmk_write_string(writer, ",\"");
    pmk_write_string(writer, key);
    pmk_write_string(writer, "\":");
}

void pmk_record_string(pmk_writer *writer, const char *key, const char *string)
{
    if (string == NULL)
        return;
    write_key(writer, key);
    pmk_write_string(writer, "\"");
    pmk_json_escape(writer, pmk_text_of(string));
    pmk_write_string(writer, "\"");
}

void pmk_record_number(pmk_writer *writer, const char *key, uint64_t value)
{
    write_key(writer, key);
    pmk_write_digits(writer, value, 10);
}

void pmk_record_end_checked(pmk_writer *writer)
{
    write_key(writer, "check"); /* whose comma ends the last piece */
    pmk_write_digits(writer, writer->check, 10);
    pmk_record_end(writer);
    writer->check = writer->piece = 0;
}

void pmk_record_count(pmk_writer *writer, const pmk_count *count, const char *reason, bool spread)
{
    /* In the order of a pmk_count's figures. */
    static const char keys[] = "value\0samples\0min\0max\0overhead\0dropped";
    enum {
        SAMPLES = 1,
        OVERHEAD = 4,
        DROPPED
    };
    unsigned index = 0;
    pmk_record_string(writer, "status", pmk_status_name(count->status));
    if (count->status == PMK_UNAVAILABLE) {
        pmk_write_string(writer, ",\"value\":null");
        index = DROPPED;
    }
    for (; index <= DROPPED; index++) {
        uint64_t figure =
            *(const uint64_t *)(const void *)((const char *)count + 8 * (size_t)index);
        if (index >= OVERHEAD ? figure != 0
                              : spread || index == 0 || (index == SAMPLES && figure != 1))
            pmk_record_number(writer, pmk_nth_string(keys, index), figure);
    }
    pmk_record_string(writer, "reason", reason);
}
