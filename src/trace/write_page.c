/* A trace's section of a page. Users' text goes into markup, and only numbers into the data that
 * page.js draws from. */
#include <stdlib.h>

#include "core/record.h"
#include "results/figures.h"
#include "results/html.h"
#include "trace/tables.h"
#include "trace/words.h"
#include "trace/write.h"

static const char viewer[] =
    "<div class=\"tools\"><button data-do=\"in\">Zoom in</button>"
    "<button data-do=\"out\">Zoom out</button><button data-do=\"all\">Show all</button>"
    "<button data-do=\"previous\">Previous overrun</button>"
    "<button data-do=\"next\">Next overrun</button></div>\n"
    "<p class=\"chosen\" aria-live=\"polite\"></p>\n"
    "<div class=\"lanes\"><canvas tabindex=\"0\" role=\"img\" aria-label=\"Timeline\"></canvas>"
    "<div></div></div>\n<div class=\"tip\" hidden></div>\n"
    "<p class=\"hint\"><span class=\"showing\"></span> Drag to pan, and scroll or double-click to "
    "zoom; or use the arrows, + and -, and n and p. A pass is pale while it is preempted, and red "
    "if it overran. Dashes mark a gap.</p>\n";

static void write_element(buffer *to, const char *open, const char *text, const char *close)
{
    buffer_put(to, open);
    html_text(to, text);
    buffer_put(to, close);
}

/* Each list's items are in the order of their numbers. */
static void write_names(const findings *of, buffer *to)
{
    const trace *taken = of->in->of;
    buffer_put(to, "<div hidden><ol class=\"accounts\">");
    for (size_t account = 0; account < taken->account_count; account++) {
        buffer_print(to, "<li data-kind=\"%s\">",
                     account_kind_name(timeline_kind(of->in, account)));
        write_element(to, "", timeline_name(of->in, account), "</li>");
    }
    buffer_put(to, "</ol><ol class=\"events\">");
    for (size_t event = 0; event < taken->event_count; event++) {
        buffer_print(to, "<li data-status=\"%s\">", pmk_status_name(taken->events[event].status));
        write_element(to, "", taken->events[event].name, "</li>");
    }
    buffer_put(to, "</ol><ul class=\"causes\">");
    bool is_written[1 << CAUSE_COUNT] = {0};
    for (size_t index = 0; index < of->count; index++) {
        const finding *each = &of->items[index];
        if (is_written[each->causes])
            continue;
        char *cause = finding_cause(of, each, NULL);
        is_written[each->causes] = true;
        buffer_print(to, "<li data-causes=\"%u\">%s</li>", (unsigned)each->causes, cause);
        free(cause);
    }
    buffer_put(to, "</ul></div>\n");
}

static void write_number(buffer *to, uint64_t number)
{
    buffer_put(to, to->length > 0 && to->text[to->length - 1] == '[' ? "" : ",");
    buffer_unsigned(to, number);
}

/* The fields are as page.js names them. */
static void write_slice(const timeline *in, size_t index, buffer *to)
{
    const slice *one = &in->slices[index];
    uint64_t end = timeline_time(in, one->last);
    uint64_t fields[] = {one->account,
                         one->lane,
                         one->depth,
                         (uint64_t)(one->overran | one->partial << 1),
                         one->doubts,
                         end - (index > 0 ? timeline_time(in, one[-1].last) : 0),
                         end - timeline_time(in, one->first)};
    for (size_t field = 0; field < PMK_LENGTH(fields); field++)
        write_number(to, fields[field]);
    for (size_t event = 0; event < in->of->event_count; event++) {
        write_number(to, slice_own(in, index, event));
        write_number(to, slice_preempted(in, index, event));
    }
}

static void write_data(const findings *of, trace_document *document)
{
    const timeline *in = of->in;
    buffer *to = &document->text;
    buffer_print(to, "<script type=\"application/json\">{\"clock\":%zu,\"tick\":%s,\"length\":",
                 in->clock, figure_plain(timeline_tick(in)).text);
    buffer_unsigned(to, timeline_length(in));
    buffer_put(to, ",\"slices\":[");
    for (size_t index = 0; index < in->count; index++) {
        write_slice(in, index, to);
        trace_document_drain(document, DRAIN_ABOVE);
    }
    buffer_put(to, "],\n\"findings\":[");
    for (size_t index = 0; index < of->count; index++) {
        write_number(to, of->items[index].slice);
        write_number(to, of->items[index].causes);
    }
    buffer_put(to, "],\n\"gaps\":[");
    for (size_t index = 0, written = 0; index < in->of->entry_count; index++) {
        if (!entry_is_gap(in->of->entries[index].kind))
            continue;
        char *title = gap_title(in, index);
        buffer_put(to, written++ > 0 ? ",[" : "[");
        write_number(to, timeline_time(in, index));
        write_number(to, timeline_time(in, index) + timeline_gap_length(in, index));
        buffer_print(to, ",\"%s\"]", title);
        free(title);
        trace_document_drain(document, DRAIN_ABOVE);
    }
    buffer_put(to, "]}</script>\n");
}

static void write_table(const findings *of, const trace_table *which, buffer *to)
{
    table rows;
    which->fill(&rows, of);
    if (rows.row_count > 0) {
        char *title = trace_table_title(which, of->in);
        write_element(to, "<h3>", title, "</h3>\n");
        html_table(to, &rows, NULL, NULL);
        free(title);
    }
    table_free(&rows);
}

static void write_finding(const findings *of, size_t index, buffer *to)
{
    finding_words words;
    finding_words_make(&words, of, index);
    buffer_print(to, "<article class=\"%s\" data-finding=\"%zu\"><button>Show</button>",
                 index < of->overruns ? "over" : "ok", index);
    write_element(to, "<h4>", words.title, "</h4>");
    write_element(to, "<p>Cause: <b>", words.cause, "</b>. ");
    write_element(to, "", words.took, "</p>\n");
    html_table(to, &words.counts, NULL, NULL);
    buffer_put(to, "</article>\n");
    finding_words_free(&words);
}

void write_trace_section(const findings *of, trace_document *document)
{
    const trace *taken = of->in->of;
    buffer *to = &document->text;
    char *origin = trace_origin(taken);
    char *summary = trace_summary(of->in);
    warnings remarks;
    html_section(to, taken->name != NULL ? taken->name : "trace", origin);
    write_element(to, "<div class=\"trace\"><p>", summary, "</p>\n");
    trace_remarks(of, document->rows, &remarks);
    for (size_t index = 0; index < remarks.count; index++)
        html_notice(to, "warning", "Note:", remarks.texts[index]);
    buffer_put(to, viewer);
    write_names(of, to);
    write_data(of, document);
    write_table(of, &overruns_table, to);
    buffer_put(to, of->count > 0 ? "<h3>Overruns and worst passes</h3>\n" : "");
    buffer_put(to, "<div class=\"findings\">");
    for (size_t index = 0; index < of->count; index++) {
        if (finding_is_shown(of, index, document->rows))
            write_finding(of, index, to);
        trace_document_drain(document, DRAIN_ABOVE);
    }
    buffer_put(to, "</div>");
    write_table(of, &periods_table, to);
    write_table(of, &lanes_table, to);
    buffer_put(to, "</div></section>\n");
    warnings_free(&remarks);
    free(summary);
    free(origin);
}
