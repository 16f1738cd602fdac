/* Start-up for RISC-V in machine mode, with interrupts masked. Any trap exits with 99. */
    .section .vectors, "ax"
    .global _start
_start:
    la sp, stack_top
    la t0, unexpected
    csrw mtvec, t0
    la t0, bss_start
    la t1, bss_end
1:  bgeu t0, t1, 2f
    sw zero, 0(t0)
    addi t0, t0, 4
    j 1b
2:  call main
    tail board_exit

    .balign 4
unexpected:
    li a0, 99
    tail board_exit
