/* A profile's stacks as a flame graph has them: by function, with its lines taken together. */
#ifndef PMK_PROFILE_FRAMES_H
#define PMK_PROFILE_FRAMES_H

#include "profile/shares.h"

/* A node's value numbers one of `names`. Siblings are in the order of their names. */
typedef struct frame_tree {
    call_tree tree;
    names_index names;
} frame_tree;

/* By task, a stack starts with its task; by line and by file, those are the frames. */
void frames_of(frame_tree *made, const profile *of, enum grouping by);
void frames_free(frame_tree *gone);

#endif
