/* Laying the screen out and drawing it. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/top/accounts.h"
#include "cli/top/screen.h"
#include "cli/top/words.h"
#include "os/lib/clock.h"

enum {
    GAP = 2,
    EVENT_COLUMN = 4, /* after the number */
    NARROWEST_EVENT = 8,
    USUAL_EVENT = 24,
    NARROWEST_HISTORY = 10,
    MOST_REMARK_LINES = 3,
    CRAMPED_LINES = 5 /* a chart this low may touch the last line */
};

/* A width of 0 leaves a column out. */
typedef struct layout {
    int event, columns[COLUMN_COUNT];
} layout;

static int least(int one, int other)
{
    return one < other ? one : other;
}

static int most(int one, int other)
{
    return one > other ? one : other;
}

static void skip_lines(area *free_space, int lines)
{
    lines = least(lines, free_space->height);
    free_space->top += lines;
    free_space->height -= lines;
}

static enum style style_of(int status)
{
    return status == PMK_OK ? STYLE_PLAIN : status == PMK_UNAVAILABLE ? STYLE_FAINT : STYLE_DOUBT;
}

static int column_width(const monitor *of, enum column which)
{
    /* Room for most figures, so that the columns hold still. */
    static const int usual[COLUMN_COUNT] = {
        [COLUMN_TOTAL] = 13, [COLUMN_RATE] = 10,  [COLUMN_MEAN] = 10, [COLUMN_PEAK] = 10,
        [COLUMN_RATIO] = 12, [COLUMN_STATUS] = 7, [COLUMN_UNIT] = 4};
    int width = 0;
    if (which == COLUMN_HISTORY)
        return NARROWEST_HISTORY;
    for (size_t row = 0; row < of->setup.count; row++)
        width = most(width, terminal_text_width(words_cell(of, row, which).text));
    return width > 0 ? most(width, usual[which]) : 0;
}

/* Takes the columns by their worth for as long as they fit. A figure is never cut. */
static layout fit_columns(const monitor *of, int width)
{
    static const enum column by_worth[] = {COLUMN_TOTAL,  COLUMN_RATE, COLUMN_RATIO, COLUMN_HISTORY,
                                           COLUMN_STATUS, COLUMN_MEAN, COLUMN_PEAK,  COLUMN_UNIT};
    layout fit = {.event = NARROWEST_EVENT};
    int longest = NARROWEST_EVENT;
    for (size_t row = 0; row < of->setup.count; row++)
        longest = most(longest, terminal_text_width(words_event(of, row)));
    fit.event = most(NARROWEST_EVENT, least(least(longest, USUAL_EVENT), width / 4));
    /* A label ends with whose counter it is, which is worth more than a graph. */
    for (size_t row = 0; row < of->setup.count; row++) {
        if (of->seen.rows[row].label != NULL)
            fit.event =
                most(fit.event, least(terminal_text_width(words_event(of, row)), width / 2));
    }
    int spare = width - EVENT_COLUMN - fit.event - 1;
    for (size_t index = 0; index < PMK_LENGTH(by_worth); index++) {
        enum column which = by_worth[index];
        int wanted = of->setup.hidden[which] ? 0 : column_width(of, which);
        /* The extras wait until the graph has a fair share. */
        int reserved = index > 3 && fit.columns[COLUMN_HISTORY] != 0 ? width / 8 : 0;
        if (wanted > 0 && wanted + GAP + reserved <= spare) {
            fit.columns[which] = wanted;
            spare -= wanted + GAP;
        }
        if (which == COLUMN_HISTORY) {
            int more = most(0, least(longest - fit.event, spare));
            fit.event += more;
            spare -= more;
        }
    }
    if (fit.columns[COLUMN_HISTORY] != 0)
        fit.columns[COLUMN_HISTORY] += spare;
    return fit;
}

static void draw_cell(int line, int left, int width, enum column which, enum style look,
                      const char *text)
{
    int indent = words_align_left(which) ? 0 : width - terminal_text_width(text);
    terminal_text(line, left + indent, width - indent, look, text);
}

static void draw_titles(int line, const layout *fit)
{
    int left = EVENT_COLUMN + fit->event;
    terminal_text(line, 2, 1, STYLE_STRONG, "#");
    terminal_text(line, EVENT_COLUMN, fit->event, STYLE_STRONG, "EVENT");
    for (enum column which = 0; which < COLUMN_COUNT; which++) {
        if (fit->columns[which] == 0)
            continue;
        draw_cell(line, left + GAP, fit->columns[which], which, STYLE_STRONG,
                  words_title(which).text);
        left += GAP + fit->columns[which];
    }
}

