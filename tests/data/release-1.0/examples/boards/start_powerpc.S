/* Start-up for 32-bit PowerPC. main() runs in supervisor mode with interrupts masked. */
    .section .vectors, "ax"
    .global _start
_start:
    lis 1, stack_top - 16@ha
    addi 1, 1, stack_top - 16@l
    lis 3, bss_start@ha
    addi 3, 3, bss_start@l
    lis 4, bss_end@ha
    addi 4, 4, bss_end@l
    li 0, 0
1:  cmplw 3, 4
    bge 2f
    stw 0, 0(3)
    addi 3, 3, 4
    b 1b
2:  bl main
    b board_exit

/* There are no exception vectors. This keeps a program's handler for a simulator to call. */
    .weak irq_handler
    .long irq_handler

    .section .note.GNU-stack, "", @progbits
