/* The sentences and tables of a trace, which text and the page share. Callers free the strings. */
#ifndef PMK_TRACE_WORDS_H
#define PMK_TRACE_WORDS_H

#include "results/table.h"
#include "trace/findings.h"

/* Where it was taken: "cortex-m4, emulated". */
char *trace_origin(const trace *of);
char *trace_summary(const timeline *of);

/* What a reader of the numbers must know. Of the overruns, `rows` are shown in full. */
void trace_remarks(const findings *of, uint64_t rows, warnings *made);

/* "gap: 12 entries lost, as the ring was overwritten". It has no text of a user's. */
char *gap_title(const timeline *in, size_t entry);

/* As in records. */
const char *cause_name(enum cause cause);

/* "it was preempted". With `inside`, which may be null, it says by whom, and where. */
char *finding_cause(const findings *of, const finding *pass, const pass_contents *inside);

/* A finding in full. */
typedef struct finding_words {
    char *title, *took, *cause;
    table_column columns[MOST_TRACE_EVENTS + 1];
    buffer titles;
    table counts; /* it points to `columns` */
} finding_words;

bool finding_is_shown(const findings *of, size_t index, uint64_t rows);
void finding_words_make(finding_words *made, const findings *of, size_t index);
void finding_words_free(finding_words *gone);

#endif
