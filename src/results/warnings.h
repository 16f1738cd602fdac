/* What a reader must be told beside the results, in whichever format. Zeroed, there is none. */
#ifndef PMK_RESULTS_WARNINGS_H
#define PMK_RESULTS_WARNINGS_H

#include "util/buffer.h"

enum {
    MOST_WARNINGS = 20 /* and one more, which says that there were more */
};

typedef struct warnings {
    char **texts;
    size_t count;
} warnings;

/* Takes over the text. One that is there already is dropped. */
void warnings_add(warnings *to, char *text);

/* Copies all of them, however many there are then. */
void warnings_append(warnings *to, const warnings *from);
void warnings_free(warnings *gone);

void write_text_warnings(const warnings *all, buffer *to);
void write_markdown_warnings(const warnings *all, buffer *to); /* as items of a list */
void write_html_warnings(const warnings *all, buffer *to);

#endif
