#include "results/html.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n";

extern const char page_style[], page_script[]; /* pages/page.css and page.js */

enum {
    LONGEST_UNBROKEN = 20 /* a longer text may be broken across lines */
};

void html_text(buffer *to, const char *text)
{
    buffer clean = {0};
    buffer_sanitized(&clean, text);
    for (size_t at = 0; at < clean.length; at++) {
        size_t plain = strcspn(clean.text + at, "<>&\"'");
        buffer_add(to, clean.text + at, plain);
        at += plain;
        if (at < clean.length)
            buffer_print(to, "&#%d;", clean.text[at]);
    }
    buffer_free(&clean);
}

void html_begin(buffer *to, const char *title, const char *style)
{
    buffer_print(to, "%s<title>", head);
    html_text(to, title);
    buffer_print(to, "</title>\n<style>\n%s%s</style></head><body>\n<h1>", page_style, style);
    html_text(to, title);
    buffer_put(to, "</h1>\n");
}

void html_end(buffer *to, const char *script)
{
    buffer_print(to, "<script>\n%s%s</script></body></html>\n", page_script, script);
}

void html_section(buffer *to, const char *title, const char *remark)
{
    buffer_put(to, "<section><h2>");
    html_text(to, title);
    buffer_put(to, " <small>");
    html_text(to, remark);
    buffer_put(to, "</small></h2>\n");
}

void html_notice(buffer *to, const char *kind, const char *lead, const char *text)
{
    buffer_print(to, "<p class=\"notice %s\"><b>", kind);
    html_text(to, lead);
    buffer_put(to, "</b> ");
    html_text(to, text);
    buffer_put(to, "</p>\n");
}

static void open_cell(buffer *to, const table_column *column, const char *text)
{
    buffer_put(to, "<td class=\"");
    if (strcmp(column->title, "status") == 0 || strcmp(column->title, "gate") == 0) {
        buffer_put(to, "toned ");
        for (; isalpha((unsigned char)*text); text++)
            buffer_repeat(to, (char)tolower((unsigned char)*text), 1);
    } else {
        buffer_put(to, column->is_number                 ? "number"
                       : strlen(text) > LONGEST_UNBROKEN ? "long"
                                                         : "short");
    }
    buffer_put(to, "\">");
}

void html_table(buffer *to, const table *rows, html_cell_writer special, const void *user)
{
    bool *used = allocate(rows->column_count, sizeof *used);
    buffer_put(to, "<div class=\"scroll\"><table><thead><tr>");
    for (size_t column = 0; column < rows->column_count; column++) {
        used[column] = table_uses(rows, column);
        if (!used[column])
            continue;
        buffer_print(to, "<th class=\"%s\"><button>",
                     rows->columns[column].is_number ? "number" : "text");
        html_text(to, rows->columns[column].title);
        buffer_put(to, "</button></th>");
    }
    buffer_put(to, "</tr></thead><tbody>\n");
    for (size_t row = 0; row < rows->row_count; row++) {
        buffer_put(to, "<tr>");
        for (size_t column = 0; column < rows->column_count; column++) {
            const char *text = table_cell(rows, row, column);
            if (!used[column])
                continue;
            open_cell(to, &rows->columns[column], text);
            if (special == NULL || !special(user, row, column, to))
                html_text(to, text);
            buffer_put(to, "</td>");
        }
        buffer_put(to, "</tr>\n");
    }
    buffer_put(to, "</tbody></table></div>\n");
    free(used);
}

void html_footnotes(buffer *to, footnotes *notes)
{
    size_t number;
    buffer_put(to, "<ul class=\"reasons\">");
    for (const char *text; (text = footnotes_next(notes, &number)) != NULL;) {
        buffer_print(to, "<li>[%zu] ", number);
        html_text(to, text);
        buffer_put(to, "</li>\n");
    }
    buffer_put(to, "</ul>\n");
}
