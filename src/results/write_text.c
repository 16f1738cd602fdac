#include "results/write_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/record.h"
#include "results/figures.h"
#include "results/rows.h"

enum {
    TIME_WIDTH = 10,
    CPU_WIDTH = 7,
    PLACE_WIDTH = 23, /* a thread's name and id */
    NARROWEST_VALUE = 13,
    MOST_COLUMNS = 256 /* kept from earlier records of a series */
};

static const char *const load_titles[] = {"load %", "mean %", "lowest %", "highest %"};

static char *heading_of(const record *shown)
{
    char *origin = record_origin(shown);
    buffer heading = {0};
    buffer_sanitized(&heading, shown->scope);
    if (shown->name != NULL && strcmp(shown->name, shown->scope) != 0) {
        buffer_put(&heading, " ");
        buffer_sanitized(&heading, shown->name);
    }
    if (shown->cpu >= 0 && !record_is_series(shown))
        buffer_print(&heading, " on cpu %lld", (long long)shown->cpu);
    if (*origin != '\0') {
        buffer_put(&heading, " (");
        buffer_sanitized(&heading, origin);
        buffer_put(&heading, ")");
    }
    free(origin);
    return buffer_take(&heading);
}

static void end_series(text_state *state)
{
    for (size_t index = 0; index < state->column_count; index++)
        free(state->columns[index]);
    free(state->columns);
    free(state->series);
    state->columns = NULL;
    state->column_count = 0;
    state->series = NULL;
}

/* `whole` gives the heading and the times. */
static void write_table(text_state *state, const record *whole, const record *parts,
                        size_t part_count, buffer *to)
{
    char *heading = heading_of(whole);
    char *times = record_times(whole);
    bool repeats = false;
    table rows;
    end_series(state);
    buffer_print(to, "%s%s\n\n", state->started ? "\n" : "", heading);
    for (size_t index = 0; index < part_count; index++)
        repeats |= record_has_repeats(&parts[index]);
    rows_start(&rows, repeats);
    for (size_t index = 0; index < part_count; index++)
        rows_add_record(&rows, &parts[index], part_count > 1 ? parts[index].name : NULL,
                        &state->notes);
    table_write_text(&rows, 2, to);
    if (rows.row_count == 0)
        buffer_put(to, "  no counts\n");
    if (*times != '\0')
        buffer_print(to, "\n  %s\n", times);
    write_text_footnotes(&state->notes, "\n", to);
    table_free(&rows);
    free(times);
    free(heading);
}

/* One value of a line in a series. */
typedef struct cell {
    char *title, *text;
} cell;

typedef struct line {
    cell *cells;
    size_t count;
} line;

static void add_cell(line *to, const char *name, const char *remark, char *text)
{
    buffer title = {0};
    buffer_sanitized(&title, name);
    if (remark != NULL && *remark != '\0') {
        buffer_put(&title, " (");
        buffer_sanitized(&title, remark);
        buffer_put(&title, ")");
    }
    to->cells[to->count].title = buffer_take(&title);
    to->cells[to->count++].text = text;
}

static char *with_status(const char *value, int status, status_reason why, footnotes *notes)
{
    static const char *const marks[] = {"", "~", "?", ""};
    const char *reason = reason_sentence(why);
    if (status == PMK_OK && reason == NULL)
        return copy_string(value);
    if (reason == NULL)
        reason = status == PMK_ESTIMATED ? "scaled up from part of the time" : "no reason given";
    char *said = format_string("%s: %s", pmk_status_name(status), reason);
    char *text = format_string("%s%s [%zu]", marks[status], value, footnote_number(notes, said));
    free(said);
    return text;
}

static line line_of(const record *shown, footnotes *notes)
{
    const double loads[] = {shown->load.last, shown->load.mean, shown->load.min, shown->load.max};
    line made = {allocate(shown->count_count + shown->metric_count + 5, sizeof(cell)), 0};
    for (size_t index = 0; index < shown->count_count; index++) {
        const count *each = &shown->counts[index];
        figure value = count_has_value(each) ? figure_mean(each) : (figure){"-"};
        /* There is no room for a remark, so an event that was narrowed shows what it became. */
        bool narrowed = each->id != NULL && strchr(each->id, ':') && !strchr(each->event, ':');
        add_cell(&made, narrowed ? each->id : each->event, each->unit,
                 with_status(value.text, each->numbers.status, count_reason(each), notes));
    }
    for (size_t index = 0; index < shown->metric_count; index++) {
        const metric *each = &shown->metrics[index];
        figure value = each->status != PMK_UNAVAILABLE ? figure_real(each->value) : (figure){"-"};
        char *parameters = metric_parameters(each);
        add_cell(&made, each->name, parameters,
                 with_status(value.text, each->status, each->reason, notes));
        free(parameters);
    }
    for (size_t index = 0; shown->has_load && index < 4; index++)
        add_cell(&made, load_titles[index], NULL, copy_string(figure_fixed(loads[index], 1).text));
    if (shown->halted_ns > 0)
        add_cell(&made, "halted", NULL, copy_string(figure_time((double)shown->halted_ns).text));
    return made;
}

