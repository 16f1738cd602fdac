/* Three functions that take 10%, 30% and 60% of each round of exactly ROUND instructions, which is
 * a multiple of 20. It is for A32 and Thumb-2. */
#define TEXT(value) #value
#define NUMBER(value) TEXT(value)

/* clang-format off */
#define BEGIN(name) ".global " #name "\n.type " #name ", %function\n" #name ":\n.cfi_startproc\n"
#define END(name) ".cfi_endproc\n.size " #name ", . - " #name "\n"
/* With its call, and `spare` instructions that are left for the caller. */
#define LOOP(name, tenths, spare) \
    BEGIN(name) "movw r0, #(" NUMBER(ROUND) " * " #tenths " / 10 - 4 - " #spare ") / 2\n" \
    "1: subs r0, #1\n bne 1b\n nop\n bx lr\n" END(name)

__asm__(".syntax unified\n.cfi_sections .debug_frame\n.text\n"
        LOOP(tenth, 1, 0) LOOP(three_tenths, 3, 0) LOOP(six_tenths, 6, 2)
        BEGIN(main) "1: bl tenth\n bl three_tenths\n bl six_tenths\n nop\n b 1b\n" END(main));
/* clang-format on */
