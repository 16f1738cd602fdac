/* Folded stacks, as flamegraph.pl and speedscope read them: "main;outer;leaf N". */
#include <string.h>

#include "profile/frames.h"
#include "profile/write.h"

typedef struct folder {
    frame_tree frames;
    buffer stack; /* each frame with a semicolon after it */
    buffer *to;
} folder;

static void fold(void *user, uint32_t number, bool entering)
{
    folder *self = user;
    const tree_node *node = &self->frames.tree.nodes[number];
    buffer *stack = &self->stack;
    size_t length = stack->length;
    if (!entering) {
        while (--length > 0 && stack->text[length - 1] != ';')
            continue;
        buffer_cut(stack, length);
        return;
    }
    buffer_put(stack, self->frames.names.keys[node->value]);
    /* The format has no escapes, and Rust's array types have semicolons. */
    for (; length < stack->length; length++) {
        if (stack->text[length] == ';')
            stack->text[length] = ':';
    }
    if (node->own.samples != 0) {
        buffer_add(self->to, stack->text, stack->length);
        buffer_put(self->to, " ");
        buffer_unsigned(self->to, node->own.samples);
        buffer_put(self->to, "\n");
    }
    buffer_put(stack, ";");
}

void write_profile_folded(const profile *shown, const profile_view *view, buffer *to)
{
    folder self = {.to = to};
    share_table shares;
    frames_of(&self.frames, shown, view->by);
    tree_walk(&self.frames.tree, fold, &self);
    frames_free(&self.frames);
    buffer_free(&self.stack);
    shares_of(&shares, shown, BY_TASK);
    if (effective_samples(&shares.all) < 0.8 * (double)shares.all.samples)
        note("folded stacks count samples, and these stand for unequal numbers of events: sample "
             "with -c, or use --format html or pprof");
    shares_free(&shares);
}
