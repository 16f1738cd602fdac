/* A trace for a terminal: the answer first, and then the figures of the whole. */
#include <stdlib.h>

#include "trace/tables.h"
#include "trace/words.h"
#include "trace/write.h"

static void write_line(buffer *to, const char *before, const char *text, const char *after)
{
    buffer_put(to, before);
    buffer_sanitized(to, text);
    buffer_put(to, after);
}

static void write_heading(const findings *of, trace_document *to)
{
    const trace *taken = of->in->of;
    char *origin = trace_origin(taken);
    char *summary = trace_summary(of->in);
    warnings remarks;
    buffer_put(&to->text, to->number > 1 ? "\nTrace" : "Trace");
    if (taken->name != NULL)
        write_line(&to->text, " of ", taken->name, "");
    if (*origin != '\0')
        write_line(&to->text, " (", origin, ")");
    write_line(&to->text, "\n", summary, "\n");
    trace_remarks(of, to->rows, &remarks);
    for (size_t index = 0; index < remarks.count; index++)
        write_line(&to->text, "Note: ", remarks.texts[index], "\n");
    warnings_free(&remarks);
    free(summary);
    free(origin);
}

static void write_table(const findings *of, const trace_table *which, buffer *to)
{
    char *title = trace_table_title(which, of->in);
    table rows;
    which->fill(&rows, of);
    if (rows.row_count > 0)
        write_line(to, "\n", title, "\n");
    table_write_text(&rows, 2, to);
    table_free(&rows);
    free(title);
}

void write_trace_text(const findings *of, trace_document *to)
{
    write_heading(of, to);
    write_table(of, &overruns_table, &to->text);
    for (size_t index = 0; index < of->count; index++) {
        finding_words words;
        if (!finding_is_shown(of, index, to->rows))
            continue;
        finding_words_make(&words, of, index);
        write_line(&to->text, "\n", words.title, "\n");
        write_line(&to->text, "  Cause: ", words.cause, ".\n");
        write_line(&to->text, "  ", words.took, "\n");
        table_write_text(&words.counts, 2, &to->text);
        finding_words_free(&words);
        trace_document_drain(to, DRAIN_ABOVE);
    }
    write_table(of, &periods_table, &to->text);
    write_table(of, &lanes_table, &to->text);
}
