/* A64, from the Armv8-A manual. */
#include "targets/qemu/plugin/instruction.h"

enum {
    MARKER = 28,
    FP = 29,
    LR = 30,
    SP = 31
};

static enum transfer through_register(uint32_t word)
{
    switch (bits(word, 21, 3)) {
    case 0:
        return bits(word, 5, 5) == LR ? RETURN : INDIRECT_JUMP;
    case 1:
        return INDIRECT_CALL;
    case 2:
        return RETURN;
    default:
        return EXCEPTION_RETURN;
    }
}

instruction decode_aarch64(const encoding *code)
{
    uint32_t word = code->word;
    unsigned first = bits(word, 0, 5);
    unsigned base = bits(word, 5, 5);
    bool loads = bits(word, 22, 1);
    instruction made = {.size = 4};
    if ((word & 0x7C000000) == 0x14000000) { /* B and BL */
        made.transfer = bits(word, 31, 1) ? CALL : BRANCH;
        made.target = displaced(code->address, bits(word, 0, 26) << 2, 28);
    } else if ((word & 0xFF000000) == 0x54000000 || (word & 0x7C000000) == 0x34000000) {
        unsigned width = bits(word, 25, 1) ? 14 : 19; /* TBZ, or else B.cond and CBZ */
        made.transfer = BRANCH;
        made.conditional = true;
        made.target = displaced(code->address, bits(word, 5, width) << 2, width + 2);
    } else if ((word & 0xFE000000) == 0xD6000000) {
        made.transfer = through_register(word);
    } else if ((word & 0xFE000000) == 0xA8000000) { /* LDP and STP */
        if (first == MARKER || bits(word, 10, 5) == MARKER)
            made.marker = (marker_access){16, first == MARKER ? 0 : 8, loads, true};
    } else if ((word & 0xFE800000) == 0xF8000000 && (word & 0x01200C00) != 0x00200000) {
        if (first == MARKER) /* LDR and STR */
            made.marker = (marker_access){8, 0, loads, base == SP};
    } else {
        made.replaces_sp = ((word & 0xBF80001F) == 0x9100001F && base != SP && base != FP) ||
                           (word & 0xFFFFFFE0) == 0xD5184100; /* MOV, or MSR to SP_EL0 */
        made.cannot_fault = (word & 0x1C000000) == 0x10000000 || (word & 0x0E000000) == 0x0A000000;
    }
    return made;
}
