#include "profile/frames.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static size_t name_of_place(frame_tree *in, const profile *of, const profile_place *place,
                            enum grouping by)
{
    const char *function = profile_function_name(of, place->function);
    const char *file = profile_text(of, place->file);
    if (file == NULL || (by != BY_LINE && by != BY_FILE))
        return names_index_add(&in->names, function);
    if (by == BY_FILE)
        return names_index_add(&in->names, file);
    const char *slash = strrchr(file, '/');
    char *name = format_string("%s (%s:%" PRIu32 ")", function, slash != NULL ? slash + 1 : file,
                               place->line);
    size_t number = names_index_add(&in->names, name);
    free(name);
    return number;
}

typedef struct sort_item {
    uint32_t depth, node, caller;
    const char *name;
} sort_item;

static int by_depth_and_name(const void *left, const void *right)
{
    const sort_item *one = left;
    const sort_item *other = right;
    if (one->depth != other->depth)
        return one->depth < other->depth ? -1 : 1;
    return one->name != other->name ? strcmp(one->name, other->name) : 0;
}

void frames_of(frame_tree *made, const profile *of, enum grouping by)
{
    const call_tree *tree = &of->tree;
    size_t *place_names = allocate(of->place_keys.count, sizeof *place_names);
    sort_item *order = allocate(tree->count, sizeof *order);
    uint32_t *frames = allocate(tree->count, sizeof *frames);
    *made = (frame_tree){0};
    for (size_t index = 0; index < of->place_keys.count; index++)
        place_names[index] = name_of_place(made, of, &of->places[index], by);
    for (uint32_t index = 0; index < tree->count; index++) {
        const tree_node *node = &tree->nodes[index];
        size_t name = node->kind == NODE_PLACE
                          ? place_names[node->value]
                          : names_index_add(&made->names, of->texts.keys[node->value]);
        /* A task that is left out must not set its stacks apart from those without one. */
        uint32_t depth = node->parent != TREE_TOP ? order[node->parent].depth + 1
                                                  : node->kind == NODE_PLACE || by == BY_TASK;
        if (by == BY_SYMBOL && is_inlined_at(of, index)) {
            /* It sorts as its holder does, and so becomes the same frame. */
            order[index] = order[node->parent];
            order[index].node = index;
            frames[index] = frames[node->parent];
            continue;
        }
        order[index] = (sort_item){depth, index, node->parent, made->names.keys[name]};
        frames[index] = (uint32_t)name;
    }
    qsort(order, tree->count, sizeof *order, by_depth_and_name);
    /* Each node's entry in `frames` turns from its name into its frame. */
    for (uint32_t index = 0; index < tree->count; index++) {
        const tree_node *node = &tree->nodes[order[index].node];
        uint32_t *frame = &frames[order[index].node];
        uint32_t parent = order[index].caller != TREE_TOP ? frames[order[index].caller] : TREE_TOP;
        *frame = order[index].depth > 0 ? tree_child(&made->tree, parent, 0, *frame) : TREE_TOP;
        if (*frame != TREE_TOP)
            amount_add(&made->tree.nodes[*frame].own, &node->own);
    }
    free(place_names);
    free(order);
    free(frames);
}

void frames_free(frame_tree *gone)
{
    tree_free(&gone->tree);
    names_index_free(&gone->names);
}
