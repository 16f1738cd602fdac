#include "results/html.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n";

static const char shared_style[] =
    ":root{color-scheme:light dark;--ink:#1d2430;--soft:#5b6575;--rule:#dde1e8;--paper:#fff;"
    "--ok:#2f6fc1;--good:#1f7a45;--doubt:#a86200;--bad:#c2302b}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e4e8ee;--soft:#9aa5b5;--rule:#343b47;"
    "--paper:#161a21;--ok:#6aa5f0;--good:#63c58b;--doubt:#e5a84a;--bad:#f2766f}}\n"
    "body{font:14px/1.45 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
    "max-width:1400px;margin:0 auto;padding:16px min(24px,3vw) 48px}\n"
    "h1{font-size:22px}h2{font-size:17px;margin:32px 0 8px}\n"
    "h1,h2,p,li,figcaption{overflow-wrap:anywhere}\n"
    "h2 small{font-weight:400;color:var(--soft);margin-left:8px}\n"
    ".notice{margin:6px 0;padding:4px 12px;border-left:4px solid var(--tone)}\n"
    ".notice b,td.toned{color:var(--tone)}td.toned{white-space:nowrap}\n"
    ".pass{--tone:var(--good)}.fail,.unavailable,.over{--tone:var(--bad)}.ok{--tone:var(--ok)}\n"
    ".estimated,.suspect,.inconclusive,.warning{--tone:var(--doubt)}\n"
    "rect[class],circle[class]{fill:var(--tone)}\n"
    ".scroll{overflow-x:auto}table{border-collapse:collapse;width:100%}\n"
    "th,td{padding:4px 7px;text-align:left;vertical-align:top}\n"
    "tr{border-bottom:1px solid var(--rule)}\n"
    "td.long{min-width:9em;overflow-wrap:anywhere}td.short{white-space:nowrap}\n"
    ".number{text-align:right;font-variant-numeric:tabular-nums}td.number{white-space:nowrap}\n"
    "th button{font:inherit;color:inherit;background:none;border:0;padding:0;cursor:pointer}\n"
    "th[aria-sort=ascending] button::after{content:' \\2191'}\n"
    "th[aria-sort=descending] button::after{content:' \\2193'}\n"
    ".stacked,.stacked thead,.stacked tbody{display:block}\n"
    ".stacked tr{display:flex;flex-wrap:wrap;gap:0 14px;padding:6px 0}\n"
    ".stacked th,.stacked td{padding:0;min-width:0;text-align:left;white-space:normal}\n"
    ".stacked td:empty{display:none}.stacked td:first-child{font-weight:600}\n"
    ".stacked td+td::before{content:attr(data-title) ' ';color:var(--soft);font-size:12px}\n"
    ".reasons{list-style:none;padding:0 7px;margin:8px 0;color:var(--soft)}\n";

/* Whole numbers compare as BigInt, since a count can have more digits than a double. */
static const char shared_script[] =
    "function sortKey(cell) {\n"
    "  const text = cell.textContent;\n"
    "  if (!cell.classList.contains('number')) return text;\n"
    "  const [digits, unit] = text.replace(/[,%~?]/g, '').split(' ');\n"
    "  if (!unit && /^\\d+$/.test(digits)) return BigInt(digits);\n"
    "  const value = parseFloat(digits) * ({us: 1e3, ms: 1e6, s: 1e9}[unit] || 1);\n"
    "  return isNaN(value) ? -Infinity : value;\n"
    "}\n"
    "for (const title of document.querySelectorAll('th')) title.onclick = () => {\n"
    "  const body = title.closest('table').tBodies[0];\n"
    "  const was = title.getAttribute('aria-sort');\n"
    "  const down = was ? was == 'ascending' : title.classList.contains('number');\n"
    "  for (const other of title.parentNode.cells) other.removeAttribute('aria-sort');\n"
    "  title.setAttribute('aria-sort', down ? 'descending' : 'ascending');\n"
    "  const rows = [...body.rows].map(row => [sortKey(row.cells[title.cellIndex]), row]);\n"
    "  rows.sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0) * (down ? -1 : 1));\n"
    "  for (const [, row] of rows) body.append(row);\n"
    "};\n"
    "function fitTables() {\n"
    "  const tables = [...document.querySelectorAll('.scroll > table')];\n"
    "  for (const table of tables) table.classList.remove('stacked');\n"
    "  for (const table of tables.filter(each => each.offsetWidth > each.parentNode.clientWidth)) "
    "{\n"
    "    const titles = [...table.tHead.rows[0].cells].map(title => title.textContent);\n"
    "    for (const row of table.tBodies[0].rows)\n"
    "      titles.forEach((title, at) => row.cells[at].dataset.title = title);\n"
    "    table.classList.add('stacked');\n"
    "  }\n"
    "}\n"
    "fitTables();\n"
    "addEventListener('resize', fitTables);\n";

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
    buffer_print(to, "</title>\n<style>\n%s%s</style></head><body>\n<h1>", shared_style, style);
    html_text(to, title);
    buffer_put(to, "</h1>\n");
}

void html_end(buffer *to, const char *script)
{
    buffer_print(to, "<script>\n%s%s</script></body></html>\n", shared_script, script);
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
