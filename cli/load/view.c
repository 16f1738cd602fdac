/* The live view of load. It redraws in place, so the last frame stays when the command ends. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/load/load.h"
#include "os/terminal.h"

enum {
    GRAPH_WIDTH = 60,
    GRAPH_HEIGHT = 10,
    AXIS_WIDTH = 6,
    EIGHTHS = 8,
    NO_DATA = -1,
    OTHER_LINES = 6 /* time axis, blank, titles, total, a remark and the cursor's */
};

static bool takes_utf8(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t index = 0; index < PMK_LENGTH(variables); index++) {
        const char *locale = getenv(variables[index]);
        if (locale == NULL || *locale == '\0')
            continue;
        const char *set = strchr(locale, '.');
        return set != NULL && (!strncasecmp(set, ".UTF-8", 6) || !strncasecmp(set, ".UTF8", 5));
    }
    return false;
}

__attribute__((format(printf, 2, 3))) static void end_line(load_view *view, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(view->terminal, format, arguments);
    va_end(arguments);
    fputs("\033[K\n", view->terminal);
    view->lines++;
}

/* The mean of the windows in one of `width` slices of the minute; slice 0 is the latest. */
static int slice_load(const pmk_load *meter, unsigned slice, unsigned width)
{
    uint64_t first = slice * LOAD_MINUTE_NS / width / meter->window;
    uint64_t end = (slice + 1) * LOAD_MINUTE_NS / width / meter->window;
    unsigned sum = 0;
    unsigned count = 0;
    for (uint64_t age = first; age < meter->history.filled && (age < end || age == first); age++) {
        sum += pmk_load_history_at(&meter->history, (unsigned)age);
        count++;
    }
    return count != 0 ? (int)(sum / count) : NO_DATA;
}

static void draw_graph(load_view *view, const pmk_load *meter, unsigned width, unsigned height)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const letters[] = {" ", "_", "_", ".", ".", ":", ":", "#", "#"};
    const char *const *cells = takes_utf8() ? blocks : letters;
    for (unsigned row = height; row > 0; row--) {
        const char *label = row == height ? "100%" : row * 2 == height ? "50%" : "";
        fprintf(view->terminal, "%4s |", label);
        for (unsigned slice = width; slice-- > 0;) {
            int load = slice_load(meter, slice, width);
            int top = (load * (int)height * EIGHTHS + (int)PMK_LOAD_FULL / 2) / (int)PMK_LOAD_FULL;
            /* A measured 0 gets a line, so that it differs from no data. */
            top = load == NO_DATA ? 0 : top > 0 ? top : 1;
            int level = top - (int)(row - 1) * EIGHTHS;
            fputs(cells[level < 0 ? 0 : level > EIGHTHS ? EIGHTHS : level], view->terminal);
        }
        end_line(view, "|");
    }
    end_line(view, "%4s  %-*s%s", "0%", (int)width - 3, "-60 s", "now");
}

/* Returns the reason for a doubt, or 0. */
static int draw_row(load_view *view, const load_row *row)
{
    pmk_load_stats stats;
    pmk_load_sum_up(&row->meter, &stats);
    if (row->cpu < 0)
        fprintf(view->terminal, "%6s", "all");
    else
        fprintf(view->terminal, "%6d", row->cpu);
    if (stats.status == PMK_UNAVAILABLE) {
        end_line(view, "  %s", pmk_strerror(stats.reason));
        return 0;
    }
    end_line(view, "%8.1f%%%8.1f%%%8.1f%%%8.1f%%%s", stats.last / 100.0, stats.mean / 100.0,
             stats.min / 100.0, stats.max / 100.0, stats.reason != 0 ? " ?" : "");
    return stats.reason;
}

static unsigned within(unsigned value, unsigned lowest, unsigned highest)
{
    return value < lowest ? lowest : value > highest ? highest : value;
}

void load_view_draw(load_view *view, const load_row *rows, size_t count)
{
    unsigned columns;
    unsigned lines;
    tty_size(&columns, &lines);
    unsigned spare = lines > OTHER_LINES ? lines - OTHER_LINES : 0;
    unsigned room = columns > AXIS_WIDTH + 2 ? columns - AXIS_WIDTH - 2 : 0;
    unsigned height = within(spare, 1, GRAPH_HEIGHT);
    size_t shown = 1 + (spare > height ? spare - height : 0);
    int doubt = 0;

    /* With wrapping off, each line takes one row, so the way back up is known. */
    fputs("\033[?7l\r", view->terminal);
    if (view->lines != 0)
        fprintf(view->terminal, "\033[%uA", view->lines);
    view->lines = 0;
    draw_graph(view, &rows[0].meter, within(room, 10, GRAPH_WIDTH), height);
    end_line(view, "%s", "");
    end_line(view, "%6s%9s%9s%9s%9s", "cpu", "last", "mean", "lowest", "highest");
    for (size_t index = 0; index < count && index < shown; index++) {
        int reason = draw_row(view, &rows[index]);
        doubt = doubt != 0 ? doubt : reason;
    }
    if (doubt != 0)
        end_line(view, "? %s", pmk_strerror(doubt));
    else if (count > shown)
        end_line(view, "%zu more CPUs do not fit: --format text -A lists all", count - shown);
    fputs("\033[J\033[?7h", view->terminal);
    fflush(view->terminal);
}
