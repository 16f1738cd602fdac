#include "results/write_html.h"

#include "results/plots.h"
#include "results/sections.h"

static const char style[] =
    ".plots{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(440px,100%),1fr));"
    "gap:8px 32px}\n"
    "figure{margin:16px 0 0}figcaption{font-weight:600}\n"
    "figure>svg{width:100%;overflow:visible}text{font-size:12px;fill:var(--soft)}path{fill:none}\n"
    "@media(max-width:480px){text{font-size:15px}}\n"
    ".grid{stroke:var(--rule)}\n"
    ".line{stroke:var(--ok);stroke-width:2;stroke-linecap:round;stroke-linejoin:round}\n"
    ".range{stroke:var(--ok);stroke-width:3;opacity:.3}\n"
    ".budget{stroke:var(--bad);stroke-dasharray:4 3}.whisker{stroke:var(--soft)}\n";

static void write_section(const section *shown, const timelines *series, buffer *to)
{
    footnotes notes = {0};
    table rows;
    html_section(to, shown->title, shown->origin);
    section_table(shown, &rows, &notes);
    html_table(to, &rows, NULL, NULL);
    html_footnotes(to, &notes);
    buffer_put(to, "<div class=\"plots\">\n");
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
    html_begin(to, "pmukit report", style);
    for (size_t index = 0; index < length; index++)
        write_section(&sections[index], series, to);
    if (series->left_some_out)
        buffer_put(to, "<p>Only the first 256 time plots are drawn.</p>\n");
    html_end(to, "");
    sections_free(sections, length);
}
