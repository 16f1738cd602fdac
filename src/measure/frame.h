/* One call of a function: where it will return to, and telling that return from any other. */
#ifndef PMK_MEASURE_FRAME_H
#define PMK_MEASURE_FRAME_H

#include "targets/run_control.h"

enum {
    MOST_STACK_SWITCHES = 2
};

typedef struct call_frame {
    /* Where it returns to; then, if known, a place that shows that it will not return there; then,
     * in a handler, the places that follow a write to the process stack pointer. */
    breakpoint points[2 + MOST_STACK_SWITCHES];
    size_t point_count;
    uint64_t return_sp;
    bool is_exception; /* a handler, whose return address is in a frame that the core stacked */
    bool has_switched; /* to another task's frame, which may also hold the FPU's registers */
    breakpoint entry;
    uint64_t stacked_at;
} call_frame;

enum call_state {
    CALL_RUNNING,
    CALL_RETURNED,
    CALL_ABANDONED /* by longjmp, an exception or a switch of task */
};

/* With the core halted at the entry of a function of `size` bytes, or 0 if that is not known.
 * Returns 0 or -1. */
int frame_open(target *on, const breakpoint *entry, uint64_t size, call_frame *frame,
               pmk_problem *problem);

/* At any later halt. Returns enum call_state, or -1. */
int frame_check(target *on, call_frame *frame, pmk_problem *problem);

#endif
