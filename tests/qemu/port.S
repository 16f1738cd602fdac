/* See port.h. Each architecture's task switch is written as its usual kernels write theirs. */
    .macro begin name
    .global \name
    .type \name, %function
\name:
    .endm
    .macro end name
    .size \name, . - \name
    .endm
    .text

#if defined(__riscv)
#if __riscv_xlen == 64
#define LOAD ld
#define STORE sd
#else
#define LOAD lw
#define STORE sw
#endif
#define SIZE (__riscv_xlen / 8)
    .macro callee_saved move, base
    \move ra, 0(\base)
    .irp number, 0, 1
    \move s\number, (\number + 2) * SIZE(\base)
    .endr
#ifndef __riscv_32e
    .irp number, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
    \move s\number, (\number + 2) * SIZE(\base)
    .endr
#endif
    .endm
    .macro all move
    .irp number, 1, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    \move x\number, \number * SIZE(sp)
    .endr
#ifndef __riscv_32e
    .irp number, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    \move x\number, \number * SIZE(sp)
    .endr
#endif
    .endm

    begin save_place
    callee_saved STORE, a0
    STORE sp, SIZE(a0)
    li a0, 0
    ret
    end save_place

    begin go_back
    callee_saved LOAD, a0
    LOAD sp, SIZE(a0)
    li a0, 1
    ret
    end go_back

    begin swap_stacks
    addi sp, sp, -16 * SIZE
    callee_saved STORE, sp
    STORE sp, 0(a0)
    mv sp, a1
    callee_saved LOAD, sp
    addi sp, sp, 16 * SIZE
    ret
    end swap_stacks

    begin faulty
    addi a1, a1, 1
    lw t0, 0(a0)
    lw a1, 0(sp)
    addi a1, a1, 1
    ret
    end faulty

    begin enable_interrupts
    la t0, trap
    csrw mtvec, t0
    li t0, 0x80
    csrs mie, t0
    csrsi mstatus, 8
    ret
    end enable_interrupts

    .balign 4
trap: /* plain labels, as in FreeRTOS */
    addi sp, sp, -32 * SIZE
    all STORE
    csrr t0, mstatus
    STORE t0, 2 * SIZE(sp)
    csrr t0, mepc
    csrr t1, mcause
    bltz t1, timer_trap
    addi t0, t0, 4
    STORE t0, 0(sp)
    j end_trap
timer_trap:
    STORE t0, 0(sp)
    mv a0, sp
    call schedule
    mv sp, a0
end_trap:
    LOAD t0, 0(sp)
    csrw mepc, t0
    LOAD t0, 2 * SIZE(sp)
    csrw mstatus, t0
    all LOAD
    addi sp, sp, 32 * SIZE
    mret

