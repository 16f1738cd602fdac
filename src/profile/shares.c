#include "profile/shares.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "results/verdict.h"

static const char *const grouping_names[] = {"function", "line",   "file",
                                             "task",     "caller", "symbol"};

int grouping_parse(const char *text, enum grouping *by, pmk_problem *problem)
{
    for (*by = BY_FUNCTION; *by < BY_NAME; ++*by) {
        if (text == NULL || pmk_same_name(pmk_text_of(text), grouping_names[*by]))
            return 0;
    }
    return pmk_fail(problem, PMK_BAD_INPUT,
                    "--by takes function, line, file, task, caller or symbol, not '%s'", text);
}

const char *grouping_name(enum grouping by)
{
    return grouping_names[by];
}

bool grouping_has_calls(enum grouping by)
{
    return by == BY_FUNCTION || by == BY_CALLER || by == BY_SYMBOL;
}

/* Functions of one name and image are one, such as a function and its inlined copies; unless
 * several have a home, as static ones do. Returns the one that stands for each. */
static uint32_t *label_functions(share_table *made, const profile *of)
{
    size_t length = made->label_count = of->function_keys.count;
    uint32_t *leaders = allocate(length, sizeof *leaders);
    uint32_t *firsts = allocate(length, sizeof *firsts);
    uint32_t *homes = allocate(length, sizeof *homes);
    call_tree names = {0};
    made->labels = allocate(length, sizeof *made->labels);
    for (uint32_t index = (uint32_t)length; index-- > 0;) {
        const profile_function *each = &of->functions[index];
        uint32_t name = leaders[index] = tree_child(&names, TREE_TOP, each->image, each->name);
        firsts[name] = index;
        homes[name] += each->home != 0;
    }
    for (uint32_t index = 0; index < length; index++) {
        const char *name = profile_function_name(of, index);
        const char *home = profile_text(of, of->functions[index].home);
        bool shared = homes[leaders[index]] > 1;
        made->labels[index] =
            shared && home != NULL ? format_string("%s (%s)", name, home) : copy_string(name);
        leaders[index] = shared ? index : firsts[leaders[index]];
    }
    tree_free(&names);
    free(firsts);
    free(homes);
    return leaders;
}

static void portion_add(portion *to, const portion *more)
{
    to->samples += more->samples;
    to->weight += more->weight;
    to->squares += more->squares;
}

/* The samples of one stack are taken to weigh the same. */
static portion portion_of(const amount *own)
{
    double weight = (double)own->weight;
    return (portion){own->samples, own->weight,
                     own->samples != 0 ? weight * weight / (double)own->samples : 0};
}

typedef struct grouper {
    share_table *into;
    const profile *of;
    enum grouping by;
    bool roots_are_tasks;
    uint32_t *leaders; /* by function */
    call_tree keys;    /* numbers the rows */
    uint32_t *row_of;  /* by node; TREE_TOP for none */
    portion *below;    /* by node: its own and all that it calls */
    uint32_t *entered; /* by row: how often it is on the stack being visited */
} grouper;

/* Returns the row with that key, and whether it is new. */
static bool find_row(grouper *self, uint32_t node, uint32_t kind, uint64_t value, share_row **row)
{
    share_table *into = self->into;
    uint32_t number = self->row_of[node] = tree_child(&self->keys, TREE_TOP, kind, value);
    bool is_new = number == into->count;
    if (is_new) {
        into->rows = room_for_next(into->rows, number, sizeof *into->rows);
        into->rows[into->count++] = (share_row){0};
    }
    *row = &into->rows[number];
    return is_new;
}

/* Where the way of sampling names no task, the function that a whole stack begins with does. */
static bool roots_are_tasks(const profile *of)
{
    for (uint32_t node = 0; node < of->tree.count; node++) {
        if (of->tree.nodes[node].kind == NODE_TASK)
            return false;
    }
    return of->facts.has_stacks;
}

/* Samples with no task stay in their special row, if they have one. */
static void group_by_task(grouper *self, uint32_t node)
{
    const tree_node *at = &self->of->tree.nodes[node];
    const profile_place *place = profile_place_at(self->of, node);
    uint32_t name = place != NULL ? self->of->functions[place->function].name : (uint32_t)at->value;
    share_row *row;
    if (at->parent != TREE_TOP) {
        self->row_of[node] = self->row_of[at->parent];
        return;
    }
    if (place != NULL && !self->roots_are_tasks &&
        (!is_special_name(profile_text(self->of, name)) || at->own.samples == 0))
        name = 0;
    if (find_row(self, node, 0, name, &row))
        row->name = name != 0 ? profile_text(self->of, name) : "[no task]";
}

static void group_by_file(grouper *self, uint32_t node, const profile_place *place)
{
    const profile *of = self->of;
    const profile_function *function = &of->functions[place->function];
    bool special = is_special_name(profile_text(of, function->name));
    uint32_t name = place->file != 0 ? place->file : special ? function->name : 0;
    share_row *row;
    if (!find_row(self, node, function->image, name, &row))
        return;
    row->name = name != 0 ? profile_text(of, name) : "[no file]";
    row->image = profile_text(of, function->image);
}

