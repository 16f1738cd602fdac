#include "results/sections.h"

#include <stdlib.h>
#include <string.h>

static const char *title_of(const record *of)
{
    static const char *const titles[][2] = {{"command", "Commands"},   {"process", "Processes"},
                                            {"system", "System"},      {"function", "Functions"},
                                            {"region", "Regions"},     {"interval", "Intervals"},
                                            {"duration", "Durations"}, {"load", "Load"}};
    for (size_t index = 0; index < PMK_LENGTH(titles); index++) {
        if (strcmp(of->scope, titles[index][0]) == 0)
            return titles[index][1];
    }
    return record_is_task_or_interrupt(of) ? "Tasks and interrupts" : of->scope;
}

char *section_label(const record *of)
{
    return record_is_task_or_interrupt(of) ? record_full_label(of) : record_label(of);
}

static char *origin_without_build(const record *of)
{
    record bare = *of;
    bare.build = NULL;
    return record_origin(&bare);
}

typedef struct ranked {
    size_t name;
    const record *of;
} ranked;

static int by_name(const void *one, const void *other)
{
    const ranked *first = one;
    const ranked *second = other;
    if (first->name != second->name)
        return first->name < second->name ? -1 : 1;
    return first->of < second->of ? -1 : first->of > second->of;
}

/* Names stay in the order of their first appearance, and so do the builds of each. */
static void gather_builds(section *of)
{
    ranked *all = allocate(of->count, sizeof *all);
    names_index names = {0};
    buffer key = {0};
    for (size_t index = 0; index < of->count; index++) {
        const record *each = of->records[index];
        all[index] = (ranked){names_index_add(&names, record_key(each, false, &key)), each};
        of->has_several_builds |= !same_text(each->build, of->records[0]->build);
    }
    qsort(all, of->count, sizeof *all, by_name);
    for (size_t index = 0; index < of->count; index++)
        of->records[index] = all[index].of;
    of->origin = (of->has_several_builds ? origin_without_build : record_origin)(all->of);
    names_index_free(&names);
    buffer_free(&key);
    free(all);
}

size_t sections_of(const pool *all, section **sections)
{
    names_index seen = {0};
    size_t length = 0;
    *sections = allocate(all->count, sizeof **sections);
    for (size_t index = 0; index < all->count; index++) {
        const record *each = &all->records[index];
        char *origin = origin_without_build(each);
        char *key = format_string("%s\n%s",
                                  record_is_task_or_interrupt(each) ? "task" : each->scope, origin);
        section *into = *sections + names_index_add(&seen, key);
        if (seen.count > length)
            (*sections)[length++] = (section){.title = copy_string(title_of(each))};
        into->records = room_for_next(into->records, into->count, sizeof(void *));
        into->records[into->count++] = each;
        free(origin);
        free(key);
    }
    for (size_t index = 0; index < length; index++)
        gather_builds(*sections + index);
    names_index_free(&seen);
    return length;
}

size_t section_builds(const section *of, size_t first)
{
    size_t end = first + 1;
    while (end < of->count && of->records[end]->cpu == of->records[first]->cpu &&
           same_text(of->records[end]->scope, of->records[first]->scope) &&
           same_text(of->records[end]->name, of->records[first]->name))
        end++;
    return end - first;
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
        char *name = section_label(of->records[index]);
        size_t first_row = made->row_count;
        rows_add_record(made, of->records[index], name, notes);
        if (of->has_several_builds)
            table_fill(made, first_row, ROW_BUILD, record_build(of->records[index]));
        free(name);
    }
}

void write_markdown_report(const pool *all, buffer *to)
{
    section *sections;
    size_t length = sections_of(all, &sections);
    footnotes notes = {0};
    write_markdown_warnings(&all->warnings, to);
    buffer_put(to, all->warnings.count > 0 ? "\n" : "");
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
