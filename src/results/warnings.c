#include "results/warnings.h"

#include <stdlib.h>
#include <string.h>

#include "results/html.h"

static void append(warnings *to, const char *text)
{
    for (size_t index = 0; index < to->count; index++) {
        if (strcmp(to->texts[index], text) == 0)
            return;
    }
    to->texts = reallocate(to->texts, to->count + 1, sizeof *to->texts);
    to->texts[to->count++] = copy_string(text);
}

void warnings_add(warnings *to, char *text)
{
    append(to, to->count < MOST_WARNINGS ? text : "further warnings are left out");
    free(text);
}

void warnings_append(warnings *to, const warnings *from)
{
    for (size_t index = 0; index < from->count; index++)
        append(to, from->texts[index]);
}

void warnings_free(warnings *gone)
{
    for (size_t index = 0; index < gone->count; index++)
        free(gone->texts[index]);
    free(gone->texts);
    *gone = (warnings){0};
}

void write_text_warnings(const warnings *all, buffer *to)
{
    for (size_t index = 0; index < all->count; index++) {
        buffer_put(to, index == 0 ? "\nWarning: " : "Warning: ");
        buffer_sanitized(to, all->texts[index]);
        buffer_put(to, "\n");
    }
}

void write_markdown_warnings(const warnings *all, buffer *to)
{
    for (size_t index = 0; index < all->count; index++) {
        buffer_put(to, "- Warning: ");
        markdown_text(to, all->texts[index]);
        buffer_put(to, "\n");
    }
}

void write_html_warnings(const warnings *all, buffer *to)
{
    for (size_t index = 0; index < all->count; index++)
        html_notice(to, "warning", "Warning:", all->texts[index]);
}
