#include "results/comparison_page.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "results/change_rows.h"
#include "results/figures.h"
#include "results/html.h"

extern const char comparison_style[]; /* pages/comparison.css */

typedef struct drawn_change {
    const change *shown;
    double size;  /* for the order */
    double scale; /* the value of a full bar */
} drawn_change;

/* What could not be compared goes first if that fails the gate, and otherwise last. */
static double size_of(const change *of)
{
    if (isnan(of->rise))
        return of->verdict == VERDICT_FAIL ? INFINITY : -1;
    /* One stray sample is an endless rise in percent. It goes just ahead of the other noise. */
    if (of->verdict == VERDICT_INCONCLUSIVE && fabs(of->rise) <= of->margin)
        return DBL_MIN;
    return is_within_noise(of) ? 0 : fabs(change_percent(of->rise, of->older.mean));
}

static int larger_first(const void *one, const void *other)
{
    const drawn_change *first = one;
    const drawn_change *second = other;
    if (first->size != second->size)
        return first->size < second->size ? 1 : -1;
    return first->shown < second->shown ? -1 : first->shown > second->shown;
}

static double length_of(const side *of)
{
    return of->has_value ? fabs(of->mean) : 0;
}

/* An event has one scale in each scope. A whole run would dwarf the regions in it. */
static void find_scales(drawn_change *all, size_t length)
{
    names_index groups = {0};
    size_t *group_of = allocate(length, sizeof *group_of);
    double *longest = allocate(length, sizeof *longest);
    for (size_t index = 0; index < length; index++) {
        const change *each = all[index].shown;
        char *key = format_string("%s\n%s", each->of->scope, each->id);
        size_t group = group_of[index] = names_index_add(&groups, key);
        longest[group] =
            fmax(longest[group], fmax(length_of(&each->older), length_of(&each->newer)));
        free(key);
    }
    for (size_t index = 0; index < length; index++)
        all[index].scale = longest[group_of[index]];
    names_index_free(&groups);
    free(group_of);
    free(longest);
}

static void draw_bar(buffer *to, const char *kind, int top, double length, double scale)
{
    buffer_print(to, "<rect class=\"%s\" y=\"%d\" height=\"9\" width=\"%s%%\"/>", kind, top,
                 figure_fixed(length > 0 ? fmax(100 * (length / scale), 0.5) : 0, 2).text);
}

static bool draw_pair(const void *user, size_t row, size_t column, buffer *to)
{
    const drawn_change *drawn = (const drawn_change *)user + row;
    enum verdict verdict = drawn->shown->verdict;
    if (column != CHANGE_BARS)
        return false;
    buffer_put(to, "<svg class=\"pair\" aria-hidden=\"true\">");
    draw_bar(to, "old", 0, length_of(&drawn->shown->older), drawn->scale);
    draw_bar(to, verdict != VERDICT_NONE ? verdict_name(verdict) : "ok", 11,
             length_of(&drawn->shown->newer), drawn->scale);
    buffer_put(to, "</svg>");
    return true;
}

static void write_finding(buffer *to, enum verdict verdict, const char *lead, const char *text)
{
    html_notice(to, verdict_name(verdict), lead, text);
}

void write_comparison_page(const comparison *shown, const gate *judge, buffer *to)
{
    drawn_change *all = allocate(shown->count, sizeof *all);
    headline said = headline_of(judge);
    footnotes notes = {0};
    table rows;
    for (size_t index = 0; index < shown->count; index++)
        all[index] = (drawn_change){&shown->changes[index], size_of(&shown->changes[index]), 0};
    qsort(all, shown->count, sizeof *all, larger_first);
    find_scales(all, shown->count);
    change_rows_start(&rows);
    for (size_t index = 0; index < shown->count; index++) {
        change_rows_add(&rows, all[index].shown, &notes);
        table_set(&rows, CHANGE_BARS, "bars");
    }

    html_begin(to, "pmukit diff", comparison_style);
    if (judge->count > 0)
        html_notice(to, verdict_name(gate_verdict(judge)), said.lead, said.rest);
    write_html_warnings(&shown->warnings, to);
    buffer_put(to,
               "<p class=\"key\">The upper, grey bar is the old value and the lower one the new. "
               "All rows of one event and scope share a scale. The largest change in percent "
               "comes first, unless it is within noise.</p>\n");
    html_table(to, &rows, draw_pair, all);
    html_footnotes(to, &notes);
    write_findings(shown, judge, write_finding, to);
    html_end(to, "");
    table_free(&rows);
    footnotes_free(&notes);
    free(all);
}
