/* The labels are HTML and not part of the drawing, so that they wrap in a narrow window. */
#include "results/bars.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/record.h"
#include "results/html.h"
#include "results/shares.h"

enum {
    MOST_BAR_PLOTS = 24,
    MOST_NAMES = 30,
    MOST_BUILDS = 30
};

/* One name's records, of which there is one for each build. */
typedef struct bar_group {
    const record *const *builds;
    size_t count;
    double longest;
} bar_group;

typedef struct bar_plot {
    const char *id;
    bool totals; /* rather than means */
    double scale;
} bar_plot;

static const count *count_with_id(const record *in, const char *id)
{
    for (size_t index = 0; index < in->count_count; index++) {
        if (strcmp(count_id(&in->counts[index]), id) == 0)
            return &in->counts[index];
    }
    return NULL;
}

static double bar_length(const bar_plot *plot, const count *of)
{
    if (!count_has_value(of))
        return 0;
    return plot->totals ? (double)of->numbers.value * of->scale : count_mean(of);
}

static double whisker_end(const bar_plot *plot, const count *of)
{
    bool shown = !plot->totals && count_has_value(of) && of->has_extremes;
    return shown ? (double)of->numbers.max * of->scale : bar_length(plot, of);
}

static int longer_first(const void *one, const void *other)
{
    const bar_group *first = one;
    const bar_group *second = other;
    if (first->longest != second->longest)
        return first->longest < second->longest ? 1 : -1;
    return first->builds < second->builds ? -1 : first->builds > second->builds;
}

static void write_figures(const bar_plot *plot, const count *of, buffer *to)
{
    if (count_has_value(of))
        buffer_put(to,
                   (plot->totals ? figure_scaled(of, of->numbers.value) : figure_mean(of)).text);
    if (count_has_value(of) && plot->totals && !isnan(count_share(of)))
        buffer_print(to, " (%s)", figure_share(of).text);
    if (whisker_end(plot, of) > bar_length(plot, of))
        buffer_print(to, " to %s", figure_scaled(of, of->numbers.max).text);
    if (of->numbers.status != PMK_OK)
        buffer_print(to, " %s", pmk_status_name(of->numbers.status));
    else if (!count_has_value(of))
        buffer_put(to, "no samples");
}

static void draw_bar(const bar_plot *plot, const char *label, const count *of, buffer *to)
{
    figure width = figure_fixed(100 * bar_length(plot, of) / plot->scale, 2);
    figure end = figure_fixed(100 * whisker_end(plot, of) / plot->scale, 2);
    buffer_put(to, "<span>");
    html_text(to, label);
    buffer_print(
        to, "</span><svg aria-hidden=\"true\"><rect class=\"%s\" width=\"%s%%\" height=\"16\"/>",
        pmk_status_name(of->numbers.status), width.text);
    if (strcmp(width.text, end.text) != 0)
        buffer_print(to,
                     "<line class=\"whisker\" x1=\"%s%%\" x2=\"%s%%\" y1=\"8\" y2=\"8\"/>"
                     "<line class=\"whisker\" x1=\"%s%%\" x2=\"%s%%\" y1=\"4\" y2=\"12\"/>",
                     width.text, end.text, end.text, end.text);
    buffer_put(to, "</svg><span>");
    write_figures(plot, of, to);
    buffer_put(to, "</span>\n");
}

static void draw_group(const bar_plot *plot, const bar_group *group, bool by_build, buffer *to)
{
    char *name = section_label(group->builds[0]);
    if (by_build) {
        buffer_put(to, "<b>");
        html_text(to, name);
        buffer_put(to, group->count > MOST_BUILDS ? " (the last 30 builds)</b>" : "</b>");
    }
    for (size_t index = group->count > MOST_BUILDS ? group->count - MOST_BUILDS : 0;
         index < group->count; index++) {
        const count *each = count_with_id(group->builds[index], plot->id);
        if (each != NULL)
            draw_bar(plot, by_build ? record_build(group->builds[index]) : name, each, to);
    }
    free(name);
}

/* Returns whether any of its builds has the event. */
static bool measure_group(bar_plot *plot, bar_group *group)
{
    bool found = false;
    for (size_t index = 0; index < group->count; index++) {
        const count *each = count_with_id(group->builds[index], plot->id);
        if (each == NULL)
            continue;
        found = true;
        group->longest = fmax(group->longest, bar_length(plot, each));
        plot->scale = fmax(plot->scale, fmax(group->longest, whisker_end(plot, each)));
    }
    return found;
}

static void plot_event(const section *shown, const char *id, buffer *to)
{
    /* Tasks and interrupts share one core's time, so their totals say more than their means. */
    bar_plot plot = {id, record_is_task_or_interrupt(shown->records[0]), 0};
    bar_group *groups = allocate(shown->count, sizeof *groups);
    size_t found = 0;
    for (size_t first = 0; first < shown->count;) {
        groups[found] = (bar_group){shown->records + first, section_builds(shown, first), 0};
        first += groups[found].count;
        found += measure_group(&plot, &groups[found]);
    }
    if (plot.scale > 0) {
        qsort(groups, found, sizeof *groups, longer_first);
        buffer_put(to, "<figure class=\"bars\"><figcaption>");
        html_text(to, id);
        buffer_print(to, ": %s%s</figcaption><div>\n",
                     plot.totals                         ? "total, and share of the whole"
                     : record_is_code(shown->records[0]) ? "mean and highest per pass"
                                                         : "mean and highest per run",
                     found > MOST_NAMES ? " (the 30 largest)" : "");
        for (size_t index = 0; index < found && index < MOST_NAMES; index++)
            draw_group(&plot, &groups[index], shown->has_several_builds, to);
        buffer_put(to, "</div></figure>\n");
    }
    free(groups);
}

void plot_bars(const section *shown, buffer *to)
{
    names_index events = {0};
    for (size_t index = 0; index < shown->count; index++) {
        for (size_t each = 0; each < shown->records[index]->count_count; each++) {
            if (events.count < MOST_BAR_PLOTS)
                names_index_add(&events, count_id(&shown->records[index]->counts[each]));
        }
    }
    for (size_t index = 0; index < events.count; index++)
        plot_event(shown, events.keys[index], to);
    names_index_free(&events);
}
