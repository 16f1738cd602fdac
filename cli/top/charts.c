/* Graphs of recent rates: one line high in the table, and larger where there is room. */
#include <stdlib.h>

#include "cli/top/screen.h"
#include "cli/top/words.h"

enum {
    AXIS_WIDTH = 12,
    NARROWEST_CHART = 60,
    LOWEST_CHART = 4,
    GOOD_HEIGHT = 9
};

void draw_history(const model *seen, size_t row, area within)
{
    double highest = model_highest(seen, row, (size_t)within.width);
    int bottom = within.top + within.height - 1;
    /* One step short, so that the graphs of neighbouring rows stay apart. */
    int steps = 8 * within.height - 1;
    for (int age = 0; age < within.width; age++) {
        point shown = model_point(seen, row, (size_t)age);
        int column = within.left + within.width - 1 - age;
        if (shown.kind == POINT_MISSED)
            terminal_fill(bottom, column, 1, STYLE_BAD, terminal_symbol("×", "x"));
        if (shown.kind != POINT_RATE)
            continue;
        enum style look =
            shown.status == PMK_SUSPECT ? STYLE_DOUBT : STYLE_GRAPH + row % GRAPH_STYLES;
        int eighths = shown.rate > 0 ? (int)(shown.rate / highest * steps + 0.5) : 0;
        if (eighths == 0)
            terminal_bar(bottom, column, shown.rate > 0 ? look : STYLE_FAINT, 1);
        for (int line = bottom; eighths > 0; line--, eighths -= 8)
            terminal_bar(line, column, look, eighths < 8 ? eighths : 8);
    }
}

static void draw_axis_label(int line, int left, const char *text)
{
    int width = terminal_text_width(text);
    width = width < AXIS_WIDTH - 1 ? width : AXIS_WIDTH - 1;
    terminal_text(line, left + AXIS_WIDTH - 1 - width, width, STYLE_FAINT, text);
}

static void draw_chart(const monitor *of, size_t row, bool selected, area within)
{
    const counter_row *seen = &of->seen.rows[row];
    area plot = {within.top + 1, within.left + AXIS_WIDTH + 1, within.height - 1,
                 within.width - AXIS_WIDTH - 2};
    double highest = model_highest(&of->seen, row, (size_t)plot.width);
    char *title = format_string(" %s ", words_event(of, row));
    terminal_fill(within.top, plot.left, plot.width, STYLE_FAINT, terminal_symbol("─", "-"));
    terminal_text(within.top, plot.left + 1, plot.width - 2, selected ? STYLE_ACCENT : STYLE_PLAIN,
                  title);
    terminal_fill(within.top, plot.left - 1, 1, STYLE_FAINT, terminal_symbol("┌", "+"));
    for (int line = plot.top; line < PMK_END(plot.top, plot.height); line++)
        terminal_fill(line, plot.left - 1, 1, STYLE_FAINT, terminal_symbol("│", "|"));
    if (highest > 0)
        draw_axis_label(plot.top, within.left,
                        words_amount(highest, seen->sum.unit, "/s", PMK_OK).text);
    draw_axis_label(plot.top + plot.height - 1, within.left, "0");
    draw_history(&of->seen, row, plot);
    free(title);
}

static int clamp(int value, int most)
{
    return value < 1 ? 1 : value < most ? value : most;
}

void draw_charts(const monitor *of, size_t selected, area within)
{
    size_t rows[VIEW_MOST_COUNTERS];
    int charted = 0;
    int position = 0;
    for (size_t row = 0; row < of->setup.count; row++) {
        if (of->seen.rows[row].sum.numbers.samples == 0)
            continue;
        position = row <= selected ? charted : position;
        rows[charted++] = row;
    }
    if (charted == 0 || within.height < LOWEST_CHART || within.width < 3 * AXIS_WIDTH)
        return;
    int most_across = clamp(within.width / NARROWEST_CHART, charted);
    int most_down = clamp((within.height + 1) / GOOD_HEIGHT, charted);
    int across = clamp((charted + most_down - 1) / most_down, most_across);
    int down = clamp((charted + across - 1) / across, most_down);
    int first = position - position % (across * down);
    int width = within.width / across;
    int height = (within.height + 1) / down;
    for (int index = 0; index < across * down && first + index < charted; index++) {
        size_t row = rows[first + index];
        draw_chart(of, row, row == selected,
                   (area){within.top + index / across * height,
                          within.left + index % across * width, height - 1, width});
    }
}
