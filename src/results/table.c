#include "results/table.h"

#include <assert.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A longer cell pushes its own row aside rather than widening all of them. */
    WIDEST_COLUMN = 72
};

void table_start(table *made, const table_column *columns, size_t column_count)
{
    *made = (table){.columns = columns, .column_count = column_count};
}

void table_free(table *gone)
{
    for (size_t index = 0; index < gone->row_count * gone->column_count; index++)
        free(gone->cells[index]);
    free(gone->cells);
    table_start(gone, gone->columns, gone->column_count);
}

void table_add_row(table *to)
{
    size_t row_size = to->column_count * sizeof *to->cells;
    to->cells = room_for_next(to->cells, to->row_count, row_size);
    memset(to->cells + to->row_count++ * to->column_count, 0, row_size);
}

void table_set(table *in, size_t column, const char *text)
{
    assert(in->row_count > 0 && column < in->column_count);
    char **cell = &in->cells[(in->row_count - 1) * in->column_count + column];
    buffer clean = {0};
    if (text != NULL)
        buffer_sanitized(&clean, text);
    free(*cell);
    *cell = clean.text;
}

void table_fill(table *in, size_t first_row, size_t column, const char *text)
{
    size_t rows = in->row_count;
    for (in->row_count = first_row + 1; in->row_count <= rows; in->row_count++)
        table_set(in, column, text);
    in->row_count = rows;
}

void table_print(table *in, size_t column, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    table_set(in, column, text);
}

const char *table_cell(const table *of, size_t row, size_t column)
{
    assert(row < of->row_count && column < of->column_count);
    const char *cell = of->cells[row * of->column_count + column];
    return cell != NULL ? cell : "";
}

bool table_uses(const table *of, size_t column)
{
    for (size_t row = 0; row < of->row_count; row++) {
        if (*table_cell(of, row, column) != '\0')
            return true;
    }
    return false;
}

/* wcwidth() would need a locale, so the common wide and combining blocks are known by their bytes.
 */
size_t text_width(const char *text)
{
    size_t width = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0'; at++) {
        bool combining = *at == 0xCC || (*at == 0xCD && at[1] < 0xB0);
        bool wide = (*at >= 0xE3 && *at <= 0xED) || *at == 0xF0 || (*at == 0xEF && at[1] == 0xBC);
        if ((*at & 0xC0) != 0x80 && !combining)
            width += wide ? 2 : 1;
    }
    return width;
}

/* Row 0 is the titles. */
static const char *cell_or_title(const table *of, size_t row, size_t column)
{
    return row == 0 ? of->columns[column].title : table_cell(of, row - 1, column);
}

/* 0 for a column that is not shown. The caller frees the array. */
static size_t *measure(const table *shown)
{
    size_t *widths = allocate(shown->column_count, sizeof *widths);
    for (size_t column = 0; column < shown->column_count; column++) {
        if (!table_uses(shown, column))
            continue;
        widths[column] = 1;
        for (size_t row = 0; row <= shown->row_count; row++) {
            size_t width = text_width(cell_or_title(shown, row, column));
            if (width > widths[column] && width <= WIDEST_COLUMN)
                widths[column] = width;
        }
    }
    return widths;
}

void table_write_text(const table *shown, size_t indent, buffer *to)
{
    size_t *widths = measure(shown);
    for (size_t row = 0; shown->row_count > 0 && row <= shown->row_count; row++) {
        size_t gap = indent; /* spaces, written only if something follows them */
        for (size_t column = 0; column < shown->column_count; column++) {
            const char *text = cell_or_title(shown, row, column);
            size_t width = text_width(text);
            size_t padding = widths[column] > width ? widths[column] - width : 0;
            if (widths[column] == 0)
                continue;
            if (*text != '\0') {
                size_t before = shown->columns[column].is_number ? padding : 0;
                buffer_repeat(to, ' ', gap + before);
                buffer_put(to, text);
                padding -= before;
                gap = 0;
            }
            gap += padding + 2;
        }
        buffer_put(to, "\n");
    }
    free(widths);
}

void markdown_text(buffer *to, const char *text)
{
    buffer clean = {0};
    buffer_sanitized(&clean, text);
    for (size_t at = 0; at < clean.length; at++) {
        char letter = clean.text[at];
        /* Entities, since a backslash before these is not an escape in every dialect. */
        if (strchr("<>&@#$~", letter) != NULL) {
            buffer_print(to, "&#%d;", letter);
            continue;
        }
        bool starts_link = strncmp(clean.text + at, "://", 3) == 0 ||
                           (letter == '.' && at >= 3 && !strncmp(clean.text + at - 3, "www", 3));
        if (strchr("\\`*_[]|", letter) != NULL || starts_link)
            buffer_put(to, "\\");
        buffer_add(to, &letter, 1);
    }
    buffer_free(&clean);
}

void table_write_markdown(const table *shown, buffer *to)
{
    size_t *widths = measure(shown);
    for (size_t row = 0; shown->row_count > 0 && row <= shown->row_count; row++) {
        for (size_t column = 0; column < shown->column_count; column++) {
            if (widths[column] == 0)
                continue;
            buffer_put(to, "| ");
            markdown_text(to, cell_or_title(shown, row, column));
            buffer_put(to, " ");
        }
        buffer_put(to, "|\n");
        for (size_t column = 0; row == 0 && column < shown->column_count; column++) {
            if (widths[column] != 0)
                buffer_put(to, shown->columns[column].is_number ? "|--:" : "|---");
        }
        buffer_put(to, row == 0 ? "|\n" : "");
    }
    free(widths);
}
