/* A32 and Thumb, with the encodings of the Armv7-A and -R Architecture Reference Manual. */
#include "image/decoders.h"

enum {
    SP = 13,
    LR = 14,
    A32_PC_AHEAD = 8,
    THUMB_PC_AHEAD = 4
};

/* A load from the stack of the registers in `list`, which returns if the PC is among them. */
static void load_list(instruction *it, uint32_t list, uint32_t offset, uint32_t sp_change)
{
    for (unsigned number = 0; number <= ARM_PC; number++) {
        if ((list & PMK_BIT(number)) != 0)
            add_load(it, number, offset);
    }
    it->sp_change = sp_change;
    it->is_opaque = (list & PMK_BIT(SP)) != 0;
    if ((list & PMK_BIT(ARM_PC)) != 0)
        set_jump(it, ARM_PC);
}

static uint32_t size_of_list(uint32_t list)
{
    return 4 * (uint32_t)__builtin_popcount(list);
}

static void pop(instruction *it, uint32_t list)
{
    load_list(it, list, 0, size_of_list(list));
}

static void grow_stack(instruction *it, uint32_t size)
{
    it->sp_change = -(int64_t)size;
}

static uint32_t rotate_right(uint32_t value, unsigned distance)
{
    return distance == 0 ? value : value >> distance | value << (32 - distance);
}

/* The instructions with which compilers make and undo a frame. */
static bool decode_a32_frame(uint32_t word, instruction *it)
{
    uint32_t constant = rotate_right(bits(word, 7, 0), 2 * bits(word, 11, 8));
    uint32_t split_offset = bits(word, 11, 8) << 4 | bits(word, 3, 0);
    uint32_t one = PMK_BIT(bits(word, 15, 12));
    if ((word & 0x0FFF0000) == 0x08BD0000)
        pop(it, bits(word, 15, 0));
    else if ((word & 0x0FFF0000) == 0x092D0000) /* push */
        grow_stack(it, size_of_list(bits(word, 15, 0)));
    else if ((word & 0x0FFF0000) == 0x049D0000) /* ldr r, [sp], #n */
        load_list(it, one, 0, bits(word, 11, 0));
    else if ((word & 0x0FFF0000) == 0x059D0000) /* ldr r, [sp, #n] */
        load_list(it, one, bits(word, 11, 0), 0);
    else if ((word & 0x0FFF00F0) == 0x00CD00D0) /* ldrd r, [sp], #n */
        load_list(it, 3 * one, 0, split_offset);
    else if ((word & 0x0FFF00F0) == 0x01CD00D0) /* ldrd r, [sp, #n] */
        load_list(it, 3 * one, split_offset, 0);
    else if ((word & 0x0FFF0E00) == 0x0CBD0A00) /* vpop */
        it->sp_change = 4 * (int64_t)bits(word, 7, 0);
    else if ((word & 0x0FFFF000) == 0x028DD000) /* add sp, sp, #n */
        it->sp_change = constant;
    else if ((word & 0x0FFFF000) == 0x024DD000) /* sub sp, sp, #n */
        grow_stack(it, constant);
    else
        return false;
    return true;
}

static void decode_a32_other(uint32_t word, instruction *it)
{
    uint32_t group = bits(word, 27, 25);
    uint32_t result = bits(word, 15, 12);
    bool loads = bits(word, 20, 20) != 0; /* in arithmetic, this bit sets the flags */
    bool is_extra_transfer = group == 0 && (word & 0x90) == 0x90;
    bool is_arithmetic = group <= 1 && !is_extra_transfer && (word & 0x01900000) != 0x01000000;
    bool is_transfer = group == 2 || (group == 3 && bits(word, 4, 4) == 0);
    bool loads_pc =
        group == 4 ? loads && bits(word, 15, 15) != 0 : is_transfer && loads && result == ARM_PC;
    if (word << 4 == 0x160006E0 || (loads_pc && group == 4 && bits(word, 22, 22) != 0) ||
        (is_arithmetic && result == ARM_PC && loads))
        it->flow = FLOW_TRAP_RETURN; /* eret, ldm with ^, or such as subs pc, lr */
    else if (loads_pc || (is_arithmetic && result == ARM_PC))
        set_jump(it, (word & 0x0FFFFFF0) == 0x01A0F000 ? bits(word, 3, 0) : NO_REGISTER);
    bool uses_stack =
        bits(word, 19, 16) == SP && (is_extra_transfer || is_transfer || group == 4 || group == 6);
    bool only_reads = (word & 0x01300000) == 0x01100000 && group != 4;
    bool sets_mode = (word & 0x0DB1F000) == 0x0121F000;
    it->is_opaque = (uses_stack && !only_reads) || sets_mode || (group <= 3 && result == SP) ||
                    (word & 0x0FF000F0) == 0x07F000F0; /* udf */
}

