/* What all plots share, and the bars and histograms. */
#include "results/plots.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/record.h"
#include "results/figures.h"
#include "results/rows.h"
#include "util/names_index.h"

enum {
    MOST_BAR_PLOTS = 24,
    MOST_BARS = 30,
    BAR_PITCH = 22,
    BAR_LEFT = 140,
    BAR_SPAN = 200,
    LONGEST_BAR_LABEL = 20,
    GRID_STEPS = 4
};

void plot_begin(buffer *to, const char *kind, const char *caption, int height)
{
    buffer_print(to, "<figure class=\"%s\"><figcaption>", kind);
    html_text(to, caption);
    buffer_print(to, "</figcaption><svg role=\"img\" viewBox=\"0 0 %d %d\" aria-label=\"",
                 PLOT_WIDTH, height);
    html_text(to, caption);
    buffer_put(to, "\">\n");
}

void plot_label(buffer *to, int x, int y, const char *anchor, const char *text)
{
    buffer_print(to, "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">", x, y, anchor);
    html_text(to, text);
    buffer_put(to, "</text>");
}

void plot_end(buffer *to)
{
    buffer_put(to, "</svg></figure>\n");
}

static figure abbreviated(double value)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t prefix = 0;
    figure result;
    for (; prefix < 6 && fabs(value) >= 1000; prefix++)
        value /= 1000;
    snprintf(result.text, sizeof result.text, "%.4g%s", value, prefixes[prefix]);
    return result;
}

double plot_grid(buffer *to, double lowest, double highest)
{
    static const double round_steps[] = {1, 2, 2.5, 5, 10};
    double least_step = highest > lowest ? (highest - lowest) / GRID_STEPS : 1;
    double decade = pow(10, floor(log10(least_step)));
    size_t choice = 0;
    while (choice < 4 && round_steps[choice] * decade < least_step)
        choice++;
    double step = round_steps[choice] * decade;
    for (int line = 0; line <= GRID_STEPS; line++) {
        int y = PLOT_BOTTOM - line * (PLOT_BOTTOM - PLOT_TOP) / GRID_STEPS;
        buffer_print(to, "<path class=\"grid\" d=\"M%d %dH%d\"/>", PLOT_LEFT, y, PLOT_RIGHT);
        plot_label(to, PLOT_LEFT - 6, y + 4, "end", abbreviated(lowest + line * step).text);
    }
    return lowest + GRID_STEPS * step;
}

typedef struct bar {
    const record *of;
    const count *counted;
    double length, whisker;
} bar;

static int longer_first(const void *one, const void *other)
{
    const bar *first = one;
    const bar *second = other;
    if (first->length != second->length)
        return first->length < second->length ? 1 : -1;
    return first->of < second->of ? -1 : first->of > second->of;
}

static void label_bar(buffer *to, int y, const char *name)
{
    size_t length = 0;
    for (size_t letters = 0; name[length] != '\0'; length++) {
        if (((unsigned char)name[length] & 0xC0) != 0x80 && ++letters > LONGEST_BAR_LABEL)
            break;
    }
    char *label = format_string("%.*s%s", (int)length, name, name[length] != '\0' ? "..." : "");
    plot_label(to, BAR_LEFT - 8, y, "end", label);
    free(label);
}

/* `total` is 0 where the bars are means. */
static void draw_bar(buffer *to, const bar *drawn, int top, double longest, double total)
{
    const count *counted = drawn->counted;
    int status = counted->numbers.status;
    int width = (int)lround(BAR_SPAN * drawn->length / longest);
    int end = (int)lround(BAR_SPAN * fmax(drawn->whisker, drawn->length) / longest);
    char *name = record_label(drawn->of);
    buffer value = {0};
    if (count_has_value(counted) && total > 0)
        buffer_print(&value, "%s (%s%%) ", figure_scaled(counted, counted->numbers.value).text,
                     figure_fixed(100 * drawn->length / total, 1).text);
    else if (count_has_value(counted))
        buffer_print(&value, "%s ", figure_mean(counted).text);
    if (drawn->whisker > drawn->length)
        buffer_print(&value, "to %s ", figure_scaled(counted, counted->numbers.max).text);
    buffer_put(&value, status != PMK_OK           ? pmk_status_name(status)
                       : count_has_value(counted) ? ""
                                                  : "no samples");
    buffer_put(to, "<g><title>");
    html_text(to, name);
    buffer_put(to, "</title>");
    label_bar(to, top + 13, name);
    buffer_print(to, "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"16\"/>",
                 pmk_status_name(status), BAR_LEFT, top, width);
    if (end > width)
        buffer_print(to, "<path class=\"whisker\" d=\"M%d %dH%dm0 -4v8\"/>", BAR_LEFT + width,
                     top + 8, BAR_LEFT + end);
    plot_label(to, BAR_LEFT + end + 6, top + 13, "start", value.text != NULL ? value.text : "");
    buffer_put(to, "</g>\n");
    buffer_free(&value);
    free(name);
}

