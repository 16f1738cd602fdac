/* What a machine instruction does to the flow of control and to the stack. */
#ifndef PMK_IMAGE_INSTRUCTION_H
#define PMK_IMAGE_INSTRUCTION_H

#include "util/util.h"

enum flow {
    FLOW_NEXT,
    FLOW_WAIT,   /* for an interrupt or an event */
    FLOW_BRANCH, /* to `target`, or on */
    FLOW_JUMP,   /* a return is one too */
    FLOW_CALL,
    FLOW_TRAP_RETURN
};

enum {
    ARM_PC = 15, /* is among the loaded registers of a return by pop */
    NO_REGISTER = 255
};

/* Registers have their DWARF numbers. A condition on anything but a branch is ignored. */
typedef struct instruction {
    unsigned length;
    enum flow flow;
    bool has_target;
    uint64_t target;
    unsigned via; /* the register that a jump goes through, or NO_REGISTER */

    int64_t sp_change;
    /* Consecutive words that it loads, from this far above the stack pointer as it was before. */
    uint8_t loaded[16];
    unsigned load_count;
    int64_t load_offset;

    bool is_opaque; /* it stores on the stack, or does something else that is not described */
    bool sets_frame_pointer; /* to AArch64's frame record */
    bool defeats_trap_pc; /* where it occurs, RISC-V's mepc is no guide to the interrupted code */
    bool writes_process_sp, loads_floats; /* in Thumb: msr psp, and vldmia with write-back */
} instruction;

#endif
