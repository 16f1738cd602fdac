/* Reasons by number, so that one that many counts share is printed once. */
#ifndef PMK_RESULTS_FOOTNOTES_H
#define PMK_RESULTS_FOOTNOTES_H

#include "util/buffer.h"

/* Zeroed, it is empty. */
typedef struct footnotes {
    char **texts;
    size_t count, printed;
    size_t discarded; /* printed, and then freed to bound the memory */
} footnotes;

size_t footnote_number(footnotes *in, const char *text);

/* The next that has not been printed, with its number; or null. */
const char *footnotes_next(footnotes *in, size_t *number);
void footnotes_free(footnotes *gone);

/* A line for each that has not been printed, after `before` if there is any. */
void write_text_footnotes(footnotes *notes, const char *before, buffer *to);
void write_markdown_footnotes(footnotes *notes, buffer *to);

#endif
