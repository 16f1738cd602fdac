/* One call of a function: where it will return to, and telling that return from any other. */
#ifndef PMK_MEASURE_FRAME_H
#define PMK_MEASURE_FRAME_H

#include "targets/run_control.h"

typedef struct call_frame {
    /* Where it returns to; then, if known, a place that shows that it will not return there. */
    breakpoint points[2];
    size_t point_count;
    uint64_t return_sp;
    bool is_exception; /* a handler, whose return address is in a frame that the core stacked */
    breakpoint entry;
    uint64_t stacked_at;
} call_frame;

enum call_state {
    CALL_RUNNING,
    CALL_RETURNED,
    CALL_ABANDONED /* by longjmp, an exception or a switch of task */
};

/* With the core halted at the function's entry. Returns 0 or -1. */
int frame_open(target *on, const breakpoint *entry, call_frame *frame, pmk_problem *problem);

/* At any later halt. Returns enum call_state, or -1. */
int frame_check(target *on, call_frame *frame, pmk_problem *problem);

#endif
