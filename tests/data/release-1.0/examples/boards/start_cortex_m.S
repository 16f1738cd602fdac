/* Start-up for Cortex-M. A program may define systick_handler; any other exception exits with 99. */
    .syntax unified
    .thumb
    .section .vectors, "ax"
    .word stack_top
    .word _start
    .rept 13
    .word unexpected
    .endr
    .word systick_handler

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

    .weak systick_handler
    .thumb_func
systick_handler:
    .thumb_func
unexpected:
    movs r0, #99
    bl board_exit

    .global semihosting_call
    .thumb_func
semihosting_call:
    bkpt 0xab
    bx lr