void decode_a32(uint32_t word, instruction *it)
{
    int64_t distance = A32_PC_AHEAD + 4 * sign_extend(bits(word, 23, 0), 24);
    uint32_t condition = bits(word, 31, 28);
    if (bits(word, 27, 25) == 5 && condition == 15) /* blx */
        set_target(it, FLOW_CALL, distance + 2 * (int64_t)bits(word, 24, 24));
    else if (bits(word, 27, 24) == 11)
        set_target(it, FLOW_CALL, distance);
    else if (bits(word, 27, 24) == 10)
        set_target(it, condition == 14 ? FLOW_JUMP : FLOW_BRANCH, distance);
    else if ((word & 0xFE50FFFF) == 0xF8100A00) /* rfe */
        it->flow = FLOW_TRAP_RETURN;
    else if (condition == 15) /* cps to a mode, or srs */
        it->is_opaque = (word & 0xFFF20000) == 0xF1020000 || bits(word, 27, 25) == 4;
    else if ((word & 0x0FFFFFF0) == 0x012FFF10) /* bx */
        set_jump(it, bits(word, 3, 0));
    else if ((word & 0x0FFFFFF0) == 0x012FFF30) /* blx */
        it->flow = FLOW_CALL;
    else if ((word & 0x0FFFFFFE) == 0x0320F002)
        it->flow = FLOW_WAIT;
    else if (!decode_a32_frame(word, it))
        decode_a32_other(word, it);
}

void decode_thumb16(uint32_t half, instruction *it)
{
    uint32_t result = bits(half, 7, 7) << 3 | bits(half, 2, 0);
    bool moves_or_adds = (half & 0xFD00) == 0x4400;
    if ((half & 0xFF80) == 0xB000) /* add sp, #n */
        it->sp_change = 4 * (int64_t)bits(half, 6, 0);
    else if ((half & 0xFF80) == 0xB080) /* sub sp, #n */
        grow_stack(it, 4 * bits(half, 6, 0));
    else if ((half & 0xFE00) == 0xBC00)
        pop(it, bits(half, 8, 8) << ARM_PC | bits(half, 7, 0));
    else if ((half & 0xFE00) == 0xB400) /* push */
        grow_stack(it, size_of_list(bits(half, 8, 0)));
    else if ((half & 0xFF80) == 0x4780) /* blx */
        it->flow = FLOW_CALL;
    else if ((half & 0xFF80) == 0x4700 || (moves_or_adds && result == ARM_PC))
        set_jump(it, bits(half, 9, 9) != 0 ? bits(half, 6, 3) : NO_REGISTER);
    else if ((half & 0xF800) == 0xE000)
        set_target(it, FLOW_JUMP, THUMB_PC_AHEAD + 2 * sign_extend(bits(half, 10, 0), 11));
    else if (half >= 0xD000 && half < 0xDE00)
        set_target(it, FLOW_BRANCH, THUMB_PC_AHEAD + 2 * sign_extend(bits(half, 7, 0), 8));
    else if ((half & 0xFFEF) == 0xBF20)
        it->flow = FLOW_WAIT;
    else /* str r, [sp, #n] and udf are too */
        it->is_opaque = (moves_or_adds && (result == SP || result == LR)) ||
                        (half & 0xF800) == 0x9000 || (half & 0xFF00) == 0xDE00;
}

static void decode_thumb32_control(uint32_t first, uint32_t second, instruction *it)
{
    uint32_t sign = bits(first, 10, 10);
    uint32_t j1 = bits(second, 13, 13);
    uint32_t j2 = bits(second, 11, 11);
    uint32_t far = sign << 23 | (j1 ^ sign ^ 1) << 22 | (j2 ^ sign ^ 1) << 21 |
                   bits(first, 9, 0) << 11 | bits(second, 10, 0);
    uint32_t near =
        sign << 19 | j2 << 18 | j1 << 17 | bits(first, 5, 0) << 11 | bits(second, 10, 0);
    /* For blx the target may be 2 too high, which is still within the function. */
    if ((second & 0x5000) != 0)
        set_target(it, bits(second, 14, 14) != 0 ? FLOW_CALL : FLOW_JUMP,
                   THUMB_PC_AHEAD + 2 * sign_extend(far, 24));
    else if (bits(first, 9, 6) < 14)
        set_target(it, FLOW_BRANCH, THUMB_PC_AHEAD + 2 * sign_extend(near, 20));
    else if (first == 0xF3AF && (second & 0xFFFE) == 0x8002)
        it->flow = FLOW_WAIT;
    else if (first == 0xF3DE) /* subs pc, lr, #n */
        it->flow = FLOW_TRAP_RETURN;
    else if ((first & 0xFFE0) == 0xF380) /* msr, unless to a Cortex-M's PSP or masks */
        it->is_opaque = bits(second, 7, 0) != 9 && bits(second, 7, 2) != 4;
    else /* cps to a mode, or udf */
        it->is_opaque = (first == 0xF3AF && bits(second, 8, 8) != 0) || sign != 0;
}

