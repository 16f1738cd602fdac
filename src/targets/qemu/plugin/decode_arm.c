/* A32 and Thumb, from the Armv7-A/R and Armv8-M manuals. */
#include "targets/qemu/plugin/instruction.h"

enum {
    THUMB_FP = 7,
    MARKER = 10,
    FP = 11,
    SP = 13,
    LR = 14,
    PC = 15,
    R4_TO_R7 = 0xF0,
    R8_TO_R11 = 0xF00
};

static void copy_to_sp(instruction *made, unsigned source)
{
    made->replaces_sp = source != SP && source != FP && source != THUMB_FP;
}

/* LDR and STR. */
static void move_one(instruction *made, bool loads, unsigned data, unsigned base)
{
    if (loads && data == PC)
        made->transfer = base == SP ? RETURN : INDIRECT_JUMP;
    made->replaces_sp = loads && data == SP;
    made->saves_sp = !loads && data == SP;
    if (data == MARKER)
        made->marker = (marker_access){.span = 4, .loads = loads};
}

/* LDRD and STRD. */
static void move_two(instruction *made, bool loads, unsigned first, unsigned second)
{
    if (first == MARKER || second == MARKER)
        made->marker = (marker_access){8, first == MARKER ? 0 : 4, loads, first + 1 == second};
}

/* LDM, STM, PUSH and POP. Armv6-M cannot name r10 here, and moves it through r4 to r7. */
static void move_many(instruction *made, bool loads, uint32_t list)
{
    bool has_marker = bits(list, MARKER, 1);
    if (loads && bits(list, PC, 1))
        made->transfer = RETURN;
    made->replaces_sp = loads && bits(list, SP, 1);
    made->saves_sp = !loads && bits(list, SP, 1);
    if (!has_marker && (list & R4_TO_R7) != R4_TO_R7)
        return;
    made->marker = (marker_access){
        .span = (uint8_t)(4 * __builtin_popcount(list)),
        .offset = (uint8_t)(4 * __builtin_popcount(bits(list, 0, has_marker ? MARKER : THUMB_FP))),
        .loads = loads,
        .in_group = has_marker ? (list & R8_TO_R11) == R8_TO_R11 : !bits(list, LR, 1)};
}

static void a32_arithmetic(instruction *made, uint32_t word)
{
    unsigned operation = bits(word, 21, 4);
    bool is_move = operation == 13;
    bool from_register = !bits(word, 25, 1);
    unsigned result = operation / 4 == 2 ? 0 : bits(word, 12, 4); /* comparisons have none */
    made->cannot_fault = true;
    if (result == PC && bits(word, 20, 1))
        made->transfer = EXCEPTION_RETURN;
    else if (result == PC)
        made->transfer =
            is_move && from_register && bits(word, 0, 12) == LR ? RETURN : INDIRECT_JUMP;
    else if (result == SP && (!is_move || from_register))
        copy_to_sp(made, bits(word, is_move ? 0 : 16, 4));
}

static void a32_conditional(instruction *made, uint32_t word)
{
    bool loads = bits(word, 20, 1);
    if ((word & 0x0FFFFFF0) == 0x012FFF10) { /* BX */
        made->transfer = bits(word, 0, 4) == LR ? RETURN : INDIRECT_JUMP;
    } else if ((word & 0x0FFFFFF0) == 0x012FFF30) { /* BLX */
        made->transfer = INDIRECT_CALL;
    } else if ((word & 0x0FFFFFFF) == 0x0160006E) { /* ERET */
        made->transfer = EXCEPTION_RETURN;
    } else if ((word & 0x0E000000) == 0x08000000) {
        move_many(made, loads, bits(word, 0, 16));
        if (made->transfer == RETURN && bits(word, 22, 1))
            made->transfer = EXCEPTION_RETURN;
    } else if ((word & 0x0C400000) == 0x04000000 && (word & 0x02000010) != 0x02000010) {
        move_one(made, loads, bits(word, 12, 4), bits(word, 16, 4));
    } else if ((word & 0x0E1000D0) == 0x000000D0) {
        move_two(made, !bits(word, 5, 1), bits(word, 12, 4), bits(word, 12, 4) + 1);
    } else if ((word & 0x0F0000F0) == 0x00000090 || (word & 0x0FB00000) == 0x03000000) {
        made->cannot_fault = true; /* multiplications, MOVW and MOVT */
    } else if ((word & 0x0C000000) == 0 && (word & 0x02000090) != 0x90 &&
               (word & 0x01900000) != 0x01000000) {
        a32_arithmetic(made, word);
    }
}

