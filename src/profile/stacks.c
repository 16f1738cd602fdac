#include "profile/stacks.h"

#include <assert.h>
#include <stdlib.h>

const char *special_row_name(enum special_row row)
{
    static const char *const names[] = {[ROW_LOST] = "[lost]",
                                        [ROW_OUTSIDE] = "[outside the image]",
                                        [ROW_ASLEEP] = "[asleep]",
                                        [ROW_HALTED] = "[halted]",
                                        [ROW_CUT_SHORT] = "[stack cut short]"};
    assert(row != ROW_OF_CODE && row < PMK_LENGTH(names));
    return names[row];
}

void stacks_add(stack_table *to, const stack_sample *seen)
{
    amount more = {seen->samples, seen->weight != 0 ? seen->weight : seen->samples, seen->calls};
    call_tree *tree = &to->tree;
    uint32_t node = TREE_TOP;
    assert(seen->depth > 0 || seen->row != ROW_OF_CODE);
    if (more.samples == 0 && more.calls == 0)
        return;
    if (seen->task != NULL)
        node = tree_child(tree, node, STACK_TASK, names_index_add(&to->tasks, seen->task));
    if (seen->cut_short)
        node = tree_child(tree, node, STACK_SPECIAL, ROW_CUT_SHORT);
    for (size_t index = seen->depth; index-- > 0;) {
        uint32_t image = seen->images != NULL ? seen->images[index] : 0;
        node = image < to->image_count ? tree_child(tree, node, image, seen->addresses[index])
                                       : tree_child(tree, node, STACK_SPECIAL, ROW_OUTSIDE);
    }
    if (seen->row != ROW_OF_CODE)
        node = tree_child(tree, node, STACK_SPECIAL, seen->row);
    amount_add(&tree->nodes[node].own, &more);
    amount_add(&to->total, &more);
}

void stacks_add_row(stack_table *to, enum special_row row, uint64_t samples)
{
    stacks_add(to, &(stack_sample){.row = row, .samples = samples});
}

uint32_t stacks_add_image(stack_table *to, code_image *image)
{
    to->images = reallocate(to->images, to->image_count + 1, sizeof(code_image *));
    to->images[to->image_count] = image;
    return to->image_count++;
}

void stacks_clear(stack_table *of)
{
    tree_free(&of->tree);
    names_index_free(&of->tasks);
    of->total = (amount){0};
}

void stacks_free(stack_table *gone)
{
    stacks_clear(gone);
    for (uint32_t index = 0; index < gone->image_count; index++)
        gone->images[index]->release(gone->images[index]);
    free(gone->images);
    facts_free(&gone->facts);
    *gone = (stack_table){0};
}
