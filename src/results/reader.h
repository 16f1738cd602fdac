/* Finding records in a log, a results file or a target's memory.
 *
 * A damaged record is named in a note, passed to the damage handler if there is one, and skipped.
 * These end the reading with a problem: a newer format, a count above 2^64 - 1, a line or record
 * past the limits, and a build without JSON. */
#ifndef PMK_RESULTS_READER_H
#define PMK_RESULTS_READER_H

#include "results/damage.h"

/* "-" is standard input. A file with no record is a problem. Returns 0 or -1. */
int read_record_file(const char *path, record_handler handle, damage_handler on_damage, void *user,
                     pmk_problem *problem);

/* The same for bytes in memory, which `name` stands for in messages. They may hold no record. */
int read_record_text(const char *name, const char *bytes, size_t length, record_handler handle,
                     damage_handler on_damage, void *user, pmk_problem *problem);

#endif
