/* Writing a profile as records. */
#include <stdlib.h>
#include <string.h>

#include "profile/saved.h"
#include "profile/write.h"
#include "results/write_json.h"

enum {
    ITEMS_IN_A_PART = 250 /* so that a part of the longest names still fits in a record */
};

/* A record whose key "profile" is being written. */
typedef struct draft {
    record made;
    buffer detail;
    pmk_writer json;
} draft;

static pmk_writer *begin(draft *self, const char *scope, const char *name)
{
    *self = (draft){0};
    record_start(&self->made, scope, name);
    json_start(&self->json, &self->detail);
    pmk_json_open(&self->json, NULL, '{');
    return &self->json;
}

static void end(draft *self, buffer *to)
{
    pmk_json_close(&self->json, '}');
    self->made.profile = buffer_take(&self->detail);
    write_json_record(&self->made, to);
    record_free(&self->made);
}

static void add_count(draft *self, const profile_facts *facts, uint64_t value)
{
    count *added = record_add_count(&self->made, facts_event(facts), strlen(facts_event(facts)));
    int status = facts->doubt != NULL ? PMK_SUSPECT : facts->exact ? PMK_OK : PMK_ESTIMATED;
    added->unit = copy_string(facts->weighted || facts->exact ? facts->unit : "samples");
    count_add_sample(added, value, status, reason_text(facts->doubt));
}

static void write_flag(pmk_writer *json, const char *key, bool value)
{
    pmk_json_literal(json, key, value ? "true" : "false");
}

static void write_head(const profile *shown, uint64_t parts, buffer *to)
{
    const profile_facts *facts = &shown->facts;
    draft head;
    pmk_writer *json = begin(&head, "profile", facts->name);
    head.made.chip = copy_string(facts->chip);
    head.made.build = copy_string(facts->build);
    head.made.emulated = facts->emulated;
    head.made.elapsed_ns = facts->elapsed_ns;
    head.made.halted_ns = facts->halted_ns;
    head.made.exit = facts->exit;
    head.made.runs = facts->runs;
    add_count(&head, facts, shown->total.weight);
    pmk_json_string(json, "way", facts->way);
    pmk_json_string(json, "way_title", facts->way_title);
    pmk_json_unsigned(json, "samples", shown->total.samples);
    write_flag(json, "exact", facts->exact);
    write_flag(json, "has_stacks", facts->has_stacks);
    write_flag(json, "weighted", facts->weighted);
    write_flag(json, "whole", facts->whole);
    pmk_json_open(json, "notes", '[');
    for (size_t index = 0; index < facts->notes.count; index++)
        pmk_json_string(json, NULL, facts->notes.items[index]);
    pmk_json_close(json, ']');
    pmk_json_unsigned(json, "parts", parts);
    pmk_json_unsigned(json, "sum", profile_check_value(shown));
    end(&head, to);
}

static void write_portion(pmk_writer *json, const char *key, const share_table *shares,
                          const portion *part)
{
    pmk_json_open(json, key, '{');
    json_real(json, "percent", 100 * share_of(shares, part));
    json_real(json, "margin", 100 * share_margin(shares, part));
    pmk_json_unsigned(json, "samples", part->samples);
    pmk_json_unsigned(json, "value", part->weight);
    pmk_json_close(json, '}');
}

static void write_rows(const profile *shown, enum grouping by, buffer *to)
{
    share_table shares;
    shares_of(&shares, shown, by);
    for (size_t index = 0; index < shares.count; index++) {
        const share_row *row = &shares.rows[index];
        draft each;
        pmk_writer *json = begin(&each, "share", row->name);
        add_count(&each, &shown->facts, row->total.weight);
        pmk_json_string(json, "by", grouping_name(by));
        pmk_json_string(json, "image", row->image);
        pmk_json_string(json, "caller", row->caller);
        pmk_json_string(json, "file", row->file);
        if (row->file != NULL)
            pmk_json_unsigned(json, "line", row->line);
        write_portion(json, "self", &shares, &row->self);
        if (shown->facts.has_stacks)
            write_portion(json, "total", &shares, &row->total);
        if (shares.exact && grouping_has_calls(by) && !row->inlined)
            pmk_json_unsigned(json, "calls", row->calls);
        end(&each, to);
    }
    shares_free(&shares);
}

