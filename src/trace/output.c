/* The table of a trace's formats. */
#include <stdlib.h>
#include <string.h>

#include "os/streams.h"
#include "results/html.h"
#include "trace/words.h"
#include "trace/write.h"

static void begin_page(buffer *to)
{
    html_begin(to, "pmukit trace", trace_style);
}

static void end_page(buffer *to)
{
    html_end(to, trace_script);
}

static void begin_chrome(buffer *to)
{
    buffer_put(to, chrome_head);
}

static void end_chrome(buffer *to)
{
    buffer_put(to, chrome_tail);
}

typedef struct format {
    const char *name;
    void (*write)(const findings *of, trace_document *to);
    void (*begin)(buffer *to), (*end)(buffer *to); /* only a format for a viewer has these */
    bool has_remarks;                              /* where people see them */
} format;

static const format formats[] = {
    {"text", write_trace_text, .has_remarks = true},
    {"json", write_trace_records, .has_remarks = false},
    {"html", write_trace_section, begin_page, end_page, .has_remarks = true},
    {"chrome", write_chrome_process, begin_chrome, end_chrome, .has_remarks = false},
};

static const format *format_of(const output *out)
{
    for (size_t index = 0; index < PMK_LENGTH(formats); index++) {
        if (strcmp(formats[index].name, output_format(out)) == 0)
            return &formats[index];
    }
    return NULL;
}

bool output_takes_traces(const output *out)
{
    return format_of(out) != NULL;
}

int output_check_for_trace(output *out, pmk_problem *problem)
{
    if (format_of(out)->begin != NULL && stream_is_terminal(output_stream(out)))
        return pmk_fail(problem, PMK_BAD_INPUT, "--format %s is not for a terminal: add -o FILE",
                        output_format(out));
    return 0;
}

static void tell_in_notes(const findings *of)
{
    char *summary = trace_summary(of->in);
    warnings remarks;
    note("%s", summary);
    trace_remarks(of, UINT64_MAX, &remarks);
    for (size_t index = 0; index < remarks.count; index++)
        note("%s", remarks.texts[index]);
    warnings_free(&remarks);
    free(summary);
}

void output_traces(output *out, const trace *shown, size_t length, uint64_t rows, bool alone)
{
    const format *chosen = format_of(out);
    trace_document to = {.out = out, .rows = rows != 0 ? rows : USUAL_TRACE_ROWS};
    bool is_framed = alone && chosen->begin != NULL;
    if (is_framed)
        chosen->begin(&to.text);
    for (to.number = 1; to.number <= length; to.number++) {
        timeline slices;
        findings found;
        timeline_build(&slices, &shown[to.number - 1]);
        findings_build(&found, &slices);
        if (!chosen->has_remarks)
            tell_in_notes(&found);
        chosen->write(&found, &to);
        findings_free(&found);
        timeline_free(&slices);
    }
    if (is_framed)
        chosen->end(&to.text);
    trace_document_drain(&to, 0);
    buffer_free(&to.text);
}
