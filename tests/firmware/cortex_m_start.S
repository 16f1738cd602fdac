/* Start-up for the simulated Cortex-M of support/running_chip.py. It works at any offset from where
 * it was linked. The second core waits until memory is ready, and then calls main1. */
    .syntax unified
    .thumb
    .cfi_sections .debug_frame
    .section .vectors, "ax"
    .global vectors
    .type vectors, %object
vectors:
    .word stack_top, _start
    .rept 9
    .word unexpected
    .endr
    .word svc_handler, unexpected, unexpected, pendsv_handler, systick_handler
    .word irq0_handler, irq1_handler
    .size vectors, . - vectors

    .macro begin name
    .global \name
    .type \name, %function
\name:
    .cfi_startproc
    .endm
    .macro end name
    .cfi_endproc
    .size \name, . - \name
    .endm

    begin _start
    .cfi_undefined lr
    ldr r0, =0xD0000000
    ldr r0, [r0]
    ldr r4, =memory_ready
    cmp r0, #0
    bne 5f
    adr r3, 7f
    ldr r0, [r3]
    add r3, r0
    ldr r0, =data_start
    ldr r1, =data_end
    b 2f
1:  ldmia r3!, {r2}
    stmia r0!, {r2}
2:  cmp r0, r1
    blo 1b
    ldr r0, =bss_start
    ldr r1, =bss_end
    movs r2, #0
3:  stmia r0!, {r2}
    cmp r0, r1
    blo 3b
    str r4, [r4]
    bl main
    bl board_exit
5:  ldr r0, =second_stack_top
    mov sp, r0
6:  ldr r0, [r4]
    cmp r0, r4
    bne 6b
    bl main1
    bl unexpected
    .balign 4
7:  .word data_image - 7b
    .ltorg
    end _start

    begin idle
    wfi
    b idle
    end idle

    begin unexpected
    b unexpected
    end unexpected

    begin semihosting_call
    bkpt 0xab
    bx lr
    end semihosting_call

    .weak main1
    .thumb_set main1, idle
    .irp name, svc_handler, pendsv_handler, systick_handler, irq0_handler, irq1_handler
    .weak \name
    .thumb_set \name, unexpected
    .endr

    .bss
    .balign 4
memory_ready:
    .space 4
