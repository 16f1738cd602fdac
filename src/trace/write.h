/* A trace's formats. */
#ifndef PMK_TRACE_WRITE_H
#define PMK_TRACE_WRITE_H

#include "results/output.h"
#include "trace/findings.h"

#define TRACE_FORMATS "text,json,html,chrome"

enum {
    USUAL_TRACE_ROWS = 50
};

/* What is being written. */
typedef struct trace_document {
    buffer text;
    output *out;     /* takes the text as it grows; or null, to keep it all */
    uint64_t rows;   /* how many overruns text and the page show in full */
    unsigned number; /* of the trace, from 1 */
} trace_document;

/* Call it now and then while writing something long. */
static inline void trace_document_drain(trace_document *of, size_t above)
{
    if (of->out == NULL || of->text.length <= above)
        return;
    output_text(of->out, of->text.text, of->text.length);
    buffer_cut(&of->text, 0);
}

#define DRAIN_ABOVE ((size_t)1 << 16)

void write_trace_text(const findings *of, trace_document *to);
void write_trace_records(const findings *of, trace_document *to);
void write_trace_section(const findings *of, trace_document *to); /* of a page with the two below */
extern const char trace_style[], trace_script[];

/* One trace is one process of the file. */
void write_chrome_process(const findings *of, trace_document *to);
extern const char chrome_head[], chrome_tail[];

/* Whether traces can be written in that format. */
bool output_takes_traces(const output *out);

/* Refuses to fill a terminal with what is meant for a viewer. */
int output_check_for_trace(output *out, pmk_problem *problem);

/* In the output's format. `rows` may be 0 for the usual number. Unless `alone`, the caller writes
 * the frame of the page. */
void output_traces(output *out, const trace *shown, size_t length, uint64_t rows, bool alone);

#endif