static void draw_row(const screen *shown, size_t row, int line, const layout *fit)
{
    const monitor *of = shown->running;
    bool counts = view_counts(&of->setup, row) && of->seen.rows[row].status != PMK_UNAVAILABLE;
    enum style look = row == shown->row ? STYLE_SELECTED : counts ? STYLE_PLAIN : STYLE_FAINT;
    int left = EVENT_COLUMN + fit->event;
    char number[24];
    snprintf(number, sizeof number, "%c%2zu", row == shown->row ? '>' : ' ', row + 1);
    terminal_fill(line, 0, left + 1, look, " ");
    terminal_text(line, 0, EVENT_COLUMN, row == shown->row ? look : STYLE_FAINT, number);
    terminal_text(line, EVENT_COLUMN, fit->event, look, words_event(of, row));
    for (enum column which = 0; which < COLUMN_COUNT; which++) {
        int width = fit->columns[which];
        if (width == 0)
            continue;
        if (which == COLUMN_HISTORY) {
            draw_history(&of->seen, row, (area){line, left + GAP, 1, width});
        } else {
            cell figure = words_cell(of, row, which);
            bool faint = !counts || which == COLUMN_UNIT;
            draw_cell(line, left + GAP, width, which, faint ? STYLE_FAINT : style_of(figure.status),
                      figure.text);
        }
        left += GAP + width;
    }
}

static void draw_position(int line, int width, size_t first, size_t shown, size_t all)
{
    char text[80];
    int length = snprintf(text, sizeof text, " %zu-%zu of %zu ", first + 1, first + shown, all);
    if (shown < all)
        terminal_text(line, most(0, width - length), length, STYLE_ACCENT, text);
}

static void draw_counters(screen *shown, area *free_space, int most_lines)
{
    const monitor *of = shown->running;
    layout fit = fit_columns(of, free_space->width);
    size_t room = (size_t)most(1, most_lines - 1);
    size_t lines = of->setup.count <= room ? of->setup.count : room - (room > 1);
    if (lines == 0) {
        terminal_text(free_space->top, 1, free_space->width, STYLE_FAINT,
                      "No counters: press a to add one.");
        skip_lines(free_space, 1);
        return;
    }
    if (shown->first_row > shown->row || shown->first_row + lines > of->setup.count)
        shown->first_row = (size_t)least((int)shown->row, (int)(of->setup.count - lines));
    if (shown->first_row + lines <= shown->row)
        shown->first_row = shown->row + 1 - lines;
    draw_titles(free_space->top, &fit);
    shown->titles = (area){free_space->top, 0, 1, free_space->width};
    skip_lines(free_space, 1);
    shown->counters = (area){free_space->top, 0, (int)lines, free_space->width};
    for (size_t index = 0; index < lines && free_space->height > 0; index++) {
        draw_row(shown, shown->first_row + index, free_space->top, &fit);
        skip_lines(free_space, 1);
    }
    if (lines < of->setup.count && free_space->height > 0) {
        draw_position(free_space->top, free_space->width, shown->first_row, lines, of->setup.count);
        skip_lines(free_space, 1);
    }
}

static void draw_accounts(screen *shown, const account_table *table, area *free_space,
                          int most_lines)
{
    bool stale = monitor_firmware_delay(shown->running) != NULL;
    size_t room = (size_t)most(0, least(most_lines, free_space->height) - 1);
    size_t lines = table->count < room ? table->count : room;
    if (lines == 0)
        return;
    if (shown->first_account + lines > table->count)
        shown->first_account = table->count - lines;
    shown->accounts = (area){free_space->top, 0, (int)lines + 1, free_space->width};
    draw_position(free_space->top, free_space->width, shown->first_account, lines, table->count);
    skip_lines(free_space, 1);
    for (size_t index = 0; index < lines; index++) {
        const account_line *each = &table->lines[shown->first_account + index];
        enum style look = each->is_heading ? STYLE_STRONG : stale ? STYLE_FAINT : STYLE_PLAIN;
        int left = 1 + ACCOUNT_SCOPE_WIDTH;
        terminal_text(free_space->top, 1, ACCOUNT_SCOPE_WIDTH,
                      each->is_heading ? look : STYLE_FAINT, each->scope);
        terminal_text(free_space->top, left, table->name_width, look, each->name);
        terminal_text(free_space->top, left + table->name_width, free_space->width,
                      look == STYLE_PLAIN ? style_of(each->status) : look, each->figures);
        skip_lines(free_space, 1);
    }
}

/* Returns the lines that they take, after a blank one. */
static int draw_remarks(const remarks *causes, area within, bool draw)
{
    int used = 1;
    for (size_t index = 0; index < causes->count && used < within.height; index++) {
        const remark *each = &causes->items[index];
        enum style look = each->status == PMK_UNAVAILABLE ? STYLE_BAD : STYLE_DOUBT;
        char *text = format_string("%s: %s", each->subjects, each->cause);
        area lines = {within.top + used, 3, least(within.height - used, MOST_REMARK_LINES),
                      within.width - 4};
        if (draw)
            terminal_text(lines.top, 1, 1, each->status == PMK_OK ? STYLE_FAINT : look, "!");
        used += terminal_paragraph(lines, each->status ? STYLE_PLAIN : STYLE_FAINT, text, draw);
        free(text);
    }
    return causes->count > 0 ? least(used, within.height) : 0;
}

