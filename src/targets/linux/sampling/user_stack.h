/* A process's stack, from the kernel's walk along its frame pointers.
 *
 * That walk leaves out the caller of each function that sets up no frame, as leaf functions and
 * most of the C library do. So on x86-64 a sample also has the top of the stack, which is unwound
 * by the frame tables as far as it goes; and on AArch64 it has the link register. */
#ifndef PMK_TARGETS_LINUX_SAMPLING_USER_STACK_H
#define PMK_TARGETS_LINUX_SAMPLING_USER_STACK_H

#include <linux/perf_event.h>

#include "targets/linux/sampling/processes.h"

/* Zeroed, with `processes` filled in, it is ready. */
typedef struct user_walker {
    process_table *processes;
    call_tree seen; /* numbers the addresses that were looked up */
    struct code_facts *facts;
} user_walker;

/* What the kernel gave of one sample. */
typedef struct user_sample {
    task_id task;
    const uint64_t *chain; /* the PC, and then return addresses */
    size_t chain_length;
    const uint64_t *registers; /* those that were requested; or null */
    const uint64_t *stack;     /* from the stack pointer up */
    size_t stack_size;         /* in bytes */
} user_sample;

/* Where its frames go, the innermost first. */
typedef struct frame_list {
    uint64_t *addresses;
    uint32_t *images;
    size_t count, room;
} frame_list;

/* Asks for the registers and the stack; for less of it where samples may come `in_floods`. */
void user_stack_request(struct perf_event_attr *attributes, bool in_floods);

/* Appends the frames up to main() or the start of a thread. Returns whether it got that far. */
bool user_stack_walk(user_walker *self, const user_sample *sample, frame_list *into);
void user_walker_free(user_walker *gone);

#endif
