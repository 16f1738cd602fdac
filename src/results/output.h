/* Where results go, and in which format. */
#ifndef PMK_RESULTS_OUTPUT_H
#define PMK_RESULTS_OUTPUT_H

#include "results/record.h"
#include "results/warnings.h"

typedef struct output_options {
    const char *format; /* null for text, with a note if the file is named as for another */
    const char *path;
    bool append; /* to that file, which is then never replaced */
} output_options;

typedef struct output output;

/* `formats` lists those that the command offers: "text,json,csv". Without -o, results go to
 * `fallback`. A file replaces an older one only when it is closed, and only if all went well; but
 * a live series of intervals or load replaces it with its first record, so that it can be followed
 * and survives a kill. A file that was given to protect_input() is refused. */
output *output_open(const output_options *options, const char *formats, FILE *fallback,
                    pmk_problem *problem);

/* Writes one record, whole, and flushes it. */
int output_record(output *out, const record *shown, pmk_problem *problem);

/* After the records, as text, CSV or JSON. `hiding` is where damage could hide results, or null. */
void output_warnings(output *out, const warnings *all, const char *hiding);

/* Writes records of one scope and origin, which text shows in one table. */
int output_together(output *out, const record_list *shown, pmk_problem *problem);

/* Writes each record, but text ends with one table of the tasks and interrupts among them. */
int output_records(output *out, const record_list *shown, pmk_problem *problem);

/* Says that the records are not live: they are written in batches, and a file appears on closing.
 */
void output_batch(output *out);

/* For commands that write something other than records. */
void output_text(output *out, const char *bytes, size_t length); /* closing reports a failure */
FILE *output_stream(output *out);
int output_commit(output *out, pmk_problem *problem); /* puts a file in its place now */
const char *output_format(const output *out);

/* Frees it. Unless `keep`, a file given with -o stays as it was. */
int output_close(output *out, bool keep, pmk_problem *problem);

#endif
