#include "results/sections.h"

#include <stdlib.h>
#include <string.h>

static char *title_of(const char *scope)
{
    static const char *const titles[][2] = {{"command", "Commands"},     {"process", "Processes"},
                                            {"system", "System"},        {"function", "Functions"},
                                            {"region", "Regions"},       {"task", "Tasks"},
                                            {"interrupt", "Interrupts"}, {"interval", "Intervals"},
                                            {"duration", "Durations"},   {"load", "Load"}};
    for (size_t index = 0; index < sizeof titles / sizeof *titles; index++) {
        if (strcmp(scope, titles[index][0]) == 0)
            return copy_string(titles[index][1]);
    }
    return copy_string(scope);
}

size_t sections_of(const pool *all, section **sections)
{
    names_index seen = {0};
    size_t length = 0;
    *sections = allocate(all->count, sizeof **sections);
    for (size_t index = 0; index < all->count; index++) {
        const record *each = &all->records[index];
        char *origin = record_origin(each);
        char *key = format_string("%s\n%s", each->scope, origin);
        section *into = *sections + names_index_add(&seen, key);
        if (seen.count > length)
            (*sections)[length++] = (section){title_of(each->scope), copy_string(origin), NULL, 0};
        if ((into->count & (into->count - 1)) == 0)
            into->records = reallocate(into->records, into->count * 2 + 1, sizeof(void *));
        into->records[into->count++] = each;
        free(origin);
        free(key);
    }
    names_index_free(&seen);
    return length;
}

void sections_free(section *sections, size_t length)
{
    for (size_t index = 0; index < length; index++) {
        free(sections[index].title);
        free(sections[index].origin);
        free(sections[index].records);
    }
    free(sections);
}

void section_table(const section *of, table *made, footnotes *notes)
{
    bool repeats = false;
    for (size_t index = 0; index < of->count; index++)
        repeats |= record_has_repeats(of->records[index]);
    rows_start(made, repeats);
    for (size_t index = 0; index < of->count; index++) {
        char *name = record_label(of->records[index]);
        rows_add_record(made, of->records[index], name, notes);
        free(name);
    }
}

void write_markdown_report(const pool *all, buffer *to)
{
    section *sections;
    size_t length = sections_of(all, &sections);
    footnotes notes = {0};
    for (const section *each = sections; each != PMK_END(sections, length); each++) {
        table rows;
        buffer_put(to, each != sections ? "\n### " : "### ");
        markdown_text(to, each->title);
        if (*each->origin != '\0') {
            buffer_put(to, " (");
            markdown_text(to, each->origin);
            buffer_put(to, ")");
        }
        buffer_put(to, "\n\n");
        section_table(each, &rows, &notes);
        table_write_markdown(&rows, to);
        write_markdown_footnotes(&notes, to);
        table_free(&rows);
    }
    footnotes_free(&notes);
    sections_free(sections, length);
}
