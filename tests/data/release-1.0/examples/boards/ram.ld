/* Everything in one RAM, whose address comes from -Wl,--defsym=ram_start=ADDRESS. */
ENTRY(_start)
SECTIONS
{
    . = ram_start;
    .text : { KEEP(*(.vectors)) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.* .srodata .srodata.* .sdata2 .sdata2.*) }
    .ARM.exidx : { *(.ARM.exidx*) }
    /* A page apart: an emulator retranslates code at each store to its page. */
    . = ALIGN(4096);
    .data : { *(.data .data.* .sdata .sdata.* .got .got.*) }
    .bss ALIGN(16) : {
        bss_start = .;
        *(.sbss .sbss.* .bss .bss.* COMMON)
        . = ALIGN(16);
        bss_end = .;
    }
    stack_top = bss_end + 0x10000;
    /DISCARD/ : { *(.eh_frame .note.*) }
}
