/* A profile as a table: for people as text or Markdown, and for programs as CSV. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "profile/short_name.h"
#include "profile/write.h"
#include "results/figures.h"
#include "results/rows.h"
#include "results/write_csv.h"

enum {
    SHOWN_SOURCE = 72,
    USUAL_ROWS = 40 /* beyond these, a row needs a total of SMALLEST_SHARE */
};
#define SMALLEST_SHARE 0.005

enum {
    SELF,
    SELF_MARGIN,
    TOTAL,
    TOTAL_MARGIN,
    SAMPLES,
    SELF_COUNT,
    TOTAL_COUNT,
    CALLS,
    LINE,
    FUNCTION,
    FILE_NAME,
    TASK,
    CALLER,
    IMAGE,
    SOURCE,
    COLUMNS
};

static const table_column columns[COLUMNS] = {
    {"self", true},    {"margin", true},     {"total", true},       {"margin", true},
    {"samples", true}, {"self count", true}, {"total count", true}, {"calls", true},
    {"line", false},   {"function", false},  {"file", false},       {"task", false},
    {"caller", false}, {"image", false},     {"source", false}};

char *profile_summary(const profile *of)
{
    const profile_facts *facts = &of->facts;
    buffer text = {0};
    figure samples = figure_whole(of->total.samples);
    if (facts->exact)
        buffer_print(&text, "exactly %s %s", samples.text, facts_event(facts));
    else
        buffer_print(&text, "%s sample%s of %s", samples.text, of->total.samples != 1 ? "s" : "",
                     facts_event(facts));
    if (facts->weighted && !facts->exact && facts->unit != NULL && strcmp(facts->unit, "ns") == 0)
        buffer_print(&text, " (about %s)", figure_time((double)of->total.weight).text);
    else if (facts->weighted && !facts->exact && of->total.weight != of->total.samples)
        buffer_print(&text, " (about %s in all)", figure_whole(of->total.weight).text);
    if (facts->way_title != NULL)
        buffer_print(&text, ", by %s", facts->way_title);
    return buffer_take(&text);
}

char *profile_origin(const profile *of)
{
    const profile_facts *facts = &of->facts;
    record like = {.scope = "profile",
                   .chip = facts->chip,
                   .build = facts->build,
                   .emulated = facts->emulated,
                   .elapsed_ns = facts->elapsed_ns,
                   .halted_ns = facts->halted_ns,
                   .cpu = -1};
    char *parts[] = {record_origin(&like),
                     facts->runs > 1 ? format_string("%" PRIu64 " runs", facts->runs) : NULL,
                     record_times(&like)};
    buffer text = {0};
    for (size_t index = 0; index < PMK_LENGTH(parts); index++) {
        if (parts[index] != NULL && parts[index][0] != '\0')
            buffer_print(&text, "%s%s", text.length > 0 ? ", " : "", parts[index]);
        free(parts[index]);
    }
    return buffer_take(&text);
}

void profile_remarks(const profile *of, void (*tell)(void *user, const char *sentence), void *user)
{
    const profile_facts *facts = &of->facts;
    if (facts->doubt != NULL)
        tell(user, facts->doubt);
    if (!facts->has_stacks)
        tell(user, "these samples have no stacks, so callers and totals are not known");
    for (size_t index = 0; index < facts->notes.count; index++)
        tell(user, facts->notes.items[index]);
}

static void set_share(table *to, size_t column, const share_table *shares, const portion *part)
{
    table_print(to, column, "%s%%", figure_fixed(100 * share_of(shares, part), 2).text);
    /* Rounded up, so that it never claims more than is known. */
    if (!shares->exact)
        table_print(to, column + 1, "+-%s",
                    figure_fixed(100 * share_margin(shares, part) + 0.00499, 2).text);
}

static void set_line(table *to, const profile *of, const share_row *row)
{
    const char *slash = strrchr(row->file, '/');
    const char *source = profile_line(of, row->file_text, row->line);
    table_print(to, LINE, "%s:%" PRIu32, slash != NULL ? slash + 1 : row->file, row->line);
    if (row->line == 0)
        table_set(to, SOURCE, "[the compiler gave this code no line]");
    else if (source != NULL)
        table_print(to, SOURCE, "%.*s", SHOWN_SOURCE, source + strspn(source, " "));
}

static void set_calls(table *to, const share_row *row)
{
    if (row->calls != 0)
        table_print(to, CALLS, "%s%s", figure_whole(row->calls).text, row->inlined ? "+" : "");
    else if (row->inlined)
        table_set(to, CALLS, "inlined");
}

static void set_name(table *to, size_t column, const char *name)
{
    char *shown = short_name(name);
    table_set(to, column, shown);
    free(shown);
}

