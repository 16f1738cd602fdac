/* Start-up for Cortex-A and -R in AArch32. main() runs in Supervisor mode with interrupts masked.
 * A program may define irq_handler and svc_handler; any other exception exits with 99. */
    .syntax unified
    .arm
    .section .vectors, "ax"
    .global _start
_start:
    b reset
    b unexpected
    ldr pc, =svc_handler
    b unexpected
    b unexpected
    b unexpected
    ldr pc, =irq_handler
    b unexpected

reset:
#if __ARM_ARCH_PROFILE == 'A'
    ldr r0, =_start
    mcr p15, 0, r0, c12, c0, 0 /* VBAR */
#endif
    msr cpsr_c, #0xD2 /* IRQ */
    ldr sp, =stack_top - 0xA000
    msr cpsr_c, #0xDF /* System and User */
    ldr sp, =stack_top - 0x8000
    msr cpsr_c, #0xD3 /* Supervisor */
    ldr sp, =stack_top
    ldr r0, =bss_start
    ldr r1, =bss_end
    mov r2, #0
1:  cmp r0, r1
    strlo r2, [r0], #4
    blo 1b
    ldr r1, =main
    blx r1
    b leave

    .weak irq_handler, svc_handler
irq_handler:
svc_handler:
unexpected:
    msr cpsr_c, #0xD3
    mov r0, #99
leave:
    ldr r1, =board_exit
    bx r1

    .global semihosting_call
    .type semihosting_call, %function
semihosting_call:
    push {r4, lr}
    svc #0x123456
    pop {r4, pc}
