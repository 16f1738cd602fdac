/* Text output through a callback, with no printf and no locale. */
#ifndef PMK_CORE_WRITER_H
#define PMK_CORE_WRITER_H

#include "pmukit/pmukit.h"
#include "port/port.h"

typedef struct pmk_writer {
    pmk_write write;
    void *user;
    size_t written;        /* bytes so far */
    uint32_t check, piece; /* of a record: see pmk_record_end_checked() */
    bool failed;           /* the callback refused; the rest is dropped */
    bool fresh;            /* just inside a JSON object or array, so no comma is due */
} pmk_writer;

void pmk_writer_start(pmk_writer *writer, pmk_write write, void *user);
void pmk_write_bytes(pmk_writer *writer, const char *bytes, size_t length);
void pmk_write_string(pmk_writer *writer, const char *string);
void pmk_write_char(pmk_writer *writer, char letter);
void pmk_write_digits(pmk_writer *writer, uint64_t value, unsigned base); /* up to base 16 */

/* A writer into an array, which is kept terminated. It fails when the array is full. */
typedef struct pmk_buffer {
    pmk_writer writer;
    char *text;
    size_t size;
} pmk_buffer;

pmk_writer *pmk_buffer_start(pmk_buffer *buffer, char *text, size_t size);

/* Divides by shifting, so that 32-bit images need no 64-bit division routine. */
uint64_t pmk_divide(uint64_t dividend, uint64_t divisor, uint64_t *remainder);

#endif
