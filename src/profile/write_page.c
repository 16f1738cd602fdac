/* A profile on a page: a flame graph, the table, and the hottest lines in their text. The graph is
 * drawn by page.js, from the tree that an attribute holds. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "profile/frames.h"
#include "profile/short_name.h"
#include "profile/sources.h"
#include "profile/write.h"
#include "results/figures.h"
#include "results/html.h"
#include "results/write_json.h"

enum {
    SHOWN_LINES = 12,
    SHOWN_WITHOUT_TEXT = 3 /* of those; such as a library's, which would crowd out the user's */
};

/* {"names": [...], "labels": [the same shortened, or "" if they are short, ...],
 *  "frames": [caller's number or -1, name's number, own weight, own samples, ...]} */
static void write_tree(const frame_tree *frames, buffer *to)
{
    buffer text = {0};
    pmk_writer json;
    json_start(&json, &text);
    pmk_json_open(&json, NULL, '{');
    pmk_json_open(&json, "names", '[');
    for (size_t index = 0; index < frames->names.count; index++)
        pmk_json_string(&json, NULL, frames->names.keys[index]);
    pmk_json_close(&json, ']');
    pmk_json_open(&json, "labels", '[');
    for (size_t index = 0; index < frames->names.count; index++) {
        char *label = short_name(frames->names.keys[index]);
        pmk_json_string(&json, NULL, strcmp(label, frames->names.keys[index]) != 0 ? label : "");
        free(label);
    }
    pmk_json_close(&json, ']');
    pmk_json_open(&json, "frames", '[');
    for (uint32_t index = 0; index < frames->tree.count; index++) {
        const tree_node *node = &frames->tree.nodes[index];
        if (node->parent == TREE_TOP)
            pmk_json_literal(&json, NULL, "-1");
        else
            pmk_json_unsigned(&json, NULL, node->parent);
        pmk_json_unsigned(&json, NULL, node->value);
        pmk_json_unsigned(&json, NULL, node->own.weight);
        pmk_json_unsigned(&json, NULL, node->own.samples);
    }
    pmk_json_close(&json, ']');
    pmk_json_close(&json, '}');
    html_text(to, text.text);
    buffer_free(&text);
}

static void write_flame_graph(const profile *shown, enum grouping by, buffer *to)
{
    frame_tree frames;
    frames_of(&frames, shown, by);
    buffer_put(to, "<h3>Flame graph <small>A bar is as wide as its share, with its callees below "
                   "it. Click one to zoom.</small></h3>\n<div class=\"flame\" data-unit=\"");
    html_text(to, shown->facts.exact ? facts_event(&shown->facts) : "samples");
    buffer_put(to, "\" data-tree=\"");
    write_tree(&frames, to);
    buffer_put(to, "\">\n<div class=\"controls\"><input type=\"search\" placeholder=\"Search\" "
                   "aria-label=\"Search the flame graph\"><button class=\"reset\" disabled>Zoom out"
                   "</button><output class=\"found\"></output></div>\n<p class=\"detail\"></p>"
                   "<div class=\"window\"><div class=\"bars\"></div></div>\n"
                   "<noscript>The flame graph needs scripts.</noscript></div>\n");
    frames_free(&frames);
}

static void write_source_line(const profile *shown, const share_table *shares, const share_row *hot,
                              uint32_t line, buffer *to)
{
    const char *text = profile_line(shown, hot->file_text, line);
    portion self = {0};
    if (text == NULL)
        return;
    for (const share_row *row = shares->rows; row != shares->rows + shares->count; row++) {
        if (row->file_text == hot->file_text && row->line == line)
            self.weight += row->self.weight;
    }
    buffer_print(to, "<div%s><span class=\"share\">", line == hot->line ? " class=\"hot\"" : "");
    if (self.weight != 0)
        buffer_print(to, "%s%%", figure_fixed(100 * share_of(shares, &self), 2).text);
    buffer_print(to, "</span><span class=\"line\">%" PRIu32 "</span><code>", line);
    html_text(to, text);
    buffer_put(to, "</code></div>\n");
}

static void write_excerpt(const profile *shown, const share_table *shares, const share_row *hot,
                          buffer *to)
{
    buffer_print(to, "<figure class=\"excerpt\"><figcaption>%s%% in ",
                 figure_fixed(100 * share_of(shares, &hot->self), 2).text);
    char *name = short_name(hot->name);
    html_text(to, name);
    free(name);
    buffer_put(to, " <small>");
    html_text(to, hot->file);
    bool has_text = profile_line(shown, hot->file_text, hot->line) != NULL;
    buffer_print(to, ":%" PRIu32 "%s</small></figcaption>\n", hot->line,
                 has_text ? "" : ", whose text is not in the profile");
    if (!has_text) {
        buffer_put(to, "</figure>\n");
        return;
    }
    buffer_put(to, "<div class=\"code\">\n");
    for (uint32_t step = 0; step <= 2 * LINES_AROUND; step++)
        write_source_line(shown, shares, hot, hot->line + step - LINES_AROUND, to);
    buffer_put(to, "</div></figure>\n");
}

static bool is_in_an_excerpt(const share_row *row, const share_row *const *excerpts, size_t length)
{
    for (size_t index = 0; index < length; index++) {
        if (excerpts[index]->file_text == row->file_text &&
            row->line - excerpts[index]->line + LINES_AROUND <= 2 * LINES_AROUND)
            return true;
    }
    return false;
}

static void write_hottest_lines(const profile *shown, buffer *to)
{
    share_table shares;
    const share_row *excerpts[SHOWN_LINES];
    size_t written = 0;
    size_t without_text = 0;
    shares_of(&shares, shown, BY_LINE);
    buffer_put(to, "<h3>Hottest lines</h3>\n");
    for (size_t index = 0; index < shares.count && written < SHOWN_LINES; index++) {
        const share_row *row = &shares.rows[index];
        if (row->line == 0 || row->file == NULL || row->self.samples == 0)
            continue;
        if (profile_line(shown, row->file_text, row->line) != NULL
                ? is_in_an_excerpt(row, excerpts, written)
                : shown->line_keys.count > 0 && ++without_text > SHOWN_WITHOUT_TEXT)
            continue;
        write_excerpt(shown, &shares, row, to);
        excerpts[written++] = row;
    }
    if (written == 0)
        buffer_put(to, "<p>No sample has a line: build with -g to have them.</p>\n");
    shares_free(&shares);
}

static void tell_on_page(void *user, const char *sentence)
{
    html_notice(user, "warning", "Note:", sentence);
}

void write_profile_section(const profile *shown, const profile_view *view, buffer *to)
{
    char *summary = profile_summary(shown);
    char *origin = profile_origin(shown);
    table rows;
    html_section(to, shown->facts.name != NULL ? shown->facts.name : "profile", origin);
    buffer_put(to, "<p>");
    html_text(to, summary);
    buffer_put(to, "</p>\n");
    profile_remarks(shown, tell_on_page, to);
    write_flame_graph(shown, view->by, to);
    buffer_print(to, "<h3>By %s <small>%s</small></h3>\n", grouping_name(view->by),
                 shown->facts.exact ? "" : "Margins are for 95% confidence.");
    profile_table(&rows, shown, view);
    buffer_put(to, "<div class=\"shares\">");
    html_table(to, &rows, NULL, NULL);
    buffer_put(to, "</div>\n");
    write_hottest_lines(shown, to);
    buffer_put(to, "</section>\n");
    table_free(&rows);
    free(summary);
    free(origin);
}
