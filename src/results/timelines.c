#include "results/timelines.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/record.h"
#include "results/figures.h"
#include "results/plots.h"

enum {
    MOST_TIMELINES = 256,
    MOST_POINTS = 256
};

/* Several records' values. Their extremes are kept, so that thinning hides no spike. */
typedef struct point {
    double seconds; /* of the last */
    double sum, lowest, highest;
    uint64_t values;
    int status; /* the worst */
} point;

typedef struct timeline {
    char *title;
    char *family; /* the same for each build of a series */
    point *points;
    size_t count;
    uint64_t stride, filled; /* records per point, and in the last point */
    double last_ns, offset_ns;
    bool has_times, is_percent;
} timeline;

static void absorb(point *into, const point *from)
{
    into->seconds = from->seconds;
    into->sum += from->sum;
    into->lowest = fmin(into->lowest, from->lowest);
    into->highest = fmax(into->highest, from->highest);
    into->values += from->values;
    if (from->status > into->status)
        into->status = from->status;
}

static void add_point(timeline *to, const record *of, double value, int status)
{
    /* Time starts again with each run, and runs are drawn one after the other. */
    double now = (double)of->time_ns;
    if (now <= to->last_ns && to->count > 0)
        to->offset_ns += now > 0 ? to->last_ns : to->last_ns + 1e9;
    to->last_ns = now;
    to->has_times |= now > 0;
    point added = {(to->offset_ns + now) / 1e9, 0, INFINITY, -INFINITY, 0, status};
    if (status != PMK_UNAVAILABLE && fabs(value) < 1e200)
        added = (point){added.seconds, value, value, value, 1, status};
    if (to->count > 0 && to->filled < to->stride) {
        absorb(&to->points[to->count - 1], &added);
        to->filled++;
        return;
    }
    if (to->count == MOST_POINTS) {
        to->count /= 2;
        to->stride *= 2;
        for (size_t index = 0; index < to->count; index++) {
            to->points[index] = to->points[2 * index];
            absorb(&to->points[index], &to->points[2 * index + 1]);
        }
    }
    to->points[to->count++] = added;
    to->filled = 1;
}

static char *family_of(const record *of, const char *title)
{
    record bare = *of;
    buffer key = {0};
    bare.build = NULL;
    record_key(&bare, true, &key);
    buffer_put(&key, title);
    return buffer_take(&key);
}

/* `key` holds the record's key up to `stem`, and is followed by the value's title. */
static void add_value(timelines *to, const record *of, size_t stem, double value, int status)
{
    size_t known = to->index.count;
    size_t index = names_index_find(&to->index, to->key.text);
    if (index == MOST_TIMELINES) {
        to->left_some_out = true;
    } else {
        if (index == known) {
            names_index_add(&to->index, to->key.text);
            to->lines = reallocate(to->lines, known + 1, sizeof *to->lines);
            to->lines[index] = (timeline){.title = copy_string(to->key.text + stem), .stride = 1};
            to->lines[index].family = family_of(of, to->key.text + stem);
            to->lines[index].points = allocate(MOST_POINTS, sizeof(point));
            to->lines[index].is_percent = strcmp(to->key.text + stem, "load (%)") == 0;
        }
        add_point(&to->lines[index], of, value, status);
    }
    buffer_cut(&to->key, stem);
}

void timelines_add(timelines *to, const record *of)
{
    record_key(of, true, &to->key);
    size_t stem = to->key.length;
    /* Intervals differ in length, the last above all, so rates are what compare. */
    double seconds = (double)of->elapsed_ns / 1e9;
    for (size_t index = 0; index < of->count_count; index++) {
        const count *each = &of->counts[index];
        double value = (double)each->numbers.value * each->scale;
        buffer_put(&to->key, each->event);
        if (each->unit != NULL)
            buffer_print(&to->key, " (%s)", each->unit);
        buffer_put(&to->key, seconds > 0 ? " per second" : "");
        add_value(to, of, stem, seconds > 0 ? value / seconds : value,
                  count_has_value(each) ? each->numbers.status : PMK_UNAVAILABLE);
    }
    for (size_t index = 0; index < of->metric_count; index++) {
        buffer_put(&to->key, of->metrics[index].name);
        add_value(to, of, stem, of->metrics[index].value, of->metrics[index].status);
    }
    if (of->has_load) {
        buffer_put(&to->key, "load (%)");
        add_value(to, of, stem, of->load.last, PMK_OK);
    }
}