/* Tasks and interrupts share one core's time, so their totals say more than their means. */
static void plot_event(const record *const *records, size_t length, const char *id, buffer *to)
{
    bool totals = !strcmp(records[0]->scope, "task") || !strcmp(records[0]->scope, "interrupt");
    bar *bars = allocate(length, sizeof *bars);
    size_t found = 0;
    double longest = 0;
    double total = 0;
    for (size_t index = 0; index < length; index++) {
        const count *each = records[index]->counts;
        size_t left = records[index]->count_count;
        for (; left > 0 && strcmp(count_id(each), id) != 0; left--)
            each++;
        if (left == 0)
            continue;
        bar *made = &bars[found++];
        *made = (bar){records[index], each, 0, 0};
        if (!count_has_value(each))
            continue;
        made->length = totals ? (double)each->numbers.value * each->scale : count_mean(each);
        made->whisker = !totals && each->has_extremes ? (double)each->numbers.max * each->scale : 0;
        longest = fmax(longest, fmax(made->length, made->whisker));
        total += totals ? made->length : 0;
    }
    if (longest > 0) {
        int shown = found < MOST_BARS ? (int)found : MOST_BARS;
        char *caption =
            format_string("%s: %s%s", id, totals ? "total and share" : "mean and highest per pass",
                          found > MOST_BARS ? " (the 30 largest)" : "");
        qsort(bars, found, sizeof *bars, longer_first);
        plot_begin(to, "bars", caption, shown * BAR_PITCH + 4);
        for (int index = 0; index < shown; index++)
            draw_bar(to, &bars[index], 4 + index * BAR_PITCH, longest, total);
        plot_end(to);
        free(caption);
    }
    free(bars);
}

void plot_bars(const record *const *records, size_t length, buffer *to)
{
    names_index events = {0};
    for (size_t index = 0; index < length; index++) {
        for (size_t each = 0; each < records[index]->count_count; each++) {
            if (events.count < MOST_BAR_PLOTS)
                names_index_add(&events, count_id(&records[index]->counts[each]));
        }
    }
    for (size_t index = 0; index < events.count; index++)
        plot_event(records, length, events.keys[index], to);
    names_index_free(&events);
}

/* Only a bucket's highest value is recorded. It starts at most a fifth below that. */
static double bucket_start(const count *of, size_t index)
{
    const histogram_bucket *buckets = of->watch.buckets;
    double start = 0.8 * (double)buckets[index].highest;
    return index > 0 ? fmax(start, (double)buckets[index - 1].highest) : start;
}

/* Buckets widen with their values, so the scale is logarithmic. */
static int x_of(double value, double first, double last)
{
    double share = (log1p(value) - log1p(first)) / fmax(log1p(last) - log1p(first), 1e-9);
    return PLOT_LEFT + 8 + (int)lround(share * (PLOT_RIGHT - PLOT_LEFT - 16));
}

static void plot_histogram(const char *name, const count *of, buffer *to)
{
    const count_watch *watch = &of->watch;
    double budget = (double)watch->budget;
    double first = fmin(bucket_start(of, 0), budget > 0 ? budget : INFINITY);
    double last = fmax((double)watch->buckets[watch->bucket_count - 1].highest, budget);
    double most = GRID_STEPS;
    buffer caption = {0};
    buffer_print(&caption, "%s: passes by %s", name, of->event);
    if (budget > 0)
        buffer_print(&caption, ", %s over budget", figure_whole(watch->overruns).text);
    if (of->numbers.status != PMK_OK)
        buffer_print(&caption, " (%s)", pmk_status_name(of->numbers.status));
    for (size_t index = 0; index < watch->bucket_count; index++)
        most = fmax(most, (double)watch->buckets[index].passes);
    plot_begin(to, "histogram", caption.text, PLOT_HEIGHT);
    double top = plot_grid(to, 0, most);
    for (size_t index = 0; index < watch->bucket_count; index++) {
        const histogram_bucket *bucket = &watch->buckets[index];
        int left = x_of(bucket_start(of, index), first, last);
        int width = x_of((double)bucket->highest, first, last) - left - 1;
        /* The rare slow pass is the point of the plot, so it must not vanish. */
        int height = (int)fmax(3, (double)bucket->passes / top * (PLOT_BOTTOM - PLOT_TOP));
        bool over = budget > 0 && watch->overruns > 0 && bucket->highest > watch->budget;
        buffer_print(to,
                     "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"><title>%s up "
                     "to %s</title></rect>\n",
                     over ? "over" : "ok", left, PLOT_BOTTOM - height, width > 2 ? width : 2,
                     height, figure_whole(bucket->passes).text,
                     figure_scaled(of, bucket->highest).text);
    }
    for (int tick = 0; tick <= GRID_STEPS; tick++) {
        double value =
            round(expm1(log1p(first) + (log1p(last) - log1p(first)) * tick / GRID_STEPS));
        value = fmin(fmax(value, first), last);
        plot_label(to, x_of(value, first, last), PLOT_BOTTOM + 16,
                   tick == GRID_STEPS ? "end" : "middle", abbreviated(value * of->scale).text);
    }
    if (budget > 0) {
        int x = x_of(budget, first, last);
        buffer_cut(&caption, 0);
        buffer_print(&caption, "budget %s", figure_scaled(of, watch->budget).text);
        buffer_print(to, "<path class=\"budget\" d=\"M%d %dV%d\"/>", x, PLOT_TOP - 4, PLOT_BOTTOM);
        plot_label(to, x, PLOT_TOP - 8, x > PLOT_WIDTH / 2 ? "end" : "start", caption.text);
    }
    plot_end(to);
    buffer_free(&caption);
}

void plot_histograms(const record *of, buffer *to)
{
    char *name = record_label(of);
    for (size_t index = 0; index < of->count_count; index++) {
        if (count_has_value(&of->counts[index]) && of->counts[index].watch.bucket_count > 0)
            plot_histogram(name, &of->counts[index], to);
    }
    free(name);
}
