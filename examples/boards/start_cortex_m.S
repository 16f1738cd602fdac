/* Start-up for Cortex-M. A program may define the weak handlers; any other exception exits with 99. */
    .syntax unified
    .thumb
    .section .vectors, "ax"
    .word stack_top
    .word _start
    .word unexpected, fault_handler
    .rept 7
    .word unexpected
    .endr
    .word svc_handler, unexpected, unexpected, pendsv_handler, systick_handler
    .rept 32
    .word irq_handler
    .endr

    .global _start
    .thumb_func
_start:
    ldr r0, =bss_start
    ldr r1, =bss_end
    movs r2, #0
1:  cmp r0, r1
    bhs 2f
    stmia r0!, {r2}
    b 1b
2:  bl main
    bl board_exit

    .irp handler, fault_handler, svc_handler, pendsv_handler, systick_handler, irq_handler
    .weak \handler
    .thumb_func
\handler:
    .endr
    .thumb_func
unexpected:
    movs r0, #99
    bl board_exit

    .global semihosting_call
    .thumb_func
semihosting_call:
    bkpt 0xab
    bx lr