void timelines_free(timelines *gone)
{
    for (size_t index = 0; index < gone->index.count; index++) {
        free(gone->lines[index].title);
        free(gone->lines[index].family);
        free(gone->lines[index].points);
    }
    free(gone->lines);
    names_index_free(&gone->index);
    buffer_free(&gone->key);
}

typedef struct axes {
    double start, end, bottom, top;
} axes;

static int x_of(const axes *scale, double seconds)
{
    double share =
        scale->end > scale->start ? (seconds - scale->start) / (scale->end - scale->start) : 0.5;
    return PLOT_LEFT + (int)lround(share * (PLOT_RIGHT - PLOT_LEFT));
}

static int y_of(const axes *scale, double value)
{
    double share = (value - scale->bottom) / (scale->top - scale->bottom);
    return PLOT_BOTTOM - (int)lround(fmax(0, fmin(share, 1)) * (PLOT_BOTTOM - PLOT_TOP));
}

static void draw_points(const timeline *line, const axes *scale, buffer *to)
{
    const point *end = PMK_END(line->points, line->count);
    buffer_put(to, "<path class=\"range\" d=\"");
    for (const point *each = line->points; each != end; each++) {
        if (each->values > 1)
            buffer_print(to, "M%d %dV%d", x_of(scale, each->seconds), y_of(scale, each->lowest),
                         y_of(scale, each->highest));
    }
    buffer_put(to, "\"/>\n<path class=\"line\" d=\"");
    for (const point *each = line->points; each != end; each++) {
        bool joined = each != line->points && each[-1].values > 0;
        if (each->values > 0)
            buffer_print(to, joined ? "L%d %d" : "M%d %dh0", x_of(scale, each->seconds),
                         y_of(scale, each->sum / (double)each->values));
    }
    buffer_put(to, "\"/>\n");
    for (const point *each = line->points; each != end; each++) {
        const char *status = pmk_status_name(each->status);
        if (each->status != PMK_OK)
            buffer_print(
                to, "<circle class=\"%s\" cx=\"%d\" cy=\"%d\" r=\"3\"><title>%s</title></circle>",
                status, x_of(scale, each->seconds),
                each->values > 0 ? y_of(scale, each->sum / (double)each->values) : PLOT_BOTTOM,
                status);
    }
}

static axes axes_of_family(const timelines *all, const char *family)
{
    axes scale = {INFINITY, -INFINITY, 0, -INFINITY};
    for (const timeline *line = all->lines; line != all->lines + all->index.count; line++) {
        for (size_t index = 0; strcmp(line->family, family) == 0 && index < line->count; index++) {
            scale.start = fmin(scale.start, line->points[index].seconds);
            scale.end = fmax(scale.end, line->points[index].seconds);
            scale.bottom = fmin(scale.bottom, line->points[index].lowest);
            scale.top = fmax(scale.top, line->points[index].highest);
        }
    }
    return scale;
}

static void plot_timeline(const timeline *line, axes scale, const char *name, buffer *to)
{
    int worst = PMK_OK;
    for (size_t index = 0; index < line->count; index++) {
        if (line->points[index].status > worst)
            worst = line->points[index].status;
    }
    if (isinf(scale.top))
        return;
    buffer caption = {0};
    buffer_print(&caption, "%s: %s", name, line->title);
    if (line->stride > 1)
        buffer_print(&caption, ", mean and range of every %s", figure_whole(line->stride).text);
    if (worst != PMK_OK)
        buffer_put(&caption, "; dots mark values that are not ok");
    plot_begin(to, "timeline", caption.text, PLOT_HEIGHT);
    scale.top = plot_grid(to, scale.bottom, line->is_percent ? fmax(scale.top, 100) : scale.top);
    for (int tick = 0; line->has_times && tick <= 4; tick++) {
        double seconds = scale.start + (scale.end - scale.start) * tick / 4;
        plot_label(to, x_of(&scale, seconds), PLOT_BOTTOM + 16,
                   tick == 4 && line->count > 1 ? "end" : "middle",
                   figure_time(seconds * 1e9).text);
    }
    draw_points(line, &scale, to);
    plot_end(to);
    buffer_free(&caption);
}

void plot_timelines(const timelines *all, const record *of, bool with_build, buffer *to)
{
    buffer key = {0};
    char *name = plot_name(of, with_build);
    record_key(of, true, &key);
    for (size_t index = 0; index < all->index.count; index++) {
        if (strncmp(all->index.keys[index], key.text, key.length) == 0)
            plot_timeline(&all->lines[index], axes_of_family(all, all->lines[index].family), name,
                          to);
    }
    free(name);
    buffer_free(&key);
}
