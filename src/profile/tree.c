#include "profile/tree.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

void amount_add(amount *to, const amount *more)
{
    to->samples = saturating_sum(to->samples, more->samples);
    to->weight = saturating_sum(to->weight, more->weight);
    to->calls = saturating_sum(to->calls, more->calls);
}

static uint32_t *slot_of(const call_tree *in, uint32_t parent, uint32_t kind, uint64_t value)
{
    const uint64_t golden = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash = (value * golden ^ ((uint64_t)kind << 32 | parent)) * golden;
    for (size_t at = (size_t)(hash ^ hash >> 32);; at++) {
        uint32_t *slot = &in->slots[at & (in->slot_count - 1)];
        if (*slot == 0)
            return slot;
        const tree_node *node = &in->nodes[*slot - 1];
        if (node->value == value && node->parent == parent && node->kind == kind)
            return slot;
    }
}

static void grow(call_tree *tree)
{
    if (tree->count >= UINT32_MAX / 4)
        out_of_memory();
    free(tree->slots);
    tree->slots = NULL;
    tree->slot_count = tree->count > 0 ? (size_t)tree->count * 4 : 64;
    tree->nodes = reallocate(tree->nodes, tree->slot_count / 2, sizeof *tree->nodes);
    tree->slots = allocate(tree->slot_count, sizeof *tree->slots);
    for (uint32_t index = 0; index < tree->count; index++) {
        const tree_node *node = &tree->nodes[index];
        *slot_of(tree, node->parent, node->kind, node->value) = index + 1;
    }
}

uint32_t tree_child(call_tree *in, uint32_t parent, uint32_t kind, uint64_t value)
{
    assert(parent == TREE_TOP || parent < in->count);
    if (in->count >= in->slot_count / 2)
        grow(in);
    uint32_t *slot = slot_of(in, parent, kind, value);
    if (*slot == 0) {
        in->nodes[in->count] = (tree_node){.parent = parent, .kind = kind, .value = value};
        *slot = ++in->count;
    }
    return *slot - 1;
}

void tree_free(call_tree *gone)
{
    free(gone->nodes);
    free(gone->slots);
    *gone = (call_tree){0};
}

void tree_walk(const call_tree *tree, tree_visitor visit, void *user)
{
    struct {
        uint32_t first_child, next_sibling;
    } *links = allocate(tree->count, sizeof *links);
    uint32_t at = TREE_TOP;
    memset(links, 0xFF, tree->count * sizeof *links);
    for (uint32_t index = tree->count; index-- > 0;) {
        uint32_t parent = tree->nodes[index].parent;
        uint32_t *first = parent == TREE_TOP ? &at : &links[parent].first_child;
        links[index].next_sibling = *first;
        *first = index;
    }
    for (bool entering = true; at != TREE_TOP;) {
        visit(user, at, entering);
        if (entering && links[at].first_child != TREE_TOP) {
            at = links[at].first_child;
        } else if (entering) {
            entering = false;
        } else {
            entering = links[at].next_sibling != TREE_TOP;
            at = entering ? links[at].next_sibling : tree->nodes[at].parent;
        }
    }
    free(links);
}
