/* The call stack of a target's halted core. */
#ifndef PMK_MEASURE_HALTED_STACK_H
#define PMK_MEASURE_HALTED_STACK_H

#include "image/unwind.h"
#include "targets/run_control.h"

/* Fails if the stack has no address, or may mix two halts. Registers and memory that cannot be read
 * only cut it short. */
int read_halted_stack(target *on, unwinder *with, call_stack *stack, pmk_problem *problem);

#endif