instruction decode_a32(const encoding *code)
{
    uint32_t word = code->word;
    unsigned condition = bits(word, 28, 4);
    instruction made = {.size = 4, .conditional = condition < 14};
    if ((word & 0x0E000000) == 0x0A000000) { /* B, BL and BLX */
        uint32_t offset = bits(word, 0, 24) << 2 | (condition == 15 ? bits(word, 24, 1) << 1 : 0);
        made.transfer = condition == 15 || bits(word, 24, 1) ? CALL : BRANCH;
        made.target = (uint32_t)displaced(code->address + 8, offset, 26);
    } else if ((word & 0xFE50FFFF) == 0xF8100A00) { /* RFE */
        made.transfer = EXCEPTION_RETURN;
    } else if (condition != 15) {
        a32_conditional(&made, word);
    }
    /* Armv4 calls through a register with MOV LR, PC and a jump. */
    if (made.transfer == INDIRECT_JUMP && (word_before(code) & 0x0FFFFFFF) == 0x01A0E00F)
        made.transfer = INDIRECT_CALL;
    return made;
}

static void thumb_branch(instruction *made, const encoding *code, uint32_t offset, unsigned width)
{
    made->transfer = BRANCH;
    made->target = (uint32_t)displaced(code->address + 4, offset, width);
}

static void narrow_thumb(instruction *made, const encoding *code, uint32_t half)
{
    unsigned source = bits(half, 3, 4);
    if ((half & 0xF000) == 0xD000 && bits(half, 8, 4) < 14) {
        thumb_branch(made, code, bits(half, 0, 8) << 1, 9);
        made->conditional = true;
    } else if ((half & 0xF800) == 0xE000) {
        thumb_branch(made, code, bits(half, 0, 11) << 1, 12);
    } else if ((half & 0xF500) == 0xB100) { /* CBZ and CBNZ, which only go forwards */
        thumb_branch(made, code, bits(half, 9, 1) << 6 | bits(half, 3, 5) << 1, 8);
        made->conditional = true;
    } else if ((half & 0xFF80) == 0x4780) {
        made->transfer = INDIRECT_CALL;
    } else if ((half & 0xFF80) == 0x4700 || (half & 0xFD87) == 0x4487) { /* BX; MOV or ADD to PC */
        bool popped = source < 8 && code->before[0] == (0xBC00 | 1U << source);
        made->transfer = source == LR || popped ? RETURN : INDIRECT_JUMP;
    } else if ((half & 0xF600) == 0xB400) { /* PUSH and POP */
        bool loads = bits(half, 11, 1);
        move_many(made, loads, bits(half, 0, 8) | bits(half, 8, 1) << (loads ? PC : LR));
    } else if ((half & 0xF000) == 0xC000) {
        move_many(made, bits(half, 11, 1), bits(half, 0, 8));
    } else {
        if ((half & 0xFF87) == 0x4685)
            copy_to_sp(made, source);
        made->cannot_fault = half < 0x4800 || (half >= 0xA000 && half < 0xB300) ||
                             ((half & 0xFF00) == 0xBF00 && bits(half, 0, 4) != 0); /* IT */
    }
}