static void write_text(pmk_writer *json, const profile *of, uint64_t text)
{
    pmk_json_string(json, NULL, of->texts.keys[text]);
}

static void write_function(pmk_writer *json, const profile *of, size_t index)
{
    write_text(json, of, of->functions[index].name);
    write_text(json, of, of->functions[index].image);
    write_text(json, of, of->functions[index].home);
}

static void write_place(pmk_writer *json, const profile *of, size_t index)
{
    pmk_json_unsigned(json, NULL, of->places[index].function);
    write_text(json, of, of->places[index].file);
    pmk_json_unsigned(json, NULL, of->places[index].line);
    write_flag(json, NULL, of->places[index].inlined);
}

static void write_line(pmk_writer *json, const profile *of, size_t index)
{
    write_text(json, of, of->lines[index].file);
    pmk_json_unsigned(json, NULL, of->lines[index].line);
    write_text(json, of, of->lines[index].text);
}

static void write_frame(pmk_writer *json, const profile *of, size_t index)
{
    const tree_node *node = &of->tree.nodes[index];
    if (node->parent == TREE_TOP)
        pmk_json_literal(json, NULL, "null");
    else
        pmk_json_unsigned(json, NULL, node->parent);
    if (node->kind == NODE_TASK)
        write_text(json, of, node->value);
    else
        pmk_json_unsigned(json, NULL, node->value);
    if (node->own.samples != 0 || node->own.calls != 0) {
        pmk_json_unsigned(json, NULL, node->own.samples);
        pmk_json_unsigned(json, NULL, node->own.weight);
    }
    if (node->own.calls != 0)
        pmk_json_unsigned(json, NULL, node->own.calls);
}

typedef struct list {
    const char *key;
    size_t length;
    void (*write)(pmk_writer *json, const profile *of, size_t index);
} list;

static void write_part(const profile *shown, uint64_t number, const list *from, size_t first,
                       buffer *to)
{
    draft part;
    pmk_writer *json = begin(&part, "profile", NULL);
    pmk_json_unsigned(json, "part", number);
    pmk_json_open(json, from->key, '[');
    for (size_t index = first; index < from->length && index < first + ITEMS_IN_A_PART; index++) {
        pmk_json_open(json, NULL, '[');
        from->write(json, shown, index);
        pmk_json_close(json, ']');
    }
    pmk_json_close(json, ']');
    end(&part, to);
}

void write_profile_records(const profile *shown, const profile_view *view, buffer *to)
{
    const list lists[] = {{"functions", shown->function_keys.count, write_function},
                          {"places", shown->place_keys.count, write_place},
                          {"source", shown->line_keys.count, write_line},
                          {"frames", shown->tree.count, write_frame}};
    uint64_t parts = 0;
    for (size_t index = 0; index < PMK_LENGTH(lists); index++)
        parts += (lists[index].length + ITEMS_IN_A_PART - 1) / ITEMS_IN_A_PART;
    if (profile_is_too_large_for(shown) != NULL)
        note("this profile is past the limits of %s: sample less, or write it straight in another "
             "format",
             profile_is_too_large_for(shown));
    write_head(shown, parts, to);
    write_rows(shown, view->by, to);
    parts = 0;
    for (size_t index = 0; index < PMK_LENGTH(lists); index++) {
        for (size_t first = 0; first < lists[index].length; first += ITEMS_IN_A_PART)
            write_part(shown, ++parts, &lists[index], first, to);
    }
}