static void group_by_function(grouper *self, uint32_t node, const profile_place *place)
{
    const profile *of = self->of;
    uint32_t parent = of->tree.nodes[node].parent;
    const profile_place *caller =
        self->by == BY_CALLER && parent != TREE_TOP ? profile_place_at(of, parent) : NULL;
    uint64_t detail = self->by == BY_LINE ? (uint64_t)place->file << 32 | place->line
                      : caller != NULL    ? (uint64_t)self->leaders[caller->function] + 1
                                          : 0;
    share_row *row;
    if (!find_row(self, node, self->leaders[place->function], detail, &row))
        return;
    row->name = self->into->labels[place->function];
    row->image = profile_text(of, of->functions[place->function].image);
    row->caller = caller != NULL ? self->into->labels[caller->function] : NULL;
    if (self->by == BY_LINE) {
        row->file_text = place->file;
        row->file = profile_text(of, place->file);
        row->line = place->line;
    }
}

static void group(grouper *self, uint32_t node)
{
    const profile_place *place = profile_place_at(self->of, node);
    uint32_t parent = self->of->tree.nodes[node].parent;
    bool by_symbol = self->by == BY_SYMBOL || self->by == BY_SYMBOL_NAME;
    share_row *row;
    if (self->by == BY_TASK)
        group_by_task(self, node);
    else if (place == NULL)
        self->row_of[node] = TREE_TOP;
    else if (by_symbol && is_inlined_at(self->of, node))
        self->row_of[node] = self->row_of[parent];
    else if (self->by == BY_FILE)
        group_by_file(self, node, place);
    else if (self->by < BY_NAME)
        group_by_function(self, node, place);
    else if (find_row(self, node, 0, self->of->functions[place->function].name, &row))
        row->name = profile_function_name(self->of, place->function);
    if (!by_symbol && is_inlined_at(self->of, node))
        self->into->rows[self->row_of[node]].inlined = true;
}

static void count_node(void *user, uint32_t node, bool entering)
{
    grouper *self = user;
    uint32_t number = self->row_of[node];
    if (number == TREE_TOP)
        return;
    if (!entering) {
        self->entered[number]--;
        return;
    }
    const amount *own = &self->of->tree.nodes[node].own;
    share_row *row = &self->into->rows[number];
    portion part = portion_of(own);
    portion_add(&row->self, &part);
    row->calls += own->calls;
    if (self->entered[number]++ == 0)
        portion_add(&row->total, &self->below[node]);
}

static int descending(uint64_t one, uint64_t other)
{
    return (one < other) - (one > other);
}

static int by_text(const char *one, const char *other)
{
    return strcmp(one != NULL ? one : "", other != NULL ? other : "");
}

static int hottest_first(const void *left, const void *right)
{
    const share_row *one = left;
    const share_row *other = right;
    int order = descending(one->self.weight, other->self.weight);
    order = order != 0 ? order : descending(one->total.weight, other->total.weight);
    order = order != 0 ? order : by_text(one->name, other->name);
    order = order != 0 ? order : by_text(one->caller, other->caller);
    order = order != 0 ? order : by_text(one->file, other->file);
    order = order != 0 ? order : by_text(one->image, other->image);
    return order != 0 ? order : descending(other->line, one->line);
}

void shares_of(share_table *made, const profile *of, enum grouping by)
{
    const call_tree *tree = &of->tree;
    grouper self = {.into = made, .of = of, .by = by, .roots_are_tasks = roots_are_tasks(of)};
    *made = (share_table){.exact = of->facts.exact};
    self.leaders = label_functions(made, of);
    self.row_of = allocate(tree->count, sizeof *self.row_of);
    self.below = allocate(tree->count, sizeof *self.below);
    for (uint32_t node = 0; node < tree->count; node++)
        group(&self, node);
    for (uint32_t node = tree->count; node-- > 0;) {
        uint32_t parent = tree->nodes[node].parent;
        portion own = portion_of(&tree->nodes[node].own);
        portion_add(&self.below[node], &own);
        portion_add(parent != TREE_TOP ? &self.below[parent] : &made->all, &self.below[node]);
    }
    self.entered = allocate(made->count, sizeof *self.entered);
    tree_walk(tree, count_node, &self);
    if (made->count > 0)
        qsort(made->rows, made->count, sizeof *made->rows, hottest_first);
    tree_free(&self.keys);
    free(self.leaders);
    free(self.row_of);
    free(self.below);
    free(self.entered);
}

void shares_free(share_table *gone)
{
    for (size_t index = 0; index < gone->label_count; index++)
        free(gone->labels[index]);
    free(gone->labels);
    free(gone->rows);
    *gone = (share_table){0};
}

double share_of(const share_table *in, const portion *part)
{
    return in->all.weight != 0 ? (double)part->weight / (double)in->all.weight : 0;
}

double effective_samples(const portion *all)
{
    return all->squares > 0 ? (double)all->weight * (double)all->weight / all->squares : 0;
}

/* The farther end of Wilson's interval, which unlike the usual one holds near 0 and 1; and half
 * a sample, as counts are whole. Samples of unequal weight count as the number of equal ones that
 * would give the same variance. */
double share_margin(const share_table *in, const portion *part)
{
    const double z = Z_95;
    double share = share_of(in, part);
    double rest = 1 - share;
    double samples = effective_samples(&in->all);
    if (in->exact || samples == 0)
        return 0;
    double whole = (double)in->all.weight;
    double variance =
        (rest * rest * part->squares + share * share * (in->all.squares - part->squares)) /
        (whole * whole);
    if (variance > 0 && share * rest > 0)
        samples = fmin(samples, share * rest / variance);
    double pull = z * z / samples;
    double middle = (share + pull / 2) / (1 + pull);
    return fabs(middle - share) + 0.5 / samples +
           z * sqrt(share * rest / samples + pull / (4 * samples)) / (1 + pull);
}