static void thumb_control(instruction *made, const encoding *code, uint32_t first, uint32_t second)
{
    uint32_t sign = bits(first, 10, 1);
    uint32_t j1 = bits(second, 13, 1);
    uint32_t j2 = bits(second, 11, 1);
    uint32_t low = bits(second, 0, 11) << 1;
    if ((second & 0x5001) == 0x4001) { /* Armv8.1-M's loops: LE and WLS branch */
        uint32_t offset = bits(second, 1, 10) << 2 | j2 << 1;
        if ((first & 0xFF80) != 0xF000 || j1 != 0)
            return;
        thumb_branch(made, code, bits(first, 0, 4) == PC ? 0 - offset : offset, 32);
        made->conditional = true;
    } else if ((second & 0x5000) != 0) { /* B, BL and BLX */
        uint32_t high = sign << 2 | (j1 ^ sign ^ 1) << 1 | (j2 ^ sign ^ 1);
        thumb_branch(made, code, high << 22 | bits(first, 0, 10) << 12 | low, 25);
        made->transfer = bits(second, 14, 1) ? CALL : BRANCH;
        made->target &= bits(second, 12, 1) ? UINT32_MAX : ~UINT32_C(3);
    } else if (bits(first, 6, 4) < 14) {
        thumb_branch(made, code, sign << 20 | j2 << 19 | j1 << 18 | bits(first, 0, 6) << 12 | low,
                     21);
        made->conditional = true;
    } else if (first == 0xF3DE && (second & 0xFF00) == 0x8F00) { /* SUBS PC, LR and ERET */
        made->transfer = EXCEPTION_RETURN;
    } else { /* MSR and MRS, with a Cortex-M's MSP or PSP */
        made->replaces_sp = (first & 0xFFF0) == 0xF380 && (second & 0xFF7E) == 0x8808;
        made->saves_sp = first == 0xF3EF && (second & 0xF07F) == 0x8009;
        made->is_special_sp = true;
    }
}

static void wide_thumb(instruction *made, const encoding *code, uint32_t first, uint32_t second)
{
    bool loads = bits(first, 4, 1);
    if ((first & 0xF800) == 0xF000 && bits(second, 15, 1)) {
        thumb_control(made, code, first, second);
    } else if ((first & 0xFFF0) == 0xE8D0 && (second & 0xFFE0) == 0xF000) { /* TBB and TBH */
        made->transfer = INDIRECT_JUMP;
    } else if ((first & 0xFE40) == 0xE800 && bits(first, 7, 1) != bits(first, 8, 1)) {
        move_many(made, loads, second);
    } else if ((first & 0xFE50) == 0xE810) { /* RFE */
        made->transfer = EXCEPTION_RETURN;
    } else if ((first & 0xFE40) == 0xE840 && (first & 0x0120) != 0) {
        move_two(made, loads, bits(second, 12, 4), bits(second, 8, 4));
    } else if ((first & 0xFF60) == 0xF840) {
        move_one(made, loads, bits(second, 12, 4), bits(first, 0, 4));
    } else {
        if (first == 0xEA4F && (second & 0xFFF0) == 0x0D00)
            copy_to_sp(made, bits(second, 0, 4));
        /* Arithmetic, short of division, which a Cortex-M can trap. */
        made->cannot_fault = (first & 0xFE00) == 0xEA00 || (first & 0xF800) == 0xF000 ||
                             (first >= 0xFA00 && first < 0xFB90);
    }
}

instruction decode_thumb(const encoding *code)
{
    instruction made = {.size = is_wide_thumb(code->word) ? 4 : 2};
    /* Whatever looks like an IT may make this instruction conditional. */
    for (unsigned index = 0; index < HALFWORDS_BEFORE; index++)
        made.conditional |= code->before[index] > 0xBF00 && code->before[index] <= 0xBFFF;
    if (made.size == 4)
        wide_thumb(&made, code, bits(code->word, 0, 16), bits(code->word, 16, 16));
    else
        narrow_thumb(&made, code, bits(code->word, 0, 16));
    return made;
}