static void add_row(table *to, const profile *of, const share_table *shares, const share_row *row,
                    enum grouping by)
{
    bool has_total = of->facts.has_stacks && by != BY_TASK && row->total.weight != 0;
    table_add_row(to);
    set_share(to, SELF, shares, &row->self);
    if (has_total)
        set_share(to, TOTAL, shares, &row->total);
    table_set(to, shares->exact ? SELF_COUNT : SAMPLES, figure_whole(row->self.samples).text);
    if (shares->exact && has_total)
        table_set(to, TOTAL_COUNT, figure_whole(row->total.samples).text);
    if (shares->exact && grouping_has_calls(by))
        set_calls(to, row);
    if (row->file != NULL)
        set_line(to, of, row);
    if (by == BY_FILE)
        table_set(to, FILE_NAME, row->name);
    else
        set_name(to, by == BY_TASK ? TASK : FUNCTION, row->name);
    if (row->caller != NULL)
        set_name(to, CALLER, row->caller);
    table_set(to, IMAGE, row->image);
}

void profile_table(table *made, const profile *of, const profile_view *view)
{
    share_table shares;
    share_row rest = {0};
    size_t left_out = 0;
    shares_of(&shares, of, view->by);
    table_start(made, columns, COLUMNS);
    for (size_t index = 0; index < shares.count; index++) {
        const share_row *row = &shares.rows[index];
        bool wanted = view->rows != 0
                          ? index < view->rows
                          : index < USUAL_ROWS || share_of(&shares, &row->total) >= SMALLEST_SHARE;
        if (row->self.samples == 0 && !of->facts.has_stacks)
            continue;
        if (wanted || (is_special_name(row->name) && row->image == NULL)) {
            add_row(made, of, &shares, row, view->by);
            continue;
        }
        left_out++;
        rest.self.samples += row->self.samples;
        rest.self.weight += row->self.weight;
        rest.self.squares += row->self.squares;
    }
    if (left_out > 0) {
        char *name = format_string("[%s more; see --rows]", figure_whole(left_out).text);
        rest.name = name;
        add_row(made, of, &shares, &rest, view->by);
        free(name);
    }
    shares_free(&shares);
}

static void tell_as_text(void *user, const char *sentence)
{
    buffer_put(user, "note: ");
    buffer_sanitized(user, sentence);
    buffer_put(user, "\n");
}

static void tell_as_markdown(void *user, const char *sentence)
{
    buffer_put(user, "- Note: ");
    markdown_text(user, sentence);
    buffer_put(user, "\n");
}

static void write_for_people(const profile *shown, const profile_view *view, bool markdown,
                             buffer *to)
{
    void (*add_text)(buffer *, const char *) = markdown ? markdown_text : buffer_sanitized;
    char *summary = profile_summary(shown);
    char *origin = profile_origin(shown);
    buffer remarks = {0};
    table rows;
    buffer_put(to, markdown ? "### profile" : "profile");
    if (shown->facts.name != NULL) {
        buffer_put(to, " ");
        add_text(to, shown->facts.name);
    }
    if (*origin != '\0') {
        buffer_put(to, " (");
        add_text(to, origin);
        buffer_put(to, ")");
    }
    buffer_put(to, markdown ? "\n\n" : "\n");
    add_text(to, summary);
    buffer_put(to, "\n\n");
    profile_table(&rows, shown, view);
    if (markdown)
        table_write_markdown(&rows, to);
    else
        table_write_text(&rows, 2, to);
    profile_remarks(shown, markdown ? tell_as_markdown : tell_as_text, &remarks);
    if (remarks.length > 0)
        buffer_print(to, "\n%s", remarks.text);
    table_free(&rows);
    buffer_free(&remarks);
    free(summary);
    free(origin);
}

void write_profile_text(const profile *shown, const profile_view *view, buffer *to)
{
    write_for_people(shown, view, false, to);
}

void write_profile_markdown(const profile *shown, const profile_view *view, buffer *to)
{
    write_for_people(shown, view, true, to);
}

static void csv_portion(buffer *to, const profile *of, const share_table *shares,
                        const portion *part, bool known)
{
    if (!known) {
        buffer_put(to, ",,,,");
        return;
    }
    csv_real(to, 100 * share_of(shares, part));
    csv_real(to, 100 * share_margin(shares, part));
    csv_whole(to, true, part->samples);
    csv_whole(to, of->facts.weighted || of->facts.exact, part->weight);
}

void write_profile_csv(const profile *shown, const profile_view *view, buffer *to)
{
    share_table shares;
    enum grouping by = view->by;
    shares_of(&shares, shown, by);
    buffer_put(to, "function,image,file,line,task,caller,event,self_percent,self_margin,"
                   "self_samples,self_value,total_percent,total_margin,total_samples,total_value,"
                   "calls\n");
    for (size_t index = 0; index < shares.count; index++) {
        const share_row *row = &shares.rows[index];
        csv_text(to, by != BY_FILE && by != BY_TASK ? row->name : NULL);
        csv_text(to, row->image);
        csv_text(to, by == BY_FILE ? row->name : row->file);
        csv_whole(to, row->file != NULL, row->line);
        csv_text(to, by == BY_TASK ? row->name : NULL);
        csv_text(to, row->caller);
        csv_text(to, facts_event(&shown->facts));
        csv_portion(to, shown, &shares, &row->self, true);
        csv_portion(to, shown, &shares, &row->total, shown->facts.has_stacks);
        csv_whole(to, shares.exact && grouping_has_calls(by) && !row->inlined, row->calls);
        csv_end_row(to);
    }
    shares_free(&shares);
}
