/* Code from -Wl,--defsym=ram_start=ADDRESS, and data in RAM, with a stack for each of two cores. */
ENTRY(_start)
SECTIONS
{
    . = ram_start;
    .text : { KEEP(*(.vectors)) *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    .ARM.exidx : { *(.ARM.exidx*) }
    data_image = ALIGN(4);
    .data 0x20000000 : AT(data_image) {
        data_start = .;
        *(.data .data.*)
        . = ALIGN(4);
        data_end = .;
    }
    .bss ALIGN(16) (NOLOAD) : {
        bss_start = .;
        *(.bss .bss.* COMMON)
        . = ALIGN(16);
        bss_end = .;
    }
    stack_top = bss_end + 0x8000;
    second_stack_top = stack_top + 0x8000;
    /DISCARD/ : { *(.eh_frame .note.*) }
}
