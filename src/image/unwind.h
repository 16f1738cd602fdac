/* The call stack of a halted core. Where a caller cannot be known for sure, the stack is cut short.
 */
#ifndef PMK_IMAGE_UNWIND_H
#define PMK_IMAGE_UNWIND_H

#include "image/stack_frame.h"

enum {
    DEEPEST_STACK = 256
};

typedef struct call_stack {
    /* The innermost first. Each lies within its instruction: a caller's is one less than the return
     * address. There are none if the PC could not be read. */
    uint64_t addresses[DEEPEST_STACK];
    size_t depth;
    bool cut_short; /* or else it ends at main(), the entry point or the start of a task */
    bool asleep;    /* the core was waiting for an interrupt or an event */
} call_stack;

typedef struct unwinder unwinder;

/* The file must outlast it. */
unwinder *unwinder_open(const elf_file *elf, bool is_cortex_m);
void unwinder_close(unwinder *self);

/* A sentence on why the file gives few whole stacks, or null. */
const char *unwinder_shortfall(const unwinder *self);

void unwind(unwinder *self, const halted_core *core, call_stack *stack);

#endif
