/* Records in the record format, and JSON in general. */
#ifndef PMK_RESULTS_WRITE_JSON_H
#define PMK_RESULTS_WRITE_JSON_H

#include "core/record.h"
#include "results/record.h"
#include "util/buffer.h"

void write_json_record(const record *shown, buffer *to);

/* A line that is no record. Readers take it for damage if it `hides_results`. */
void write_json_warning(const char *text, bool hides_results, buffer *to);

/* Starts a writer of JSON that is safe to show on a terminal. */
void json_start(pmk_writer *writer, buffer *to);

/* A member of the open object; nothing if the value is not finite. */
void json_real(pmk_writer *writer, const char *key, double value);

#endif
