/* From stacks of addresses to stacks of functions and lines. */
#include <assert.h>
#include <stdlib.h>

#include "profile/profile.h"

enum {
    MINOR_PART = 20 /* of the samples */
};

/* The places at one address, the outermost first. */
typedef struct span {
    size_t first, count;
    bool is_part;
} span;

typedef struct resolver {
    profile *into;
    const stack_table *stacks;
    call_tree seen; /* numbers the distinct addresses, so that each is looked up once */
    span *spans;    /* by that number */
    uint32_t *places;
    size_t place_count;
} resolver;

static void add_place(resolver *self, const char *image, const code_place *found, bool inlined)
{
    profile *into = self->into;
    profile_function function = {.name = profile_add_text(into, found->function)};
    function.image = profile_add_text(into, image);
    function.home = profile_add_text(into, found->home);
    profile_place place = {profile_add_function(into, function), 0, found->line, inlined};
    place.file = profile_add_text(into, found->file);
    self->places = room_for_next(self->places, self->place_count, sizeof *self->places);
    self->places[self->place_count++] = profile_add_place(into, place);
}

static void add_special(resolver *self, enum special_row row)
{
    add_place(self, NULL, &(code_place){.function = special_row_name(row)}, false);
}

/* Returns whether it is in a part that was split off a function. */
static bool add_address(resolver *self, code_image *image, uint64_t address)
{
    code_place found[MOST_INLINED];
    size_t count = image->describe(image, address, found, &self->into->facts);
    assert(count <= MOST_INLINED);
    if (count == 0)
        add_special(self, ROW_OUTSIDE);
    for (size_t index = count; index-- > 0;) {
        char *unnamed = NULL;
        if (found[index].function == NULL || found[index].function[0] == '\0')
            found[index].function = unnamed = image->name != NULL
                                                  ? format_string("[no symbol in %s]", image->name)
                                                  : copy_string("[no symbol]");
        add_place(self, image->name, &found[index], index + 1 < count);
        free(unnamed);
    }
    return count > 0 && found[count - 1].is_part;
}

static span places_of(resolver *self, const tree_node *node)
{
    uint32_t known = self->seen.count;
    uint32_t number = tree_child(&self->seen, TREE_TOP, node->kind, node->value);
    if (number < known)
        return self->spans[number];
    size_t first = self->place_count;
    bool is_part = false;
    if (node->kind == STACK_SPECIAL)
        add_special(self, (enum special_row)node->value);
    else
        is_part = add_address(self, self->stacks->images[node->kind], node->value);
    self->spans = room_for_next(self->spans, known, sizeof *self->spans);
    return self->spans[number] = (span){first, self->place_count - first, is_part};
}

/* Going on from fir into fir.part.0 is no second call of fir. */
static uint64_t calls_of(resolver *self, const tree_node *node, span places)
{
    const profile *into = self->into;
    if (!places.is_part || node->parent == TREE_TOP)
        return node->own.calls;
    const tree_node *above = &self->stacks->tree.nodes[node->parent];
    if (above->kind == STACK_TASK)
        return node->own.calls;
    span caller = places_of(self, above);
    const profile_place *from = &into->places[self->places[caller.first + caller.count - 1]];
    const profile_place *to = &into->places[self->places[places.first]];
    bool goes_on = !caller.is_part && !from->inlined &&
                   into->functions[from->function].name == into->functions[to->function].name;
    return goes_on ? 0 : node->own.calls;
}

/* Returns the innermost of the nodes that stand for it. */
static uint32_t add_node(resolver *self, const tree_node *node, uint32_t parent)
{
    profile *into = self->into;
    if (node->kind == STACK_TASK)
        return tree_child(&into->tree, parent, NODE_TASK,
                          profile_add_text(into, self->stacks->tasks.keys[node->value]));
    span places = places_of(self, node);
    for (size_t index = 0; index < places.count; index++) {
        parent = tree_child(&into->tree, parent, NODE_PLACE, self->places[places.first + index]);
        /* What was called is the function that holds the inlined ones. */
        if (index == 0)
            profile_add_amount(into, parent, &(amount){.calls = calls_of(self, node, places)});
    }
    profile_add_amount(into, parent, &(amount){node->own.samples, node->own.weight, 0});
    return parent;
}

static void mark_minor_images(const stack_table *stacks)
{
    uint64_t *weights = allocate(stacks->image_count, sizeof *weights);
    for (uint32_t index = 0; index < stacks->tree.count; index++) {
        const tree_node *node = &stacks->tree.nodes[index];
        if (node->kind < stacks->image_count)
            weights[node->kind] += node->own.weight;
    }
    for (uint32_t index = 0; index < stacks->image_count; index++)
        stacks->images[index]->is_minor = weights[index] < stacks->total.weight / MINOR_PART;
    free(weights);
}

void profile_resolve(profile *made, const stack_table *stacks)
{
    resolver self = {.into = made, .stacks = stacks};
    uint32_t *resolved = allocate(stacks->tree.count, sizeof *resolved);
    profile_start(made, &stacks->facts);
    mark_minor_images(stacks);
    for (uint32_t index = 0; index < stacks->tree.count; index++) {
        const tree_node *node = &stacks->tree.nodes[index];
        resolved[index] =
            add_node(&self, node, node->parent != TREE_TOP ? resolved[node->parent] : TREE_TOP);
    }
    free(resolved);
    free(self.spans);
    free(self.places);
    tree_free(&self.seen);
}
