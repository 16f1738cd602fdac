/* Stacks, as a tree of frames that never change. So one pointer is a whole stack, and saving a
 * task's stack costs a copy of it. A visit counts the runs of one block on one stack. */
#ifndef PMK_PLUGIN_FRAMES_H
#define PMK_PLUGIN_FRAMES_H

#include "targets/qemu/plugin/blocks.h"

typedef struct frame frame;

/* A frame is a place that was called from. Which function runs in it is told by the blocks. */
struct frame {
    const frame *parent; /* null for a root */
    const frame *base;   /* the one whose return this will make: itself, but for a tail call */
    enum record_kind kind;
    uint32_t record;

    /* For a root, whether it began in the middle of a symbol, as a vector or a boot ROM does. */
    bool began_midway;

    /* For a call. */
    bool is_indirect;
    const function *caller;
    uint64_t site, return_address;

    /* Once another stack's registers have been loaded: the base frame that saved them, or
     * &unknown_frame. `plain` is then this frame as it was before, and otherwise itself. */
    const frame *restored, *plain;
};

extern const frame unknown_frame;

typedef struct visit visit;

struct visit {
    /* What runs for each block is first, in one cache line. */
    uint64_t *count;
    uint64_t checkpoints; /* the block's */
    struct successor {
        const block *block;
        visit *visit;
    } next[2];

    const frame *frame;
    const block *block;
    bool entered;
};

void frames_start(exchange_header *shared);

const frame *frame_root(enum record_kind kind, const block *first);

/* The frame that the last instruction of `from` makes, as a call or as a tail call. */
const frame *frame_call(const frame *parent, const block *from, bool is_tail);

/* `at`, once it has loaded the registers that were saved in `saver`; null is an unknown place. */
const frame *frame_restore(const frame *at, const frame *saver);

/* Each core has its own visits, so that counting needs no lock. */
visit *visit_of(unsigned core, const frame *in, const block *of, bool entered);

#endif
