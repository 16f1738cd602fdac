#include "results/write_html.h"

#include <stdlib.h>
#include <string.h>

#include "core/record.h"
#include "results/plots.h"
#include "results/sections.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
    "<title>pmukit report</title>\n<style>\n"
    ":root{color-scheme:light dark;--ink:#1d2430;--soft:#5b6575;--rule:#dde1e8;--paper:#fff;"
    "--ok:#2f6fc1;--doubt:#a86200;--bad:#c2302b}\n"
    "@media(prefers-color-scheme:dark){:root{--ink:#e4e8ee;--soft:#9aa5b5;--rule:#343b47;"
    "--paper:#161a21;--ok:#6aa5f0;--doubt:#e5a84a;--bad:#f2766f}}\n"
    "body{font:14px/1.45 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
    "max-width:1120px;margin:0 auto;padding:16px 24px 48px}\n"
    "h1{font-size:22px}h2{font-size:17px;margin:32px 0 8px}\n"
    "h2 small{font-weight:400;color:var(--soft);margin-left:8px}\n"
    ".scroll{overflow-x:auto}table{border-collapse:collapse;width:100%}\n"
    "th,td{padding:4px 10px;border-bottom:1px solid var(--rule);text-align:left;"
    "vertical-align:top}\n"
    "td:first-child{min-width:9em;overflow-wrap:anywhere}td:nth-child(2){white-space:nowrap}\n"
    ".number{text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}\n"
    "th button{font:inherit;color:inherit;background:none;border:0;padding:0;cursor:pointer}\n"
    "th[aria-sort=ascending] button::after{content:' \\2191'}\n"
    "th[aria-sort=descending] button::after{content:' \\2193'}\n"
    "td.estimated,td.suspect{color:var(--doubt)}td.unavailable{color:var(--bad)}\n"
    "td.estimated,td.suspect,td.unavailable{white-space:nowrap}\n"
    ".reasons{list-style:none;padding:0 10px;margin:8px 0;color:var(--soft)}\n"
    ".plots{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(440px,100%),1fr));"
    "gap:8px 32px}\n"
    "figure{margin:16px 0 0}figcaption{font-weight:600;overflow-wrap:anywhere}\n"
    "svg{width:100%;overflow:visible}text{font-size:12px;fill:var(--soft)}path{fill:none}\n"
    ".grid{stroke:var(--rule)}.whisker{stroke:var(--soft)}\n"
    ".line{stroke:var(--ok);stroke-width:2;stroke-linecap:round;stroke-linejoin:round}\n"
    ".range{stroke:var(--ok);stroke-width:3;opacity:.3}\n"
    ".budget{stroke:var(--bad);stroke-dasharray:4 3}\n"
    "svg .ok{fill:var(--ok)}svg .estimated,svg .suspect{fill:var(--doubt)}\n"
    "svg .over,svg .unavailable{fill:var(--bad)}\n"
    "</style></head><body>\n<h1>pmukit report</h1>\n";

/* Whole numbers compare as BigInt, since a count can have more digits than a double. */
static const char tail[] =
    "<script>\n"
    "function sortKey(cell) {\n"
    "  const text = cell.textContent;\n"
    "  if (!cell.classList.contains('number')) return text;\n"
    "  const [digits, unit] = text.replace(/[,%]/g, '').split(' ');\n"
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
    "</script></body></html>\n";

static const char *class_of(const table *rows, size_t column, const char *text)
{
    for (int status = PMK_ESTIMATED; column == ROW_STATUS && status <= PMK_UNAVAILABLE; status++) {
        if (strncmp(text, pmk_status_name(status), strlen(pmk_status_name(status))) == 0)
            return pmk_status_name(status);
    }
    return rows->columns[column].is_number ? "number" : "text";
}

static void write_table(const table *rows, buffer *to)
{
    bool used[ROW_COLUMNS];
    buffer_put(to, "<div class=\"scroll\"><table><thead><tr>");
    for (size_t column = 0; column < ROW_COLUMNS; column++) {
        used[column] = table_uses(rows, column);
        if (used[column])
            buffer_print(to, "<th class=\"%s\"><button>%s</button></th>",
                         class_of(rows, column, ""), rows->columns[column].title);
    }
    buffer_put(to, "</tr></thead><tbody>\n");
    for (size_t row = 0; row < rows->row_count; row++) {
        buffer_put(to, "<tr>");
        for (size_t column = 0; column < ROW_COLUMNS; column++) {
            const char *text = table_cell(rows, row, column);
            if (!used[column])
                continue;
            buffer_print(to, "<td class=\"%s\">", class_of(rows, column, text));
            html_text(to, text);
            buffer_put(to, "</td>");
        }
        buffer_put(to, "</tr>\n");
    }
    buffer_put(to, "</tbody></table></div>\n");
}

static void write_section(const section *shown, const timelines *series, buffer *to)
{
    footnotes notes = {0};
    table rows;
    size_t number;
    buffer_put(to, "<section><h2>");
    html_text(to, shown->title);
    buffer_put(to, " <small>");
    html_text(to, shown->origin);
    buffer_put(to, "</small></h2>\n");
    section_table(shown, &rows, &notes);
    write_table(&rows, to);
    buffer_put(to, "<ul class=\"reasons\">");
    for (const char *text; (text = footnotes_next(&notes, &number)) != NULL;) {
        buffer_print(to, "<li>[%zu] ", number);
        html_text(to, text);
        buffer_put(to, "</li>\n");
    }
    buffer_put(to, "</ul><div class=\"plots\">\n");
    if (record_is_code(shown->records[0]))
        plot_bars(shown->records, shown->count, to);
    for (size_t index = 0; index < shown->count; index++) {
        plot_histograms(shown->records[index], to);
        if (record_is_series(shown->records[index]))
            plot_timelines(series, shown->records[index], to);
    }
    buffer_put(to, "</div></section>\n");
    table_free(&rows);
    footnotes_free(&notes);
}

void write_html_report(const pool *all, const timelines *series, buffer *to)
{
    section *sections;
    size_t length = sections_of(all, &sections);
    buffer_put(to, head);
    for (size_t index = 0; index < length; index++)
        write_section(&sections[index], series, to);
    if (series->left_some_out)
        buffer_put(to, "<p>Only the first 256 time plots are drawn.</p>\n");
    buffer_put(to, tail);
    sections_free(sections, length);
}
