#include "targets/qemu/counts.h"

#include <stdlib.h>
#include <string.h>

#include "image/demangle.h"
#include "targets/qemu/exchange.h"

typedef struct frame_place {
    uint32_t node;
    bool is_frame, is_cut_short;
} frame_place;

/* It adds to the tree itself, as stacks_add() would walk a whole stack for each instruction. */
typedef struct reader {
    const function_table *functions;
    stack_table *into;
    count_summary *summary;
    frame_place *frames; /* by record */
    exchange_record run; /* the latest */
} reader;

/* A task is known by the function that it began in. */
static uint32_t task_node(reader *self, const exchange_record *root)
{
    const function_range *entry = function_at(self->functions, root->address);
    char *name = root->kind == RECORD_EXCEPTION ? copy_string("[exceptions]")
                 : entry != NULL                ? source_name(entry->symbol->name)
                                                : copy_string(special_row_name(ROW_OUTSIDE));
    size_t number = names_index_add(&self->into->tasks, name);
    free(name);
    return tree_child(&self->into->tree, TREE_TOP, STACK_TASK, number);
}

static void summarize(reader *self, const exchange_record *run, uint64_t address, uint64_t count)
{
    count_summary *summary = self->summary;
    if (summary->all == 0)
        summary->first_address = address;
    if (run->differs && summary->differing == 0)
        summary->first_differing = address;
    summary->all += count;
    summary->differing += run->differs ? count : 0;
    summary->cut_short += self->frames[run->frame].is_cut_short ? count : 0;
    if (!run->differs && function_at(self->functions, address) != NULL)
        summary->in_functions += count;
}

static void add_amount(reader *self, const exchange_record *run, uint64_t address, amount more)
{
    call_tree *tree = &self->into->tree;
    uint32_t parent = self->frames[run->frame].node;
    uint32_t node = run->differs ? tree_child(tree, parent, STACK_SPECIAL, ROW_OUTSIDE)
                                 : tree_child(tree, parent, 0, address);
    amount_add(&tree->nodes[node].own, &more);
    amount_add(&self->into->total, &more);
}

static void add_run(reader *self, const exchange_record *run, uint64_t count)
{
    uint64_t address = run->address;
    if (count != 0 && run->entered)
        add_amount(self, run, address, (amount){.calls = count});
    for (unsigned index = 0; count != 0 && index < run->length; index++) {
        add_amount(self, run, address, (amount){count, count, 0});
        summarize(self, run, address, count);
        address += run->short_ones >> index & 1 ? 2 : 4;
    }
}

/* Returns false if the record makes no sense. */
static bool add_record(reader *self, uint32_t number, const exchange_record *record)
{
    call_tree *tree = &self->into->tree;
    frame_place *made = &self->frames[number];
    const frame_place *in = record->frame < number ? &self->frames[record->frame] : NULL;
    bool follows_run = self->run.kind == RECORD_RUN && self->run.frame == record->frame;
    if (record->kind > RECORD_MORE || record->length > RECORD_LONGEST_RUN ||
        (record->kind >= RECORD_CALL && (in == NULL || !in->is_frame)) ||
        (record->kind == RECORD_MORE && !follows_run))
        return false;
    if (record->kind != RECORD_MORE)
        self->run = *record;
    if (record->kind >= RECORD_RUN)
        add_run(self, record, self->run.count);
    else if (record->kind == RECORD_CALL)
        *made =
            (frame_place){tree_child(tree, in->node, 0, record->address), true, in->is_cut_short};
    else if (record->kind == RECORD_CUT_SHORT)
        *made = (frame_place){tree_child(tree, TREE_TOP, STACK_SPECIAL, ROW_CUT_SHORT), true, true};
    else
        *made = (frame_place){task_node(self, record), true, false};
    return true;
}

int exchange_read(const void *memory, size_t size, const function_table *functions,
                  stack_table *into, count_summary *summary, pmk_problem *problem)
{
    exchange_header header = {0};
    exchange_record record;
    memcpy(&header, memory, size >= sizeof header ? sizeof header : 0);
    *summary = (count_summary){0};
    bool is_sound = header.magic == EXCHANGE_MAGIC && header.records_at <= size &&
                    header.record_count <= (size - header.records_at) / sizeof record;
    reader self = {.functions = functions, .into = into, .summary = summary};
    self.frames = allocate(is_sound ? header.record_count : 0, sizeof *self.frames);
    for (uint32_t number = 0; is_sound && number < header.record_count; number++) {
        memcpy(&record, (const char *)memory + header.records_at + number * sizeof record,
               sizeof record);
        is_sound = add_record(&self, number, &record);
    }
    free(self.frames);
    if (is_sound)
        return 0;
    stacks_clear(into);
    return pmk_fail(problem, PMK_FAILED,
                    "the plugin's counts are damaged, perhaps by a crash of QEMU: run it again");
}
