#include "results/footnotes.h"

#include <stdlib.h>
#include <string.h>

#include "results/table.h"

enum {
    MOST_KEPT = 256
};

size_t footnote_number(footnotes *in, const char *text)
{
    size_t index = in->count > MOST_KEPT ? in->count - MOST_KEPT : 0;
    while (index < in->count && strcmp(in->texts[index], text) != 0)
        index++;
    if (index == in->count) {
        in->texts = reallocate(in->texts, in->count + 1, sizeof *in->texts);
        in->texts[in->count++] = copy_string(text);
    }
    return in->discarded + index + 1;
}

const char *footnotes_next(footnotes *in, size_t *number)
{
    if (in->printed < in->count) {
        *number = in->discarded + in->printed + 1;
        return in->texts[in->printed++];
    }
    if (in->count > MOST_KEPT) {
        size_t discarded = in->discarded + in->count;
        footnotes_free(in);
        in->discarded = discarded;
    }
    return NULL;
}

void footnotes_free(footnotes *gone)
{
    for (size_t index = 0; index < gone->count; index++)
        free(gone->texts[index]);
    free(gone->texts);
    *gone = (footnotes){0};
}

void write_markdown_footnotes(footnotes *notes, buffer *to)
{
    const char *before = "\n";
    size_t number;
    for (const char *text; (text = footnotes_next(notes, &number)) != NULL; before = "") {
        buffer_print(to, "%s- \\[%zu\\] ", before, number);
        markdown_text(to, text);
        buffer_put(to, "\n");
    }
}

void write_text_footnotes(footnotes *notes, const char *before, buffer *to)
{
    size_t number;
    for (const char *text; (text = footnotes_next(notes, &number)) != NULL; before = "") {
        buffer_print(to, "%s  [%zu] ", before, number);
        buffer_sanitized(to, text);
        buffer_put(to, "\n");
    }
}
