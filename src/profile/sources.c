#include "profile/sources.h"

#include <string.h>

#include "os/destination.h"
#include "os/file.h"
#include "profile/shares.h"
#include "util/encoding.h"

enum {
    LARGEST_SOURCE = 32 << 20,
    LONGEST_LINE = 300,
    TAB_WIDTH = 4
};

/* 0 unless it is a regular file of a size that can be read. */
static uint64_t time_of(const char *path, uint64_t largest)
{
    open_file file;
    if (path == NULL || file_open(&file, path, FILE_READ) != 0)
        return 0;
    uint64_t time_s = file.is_regular && file.size <= largest ? file.modified_s + 1 : 0;
    file_close(&file);
    return time_s;
}

static uint64_t time_of_image(const stack_table *stacks, const char *name)
{
    for (uint32_t index = 0; index < stacks->image_count; index++) {
        const code_image *each = stacks->images[index];
        if (each->name == NULL || (name != NULL && strcmp(each->name, name) == 0))
            return time_of(each->path, UINT64_MAX);
    }
    return 0;
}

static void keep_line(profile *into, uint32_t file, uint32_t line, const char *text)
{
    buffer spaced = {0};
    for (; *text != '\0' && *text != '\n' && *text != '\r' && spaced.length < LONGEST_LINE;
         text++) {
        if (*text == '\t')
            buffer_repeat(&spaced, ' ', TAB_WIDTH - spaced.length % TAB_WIDTH);
        else
            buffer_add(&spaced, text, 1);
    }
    profile_add_line(into, (source_line){file, line, profile_add_text(into, spaced.text)});
    buffer_free(&spaced);
}

static bool is_wanted(const share_row *rows, size_t length, uint32_t file, uint32_t line)
{
    for (const share_row *row = rows; row != rows + length; row++) {
        if (row->file_text == file && row->line <= line + LINES_AROUND &&
            line <= (uint64_t)row->line + LINES_AROUND)
            return true;
    }
    return false;
}

/* Keeps the lines of the first row's file that any of the rows wants. */
static bool read_source(profile *into, const share_row *rows, size_t length)
{
    buffer bytes = {0};
    buffer text = {0};
    pmk_problem ignored;
    protect_found_input(rows->file);
    bool readable = buffer_read_file(&bytes, rows->file, LARGEST_SOURCE) == 0 &&
                    decode_whole(bytes.text, bytes.length, &text, &ignored) == 0;
    const char *at = readable ? text.text : "";
    for (uint32_t line = 1; *at != '\0'; line++) {
        if (is_wanted(rows, length, rows->file_text, line))
            keep_line(into, rows->file_text, line, at);
        at += strcspn(at, "\r\n");
        at += strncmp(at, "\r\n", 2) == 0 ? 2 : *at != '\0';
    }
    buffer_free(&bytes);
    buffer_free(&text);
    return readable;
}

static bool is_first_of_its_file(const share_row *rows, size_t index)
{
    for (size_t earlier = 0; earlier < index; earlier++) {
        if (rows[earlier].file_text == rows[index].file_text)
            return false;
    }
    return true;
}

void profile_read_sources(profile *into, const stack_table *stacks)
{
    share_table shares;
    share_row hottest[HOTTEST_LINES];
    size_t length = 0;
    shares_of(&shares, into, BY_LINE);
    for (size_t index = 0; index < shares.count && length < HOTTEST_LINES; index++) {
        if (shares.rows[index].file != NULL && shares.rows[index].self.samples > 0)
            hottest[length++] = shares.rows[index];
    }
    for (size_t index = 0; index < length; index++) {
        const share_row *row = &hottest[index];
        uint64_t written_s =
            is_first_of_its_file(hottest, index) ? time_of(row->file, LARGEST_SOURCE) : 0;
        if (written_s == 0 || !read_source(into, row, length - index))
            continue;
        uint64_t built_s = time_of_image(stacks, row->image);
        if (built_s != 0 && written_s > built_s)
            facts_note(&into->facts,
                       "%s is newer than the build, so its text may not be that of these lines",
                       row->file);
    }
    shares_free(&shares);
}
