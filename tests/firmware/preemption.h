/* Switching tasks on a Cortex-A15. Each interrupt saves the running task's registers on its stack,
 * and goes on with the frame that the program's schedule() returns. */
#ifndef TESTS_FIRMWARE_PREEMPTION_H
#define TESTS_FIRMWARE_PREEMPTION_H

#include <stdint.h>

enum {
    STACK_WORDS = 1024,
    FRAME_WORDS = 16, /* r0 to r12, lr, pc and cpsr */
    SUPERVISOR_WITH_INTERRUPTS = 0x53
};

uint32_t *schedule(uint32_t *frame);

__asm__(".global irq_handler\n"
        "irq_handler:\n"
        "    sub lr, lr, #4\n"
        "    srsdb sp!, #0x13\n"
        "    cps #0x13\n"
        "    push {r0-r12, lr}\n"
        "    mov r0, sp\n"
        "    bic sp, sp, #7\n"
        "    bl schedule\n"
        "    mov sp, r0\n"
        "    pop {r0-r12, lr}\n"
        "    rfeia sp!\n");

/* The frame from which a new task starts. */
static inline uint32_t *first_frame(uint32_t *stack, void (*entry)(void))
{
    uint32_t *frame = &stack[STACK_WORDS - FRAME_WORDS];
    frame[14] = (uint32_t)entry;
    frame[15] = SUPERVISOR_WITH_INTERRUPTS;
    return frame;
}

#endif