static void draw_title_bar(const monitor *of, int width)
{
    uint64_t seconds = (pmk_now_ns() - of->reset_ns) / PMK_NS_PER_SECOND;
    char *place = words_place(of);
    char pace[80];
    int length = snprintf(pace, sizeof pace, "%s%s  %" PRIu64 ":%02u:%02u ",
                          of->setup.automatic ? "every " : "paused",
                          of->setup.automatic ? view_interval_text(of->setup.interval_ns).text : "",
                          seconds / 3600, (unsigned)(seconds / 60 % 60), (unsigned)(seconds % 60));
    terminal_fill(0, 0, width, STYLE_BAR, " ");
    int left = terminal_text(0, 0, width, STYLE_BAR, " pmukit top  ");
    terminal_text(0, left, width - left - length - GAP, STYLE_BAR, place);
    if (left + length <= width)
        terminal_text(0, width - length, length, STYLE_BAR, pace);
    free(place);
}

static void draw_status_line(const monitor *of, int width)
{
    const source *link = monitor_link(of);
    bool calm = of->setup.enabled && !of->ended && monitor_trouble(of) == NULL &&
                (link == NULL || link->state != SOURCE_RESTARTED);
    enum style look = monitor_trouble(of) != NULL ? STYLE_BAD : calm ? STYLE_GOOD : STYLE_DOUBT;
    char *reading = words_reading(of);
    terminal_text(1, 1, 1, look, terminal_symbol("●", "*"));
    int left = 3 + terminal_text(1, 3, width, look, words_state(of));
    terminal_text(1, left + GAP, width, STYLE_FAINT, reading);
    free(reading);
}

/* Returns the lines that it takes at the foot of the screen. */
static int draw_foot(const screen *shown, area all)
{
    static const char *const hints[][2] = {
        {"?", "help"},    {"q", "quit"},   {"e", "event"},  {"a", "add"},      {"m", "modes"},
        {"t", "ratio"},   {"p", "pause"},  {"z", "reset"},  {"i", "interval"}, {"space", "on/off"},
        {"u", "unit"},    {"d", "delete"}, {"c", "cycles"}, {"r", "refresh"},  {"f", "columns"},
        {"C", "colours"}, {"s", "save"},   {"l", "load"},   {"y", "Python"}};
    if (shown->message.text[0] != '\0') {
        area lines = {0, 1, MOST_REMARK_LINES, all.width - 2};
        enum style look = shown->message_is_good ? STYLE_GOOD : STYLE_BAD;
        lines.top = all.height - terminal_paragraph(lines, look, shown->message.text, false);
        return terminal_paragraph(lines, look, shown->message.text, true);
    }
    int left = 1;
    for (size_t index = 0; index < PMK_LENGTH(hints); index++) {
        if (left + (int)(strlen(hints[index][0]) + strlen(hints[index][1])) + 1 >= all.width)
            break;
        left += 1 + terminal_text(all.height - 1, left, all.width, STYLE_ACCENT, hints[index][0]);
        left += GAP + terminal_text(all.height - 1, left, all.width, STYLE_FAINT, hints[index][1]);
    }
    return 1;
}

static void draw_body(screen *shown, area free_space)
{
    const monitor *of = shown->running;
    account_table accounts = accounts_of(of, free_space.width - 1);
    remarks causes = words_remarks(of);
    char *metrics = words_metrics(of);
    /* Where all does not fit, the remarks get up to a third and the two tables share the rest. */
    area remark_space = {0, 0, free_space.height / 3, free_space.width};
    int for_remarks = draw_remarks(&causes, remark_space, false);
    int for_tables = free_space.height - for_remarks - (*metrics != '\0');
    int for_accounts = accounts.count > 0 ? least((int)accounts.count + 1, for_tables / 2) : 0;
    draw_counters(shown, &free_space, for_tables - for_accounts);
    area metric_space = {free_space.top, EVENT_COLUMN,
                         free_space.height - for_remarks - for_accounts,
                         free_space.width - EVENT_COLUMN - 1};
    /* The line stays while an update is missed, so that nothing below it jumps. */
    shown->metric_lines = *metrics == '\0' && of->latest.count_count == 0
                              ? shown->metric_lines
                              : terminal_paragraph(metric_space, STYLE_ACCENT, metrics, true);
    skip_lines(&free_space, shown->metric_lines);
    draw_accounts(shown, &accounts, &free_space, free_space.height - for_remarks);
    skip_lines(&free_space, draw_remarks(&causes, free_space, true) + 1);
    free_space.height -= free_space.height > CRAMPED_LINES;
    if (!of->setup.hidden[COLUMN_HISTORY])
        draw_charts(of, shown->row, free_space);
    free(metrics);
    remarks_free(&causes);
    accounts_free(&accounts);
}

void draw_screen(screen *shown)
{
    area all = terminal_begin_frame();
    area body = all;
    shown->titles = shown->counters = shown->accounts = (area){0};
    draw_title_bar(shown->running, all.width);
    draw_status_line(shown->running, all.width);
    skip_lines(&body, all.height > 8 ? 3 : 2);
    if (body.height > 2)
        body.height -= draw_foot(shown, all);
    if (body.height > 0)
        draw_body(shown, body);
    if (shown->asking.kind != NULL)
        dialog_draw(&shown->asking, all);
    terminal_show_frame();
}