#elif defined(__aarch64__)
    .macro callee_saved move, base
    \move x19, x20, [\base, #0]
    \move x21, x22, [\base, #16]
    \move x23, x24, [\base, #32]
    \move x25, x26, [\base, #48]
    \move x27, x28, [\base, #64]
    \move x29, x30, [\base, #80]
    .endm
    .macro pair move, first, second
    \move x\first, x\second, [sp, #\first * 8]
    .endm
    .macro all move
    .irp both, "0,1", "2,3", "4,5", "6,7", "8,9", "10,11", "12,13", "14,15", "16,17", "18,19", \
        "20,21", "22,23", "24,25", "26,27", "28,29"
    pair \move, \both
    .endr
    .endm

    begin save_place
    callee_saved stp, x0
    mov x1, sp
    str x1, [x0, #96]
    mov x0, #0
    ret
    end save_place

    begin go_back
    callee_saved ldp, x0
    ldr x1, [x0, #96]
    mov sp, x1
    mov x0, #1
    br x30
    end go_back

    begin swap_stacks
    sub sp, sp, #96
    callee_saved stp, sp
    mov x2, sp
    str x2, [x0]
    mov sp, x1
    callee_saved ldp, sp
    add sp, sp, #96
    ret
    end swap_stacks

    begin faulty
    add x1, x1, #1
    ldr w1, [x0]
    ldr x1, [sp]
    add x1, x1, #1
    ret
    end faulty

    begin enable_interrupts
    adr x0, own_vectors
    msr vbar_el1, x0
    msr daifclr, #2
    ret
    end enable_interrupts

    .balign 2048
own_vectors:
    .skip 0x200
    mrs x1, elr_el1 /* the handler is in the vector itself */
    add x1, x1, #4
    msr elr_el1, x1
    eret
    .balign 0x80
    sub sp, sp, #34 * 8
    b timer_trap

    begin timer_trap
    all stp
    str x30, [sp, #240]
    mrs x0, elr_el1
    mrs x1, spsr_el1
    stp x0, x1, [sp, #256]
    mov x0, sp
    bl schedule
    mov sp, x0
    ldp x0, x1, [sp, #256]
    msr elr_el1, x0
    msr spsr_el1, x1
    all ldp
    ldr x30, [sp, #240]
    add sp, sp, #34 * 8
    eret
    end timer_trap

#else
    .syntax unified
#ifdef __thumb__
    .thumb
#endif
    begin faulty
    adds r1, #1
    ldr r1, [r0]
    ldr r1, [sp]
    adds r1, #1
    bx lr
    end faulty

#if __ARM_ARCH_ISA_THUMB == 1
    .macro lower
    mov r4, r8
    mov r5, r9
    mov r6, r10
    mov r7, r11
    .endm
    .macro raise
    mov r8, r4
    mov r9, r5
    mov r10, r6
    mov r11, r7
    .endm

    begin save_place
    stmia r0!, {r4-r7}
    mov r1, r8
    mov r2, r9
    mov r3, r10
    mov r4, r11
    mov r5, sp
    mov r6, lr
    stmia r0!, {r1-r6}
    subs r0, #40
    ldmia r0!, {r4-r7}
    movs r0, #0
    bx lr
    end save_place

    begin go_back
    adds r0, #16
    ldmia r0!, {r2-r6}
    mov r8, r2
    mov r9, r3
    mov r10, r4
    mov r11, r5
    mov sp, r6
    ldr r3, [r0]
    subs r0, #36
    ldmia r0!, {r4-r7}
    movs r0, #1
    bx r3
    end go_back

    begin swap_stacks
    push {r4-r7, lr}
    lower
    push {r4-r7}
    mov r2, sp
    str r2, [r0]
    mov sp, r1
    pop {r4-r7}
    raise
    pop {r4-r7, pc}
    end swap_stacks
#else
    begin save_place
    mov r12, sp
    stm r0, {r4-r12, lr}
    movs r0, #0
    bx lr
    end save_place

    begin go_back
    ldm r0, {r4-r12, lr}
    mov sp, r12
    movs r0, #1
    bx lr
    end go_back

#if __ARM_ARCH_PROFILE == 'M'
#define SWAPPED r4-r11
#else
#define SWAPPED r3-r11
#endif
    begin swap_stacks
    push {SWAPPED, lr}
    str sp, [r0]
    mov sp, r1
    pop {SWAPPED, pc}
    end swap_stacks
#endif

#if __ARM_ARCH_PROFILE == 'M'
#ifdef OWN_VECTORS /* handlers that the image's first table does not name */
#define fault_handler own_fault_handler
#define pendsv_handler own_pendsv_handler
#define systick_handler own_systick_handler
    .data
    .balign 256
own_vectors:
    .word 0, 0, 0, fault_handler, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, pendsv_handler, systick_handler
    .text
#endif

    /* Threads go on with the stack that they have, and handlers get another. */
    begin enable_interrupts
#ifdef OWN_VECTORS
    ldr r0, =0xE000ED08
    ldr r1, =own_vectors
    str r1, [r0]
#endif
    mov r0, sp
    msr psp, r0
    movs r0, #2
    msr control, r0
    isb
    ldr r0, =stack_top - 0x8000
    msr msp, r0
    bx lr
    end enable_interrupts

    begin systick_handler
    ldr r0, =0xE000ED04
    ldr r1, =1 << 28
    str r1, [r0]
    bx lr
    end systick_handler

    begin pendsv_handler
    mrs r0, psp
#if __ARM_ARCH_ISA_THUMB == 1
    subs r0, #32
    stmia r0!, {r4-r7}
    lower
    stmia r0!, {r4-r7}
    subs r0, #32
    bl schedule
    adds r0, #16
    ldmia r0!, {r4-r7}
    raise
    msr psp, r0
    subs r0, #32
    ldmia r0!, {r4-r7}
#else
    stmdb r0!, {r4-r11}
    bl schedule
    ldmia r0!, {r4-r11}
    msr psp, r0
#endif
    movs r0, #2
    mvns r0, r0
    bx r0
    end pendsv_handler

    begin fault_handler
    mrs r0, psp
    ldr r1, [r0, #24]
    adds r1, #2
    str r1, [r0, #24]
    bx lr
    end fault_handler
#else
    begin enable_interrupts
    ldr r0, =own_vectors
    mcr p15, 0, r0, c12, c0, 0
    cpsie i
    bx lr
    end enable_interrupts
    .ltorg

    .arm
    .balign 32
own_vectors:
    .skip 16
    b data_abort
    .skip 4
    ldr pc, =timer_trap
data_abort:
#ifdef __thumb__
    subs pc, lr, #6
#else
    subs pc, lr, #4
#endif

    begin timer_trap
    sub lr, lr, #4
    srsdb sp!, #0x13
    cps #0x13
    push {r0-r12, lr}
    mov r0, sp
    bic sp, sp, #7
    bl schedule
    mov sp, r0
    pop {r0-r12, lr}
    rfeia sp!
    end timer_trap
#endif
#endif