static void write_right(buffer *to, const char *text, size_t width)
{
    size_t used = text_width(text);
    buffer_repeat(to, ' ', 2 + (width > used ? width - used : 0));
    buffer_put(to, text);
}

static size_t column_width(const char *title)
{
    return text_width(title) > NARROWEST_VALUE ? text_width(title) : NARROWEST_VALUE;
}

/* Puts each cell's text in its column of `texts`. Returns whether that took a new column. */
static bool place_cells(text_state *state, const line *values, const char **texts)
{
    size_t known = state->column_count;
    for (size_t index = 0; index < values->count; index++) {
        size_t column = 0;
        while (column < state->column_count &&
               (texts[column] || strcmp(state->columns[column], values->cells[index].title) != 0))
            column++;
        if (column == state->column_count) {
            state->columns = reallocate(state->columns, column + 1, sizeof *state->columns);
            state->columns[state->column_count++] = copy_string(values->cells[index].title);
        }
        texts[column] = values->cells[index].text;
    }
    return state->column_count > known;
}

static void write_point(text_state *state, const record *shown, buffer *to)
{
    char *heading = heading_of(shown);
    if (state->series == NULL || strcmp(heading, state->series) != 0 ||
        state->column_count > MOST_COLUMNS) {
        end_series(state);
        state->series = copy_string(heading);
        buffer_print(to, "%s%s\n\n", state->started ? "\n" : "", heading);
    }
    line values = line_of(shown, &state->notes);
    const char **texts = allocate(state->column_count + values.count, sizeof *texts);
    bool new_columns = place_cells(state, &values, texts);
    const char *place = shown->cpu < 0 ? shown->place.label : NULL;
    size_t place_width = place != NULL ? PLACE_WIDTH : CPU_WIDTH;
    if (new_columns) {
        write_right(to, "time (s)", TIME_WIDTH);
        write_right(to, "", place_width);
        for (size_t column = 0; column < state->column_count; column++)
            write_right(to, state->columns[column], column_width(state->columns[column]));
        buffer_put(to, "\n");
    }
    buffer where = {0};
    buffer_sanitized(&where, place != NULL ? place : "");
    if (shown->cpu >= 0)
        buffer_print(&where, "cpu %lld", (long long)shown->cpu);
    write_right(to, figure_fixed((double)shown->time_ns / 1e9, 3).text, TIME_WIDTH);
    write_right(to, where.length > 0 ? where.text : "", place_width);
    buffer_free(&where);
    for (size_t column = 0; column < state->column_count; column++)
        write_right(to, texts[column] != NULL ? texts[column] : "-",
                    column_width(state->columns[column]));
    buffer_put(to, "\n");
    write_text_footnotes(&state->notes, "", to);
    for (size_t index = 0; index < values.count; index++) {
        free(values.cells[index].title);
        free(values.cells[index].text);
    }
    free(values.cells);
    free(texts);
    free(heading);
}

void write_text_record(text_state *state, const record *shown, buffer *to)
{
    if (record_is_series(shown))
        write_point(state, shown, to);
    else
        write_table(state, shown, shown, 1, to);
    state->started = true;
}

void write_text_together(text_state *state, const record_list *shown, buffer *to)
{
    record whole = shown->items[0];
    whole.name = NULL;
    for (size_t index = 1; index < shown->count; index++)
        whole.halted_ns += shown->items[index].halted_ns;
    write_table(state, &whole, shown->items, shown->count, to);
    state->started = true;
}

static bool same_origin(const record *one, const record *other)
{
    char *origins[] = {record_origin(one), record_origin(other)};
    bool same = strcmp(origins[0], origins[1]) == 0;
    free(origins[0]);
    free(origins[1]);
    return same;
}

void write_text_accounts(text_state *state, const record_list *shown, buffer *to)
{
    static char title[] = "tasks and interrupts";
    record *rows = allocate(shown->count, sizeof *rows);
    for (size_t index = 0; index < shown->count; index++) {
        rows[index] = shown->items[index];
        rows[index].name = record_full_label(&shown->items[index]);
    }
    for (size_t first = 0, end = 0; first < shown->count; first = end) {
        while (end < shown->count && same_origin(&rows[first], &rows[end]))
            end++;
        record whole = rows[first];
        whole.scope = whole.name = title;
        whole.cpu = -1;
        whole.elapsed_ns = whole.halted_ns = 0;
        whole.has_usage = false;
        write_table(state, end - first > 1 ? &whole : &shown->items[first], &rows[first],
                    end - first, to);
        state->started = true;
    }
    for (size_t index = 0; index < shown->count; index++)
        free(rows[index].name);
    free(rows);
}

void text_state_free(text_state *gone)
{
    end_series(gone);
    footnotes_free(&gone->notes);
}