static uint32_t expand_thumb_constant(uint32_t code)
{
    static const uint32_t spreads[] = {1, 0x00010001, 0x01000100, 0x01010101};
    return code < 0x400 ? bits(code, 7, 0) * spreads[code >> 8]
                        : rotate_right(0x80 | bits(code, 6, 0), code >> 7);
}

static bool decode_thumb32_frame(uint32_t first, uint32_t second, instruction *it)
{
    uint32_t code = bits(first, 10, 10) << 11 | bits(second, 14, 12) << 8 | bits(second, 7, 0);
    uint32_t one = PMK_BIT(bits(second, 15, 12));
    int64_t words = 4 * (int64_t)bits(second, 7, 0);
    bool sets_sp = bits(second, 11, 8) == SP;
    if (first == 0xE8BD) {
        pop(it, second);
    } else if (first == 0xE92D) { /* push */
        grow_stack(it, size_of_list(second));
    } else if (first == 0xF85D && bits(second, 11, 8) == 11) { /* ldr r, [sp], #n */
        load_list(it, one, 0, bits(second, 7, 0));
    } else if (first == 0xF8DD) { /* ldr r, [sp, #n] */
        load_list(it, one, bits(second, 11, 0), 0);
    } else if (first == 0xE8FD || first == 0xE9DD) { /* ldrd, in the same two forms */
        it->sp_change = first == 0xE8FD ? words : 0;
        add_load(it, bits(second, 15, 12), words - it->sp_change);
        add_load(it, bits(second, 11, 8), words - it->sp_change);
    } else if (first == 0xECBD && (second & 0x0E00) == 0x0A00) { /* vpop */
        it->sp_change = words;
    } else if ((first & 0xFBEF) == 0xF10D && sets_sp) { /* add.w sp, sp, #n */
        it->sp_change = expand_thumb_constant(code);
    } else if ((first & 0xFBFF) == 0xF20D && sets_sp) { /* addw sp, sp, #n */
        it->sp_change = code;
    } else {
        return false;
    }
    return true;
}

static void decode_thumb32_other(uint32_t first, uint32_t second, instruction *it)
{
    bool is_single_transfer = (first & 0xFE00) == 0xF800;
    bool is_transfer = is_single_transfer || (first & 0xFA00) == 0xE800;
    bool writes_back = is_single_transfer ? bits(first, 7, 7) == 0 && (second & 0x900) == 0x900
                                          : bits(first, 5, 5) != 0;
    bool uses_table = (first & 0xFFF0) == 0xE8D0 && (second & 0xFFE0) == 0xF000; /* tbb, tbh */
    bool loads_word = (first & 0xFF70) == 0xF850;
    if (((first & 0xFFD0) == 0xE990 || (first & 0xFFD0) == 0xE810) && second == 0xC000)
        it->flow = FLOW_TRAP_RETURN; /* rfe */
    else if (loads_word && bits(second, 15, 12) == ARM_PC)
        set_jump(it, NO_REGISTER);
    else if (!is_transfer)
        it->is_opaque = bits(second, 11, 8) == SP;
    else
        it->is_opaque = uses_table || (loads_word && bits(second, 15, 12) == SP) ||
                        (bits(first, 3, 0) == SP && (writes_back || bits(first, 4, 4) == 0));
}

void decode_thumb32(uint32_t first, uint32_t second, instruction *it)
{
    if ((first & 0xF800) == 0xF000 && bits(second, 15, 15) != 0)
        decode_thumb32_control(first, second, it);
    else if (!decode_thumb32_frame(first, second, it))
        decode_thumb32_other(first, second, it);
    it->writes_process_sp = (first & 0xFFF0) == 0xF380 && second == 0x8809;
    it->loads_floats = (first & 0xFFB0) == 0xECB0 && (second & 0x0E00) == 0x0A00;
}
