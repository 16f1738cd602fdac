/* Start-up for AArch64 at EL1, with interrupts masked. Any exception exits with 99. */
    .section .vectors, "ax"
    .global _start
_start:
    ldr x0, =stack_top
    mov sp, x0
    adr x0, vectors
    msr vbar_el1, x0
    mov x0, #(3 << 20) /* compilers use the vector registers */
    msr cpacr_el1, x0
    isb
    ldr x0, =bss_start
    ldr x1, =bss_end
1:  cmp x0, x1
    b.hs 2f
    str xzr, [x0], #8
    b 1b
2:  bl main
    b board_exit

    .global semihosting_call
    .type semihosting_call, %function
semihosting_call:
    hlt #0xf000
    ret

    .balign 2048
vectors:
    .rept 16
    mov x0, #99
    b board_exit
    .balign 128
    .endr
