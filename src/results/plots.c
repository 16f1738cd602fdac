/* What all plots share, and the histograms. */
#include "results/plots.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/record.h"
#include "results/figures.h"
#include "results/merge.h"
#include "results/rows.h"

enum {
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

static bool has_histogram(const count *of)
{
    return of != NULL && count_has_value(of) && of->watch.bucket_count > 0;
}

/* From the first bucket to the last of this event in any of the builds, with their budgets. */
static void find_range(const count *like, const record *const *builds, size_t length, double *first,
                       double *last)
{
    *first = INFINITY;
    *last = 0;
    for (size_t index = 0; index <= length; index++) {
        const count *of = index < length ? record_match_count(builds[index], like, 0, NULL) : like;
        if (!has_histogram(of))
            continue;
        double budget = (double)of->watch.budget;
        *first = fmin(*first, fmin(bucket_start(of, 0), budget > 0 ? budget : INFINITY));
        *last = fmax(*last,
                     fmax((double)of->watch.buckets[of->watch.bucket_count - 1].highest, budget));
    }
}

static void plot_histogram(const char *name, const count *of, double first, double last, buffer *to)
{
    const count_watch *watch = &of->watch;
    double budget = (double)watch->budget;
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

char *plot_name(const record *of, bool with_build)
{
    char *name = record_label(of);
    char *full =
        with_build ? format_string("%s, build %s", name, record_build(of)) : copy_string(name);
    free(name);
    return full;
}

void plot_histograms(const record *const *builds, size_t length, size_t *drawn, buffer *to)
{
    for (const record *const *build = builds; build != builds + length; build++) {
        for (size_t index = 0; index < (*build)->count_count; index++) {
            const count *each = &(*build)->counts[index];
            double first;
            double last;
            if (!has_histogram(each) || ++*drawn > MOST_HISTOGRAMS)
                continue;
            char *name = plot_name(*build, length > 1);
            find_range(each, builds, length, &first, &last);
            plot_histogram(name, each, first, last, to);
            free(name);
        }
    }
}
