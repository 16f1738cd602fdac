#include "results/write_html.h"

#include "results/bars.h"
#include "results/plots.h"
#include "results/sections.h"

static void write_section(const section *shown, const timelines *series, size_t *histograms,
                          buffer *to)
{
    bool is_series = record_is_series(shown->records[0]);
    footnotes notes = {0};
    table rows;
    html_section(to, shown->title, shown->origin);
    section_table(shown, &rows, &notes);
    html_table(to, &rows, NULL, NULL);
    html_footnotes(to, &notes);
    buffer_put(to, "<div class=\"plots\">\n");
    if (record_is_code(shown->records[0]) || (shown->has_several_builds && !is_series))
        plot_bars(shown, to);
    for (size_t first = 0; first < shown->count; first += section_builds(shown, first))
        plot_histograms(shown->records + first, section_builds(shown, first), histograms, to);
    for (size_t index = 0; is_series && index < shown->count; index++)
        plot_timelines(series, shown->records[index], shown->has_several_builds, to);
    buffer_put(to, "</div></section>\n");
    table_free(&rows);
    footnotes_free(&notes);
}

void write_html_sections(const pool *all, const timelines *series, buffer *to)
{
    section *sections;
    size_t length = sections_of(all, &sections);
    size_t histograms = 0;
    write_html_warnings(&all->warnings, to);
    for (size_t index = 0; index < length; index++)
        write_section(&sections[index], series, &histograms, to);
    if (histograms > MOST_HISTOGRAMS)
        buffer_put(to, "<p>Only the first 256 histograms are drawn.</p>\n");
    if (series->left_some_out)
        buffer_put(to, "<p>Only the first 256 time plots are drawn.</p>\n");
    sections_free(sections, length);
}

void write_html_report(const pool *all, const timelines *series, buffer *to)
{
    html_begin(to, "pmukit report", report_style);
    write_html_sections(all, series, to);
    html_end(to, "");
}
