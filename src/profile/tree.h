/* Stacks that share their callers, as a tree. Its memory follows the number of distinct stacks. */
#ifndef PMK_PROFILE_TREE_H
#define PMK_PROFILE_TREE_H

#include "util/util.h"

typedef struct amount {
    uint64_t samples; /* or instructions, when exact */
    uint64_t weight;  /* the events that they stand for */
    uint64_t calls;
} amount;

/* Each sum stops at 2^64 - 1. */
void amount_add(amount *to, const amount *more);

#define TREE_TOP UINT32_MAX /* the parent of the outermost nodes */

/* The tree's owner says what `kind` and `value` mean. Together they tell siblings apart. */
typedef struct tree_node {
    uint32_t parent, kind;
    uint64_t value;
    amount own; /* of the stack that ends here */
} tree_node;

/* Zeroed, it is empty. A parent comes before its children. */
typedef struct call_tree {
    tree_node *nodes;
    uint32_t count;
    uint32_t *slots; /* a hash table of node numbers plus one */
    size_t slot_count;
} call_tree;

/* The number of that child, which is added if it is new. Adding may move `nodes`. */
uint32_t tree_child(call_tree *in, uint32_t parent, uint32_t kind, uint64_t value);
void tree_free(call_tree *gone);

/* Visits each node before its children, with `entering` set, and again after them. Siblings come in
 * the order of their numbers. It does not recurse, so a tree may be of any depth. */
typedef void (*tree_visitor)(void *user, uint32_t node, bool entering);
void tree_walk(const call_tree *tree, tree_visitor visit, void *user);

#endif
