/* Writing the record format: one JSON object per line. The command and firmware both use this. */
#ifndef PMK_CORE_RECORD_H
#define PMK_CORE_RECORD_H

#include "core/text.h"
#include "core/writer.h"

#define PMK_RECORD_VERSION 1

/* Members of the open object, or of the open array if `key` is null. A null string writes nothing.
 * pmk_json_key() is followed by a value that the caller writes. */
void pmk_json_key(pmk_writer *writer, const char *key);
void pmk_json_open(pmk_writer *writer, const char *key, char bracket);
void pmk_json_close(pmk_writer *writer, char bracket);
void pmk_json_text(pmk_writer *writer, const char *key, pmk_text text);
void pmk_json_string(pmk_writer *writer, const char *key, const char *string);
void pmk_json_unsigned(pmk_writer *writer, const char *key, uint64_t value);
void pmk_json_literal(pmk_writer *writer, const char *key, const char *literal);

/* The inside of a string, with no quotes around it. */
void pmk_json_escape(pmk_writer *writer, pmk_text text);

/* A record's first keys, and the end of its line. */
void pmk_record_begin(pmk_writer *writer, const char *scope, const char *name);
void pmk_record_end(pmk_writer *writer);

/* Ends it with the check value of all that was written since the writer started, or since the last
 * such end. That holds only if numbers were in their shortest form: see docs/formats.md. */
void pmk_record_end_checked(pmk_writer *writer);

/* A further member of the open object. A null string writes nothing. */
void pmk_record_string(pmk_writer *writer, const char *key, const char *string);
void pmk_record_number(pmk_writer *writer, const char *key, uint64_t value);

/* A count's status and numbers, after the first member of its object. `spread` adds samples, min
 * and max. */
void pmk_record_count(pmk_writer *writer, const pmk_count *count, const char *reason, bool spread);

const char *pmk_status_name(int status);

/* The length of the valid UTF-8 sequence that starts the text, or 0. */
size_t pmk_utf8_length(pmk_text text);

#endif
