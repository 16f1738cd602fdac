/* RISC-V with its compressed instructions, from the unprivileged and privileged specifications. */
#include "targets/qemu/plugin/instruction.h"

enum {
    RA = 1,
    SP = 2,
    FP = 8, /* also the first of the eight registers that most compressed instructions name */
    S1 = 9,
    S11 = 27
};

enum opcode {
    OP_LOAD = 0x03,
    OP_IMMEDIATE = 0x13,
    OP_AUIPC = 0x17,
    OP_IMMEDIATE_32 = 0x1B,
    OP_STORE = 0x23,
    OP_REGISTER = 0x33,
    OP_LUI = 0x37,
    OP_REGISTER_32 = 0x3B,
    OP_BRANCH = 0x63,
    OP_JALR = 0x67,
    OP_JAL = 0x6F,
    OP_SYSTEM = 0x73
};

typedef struct variant {
    uint8_t width; /* of a register: 2 for four bytes and 3 for eight, as loads encode it */
    uint8_t marker;
} variant;

static void move_register(instruction *made, variant of, bool loads, unsigned data, unsigned base)
{
    made->replaces_sp = loads && data == SP;
    made->saves_sp = !loads && data == SP;
    if (data == of.marker)
        made->marker = (marker_access){(uint8_t)(1U << of.width), 0, loads, base == SP};
}

static void copy(instruction *made, unsigned result, unsigned source)
{
    made->cannot_fault = true;
    made->replaces_sp = result == SP && source != SP && source != FP;
}

static void jump_to(instruction *made, unsigned link, uint64_t target)
{
    made->transfer = link != 0 ? CALL : BRANCH;
    made->target = target;
}

static void jump_through(instruction *made, unsigned link, unsigned base)
{
    made->transfer = link != 0 ? INDIRECT_CALL : base == RA ? RETURN : INDIRECT_JUMP;
}

/* An AUIPC and a JALR that the linker left as a pair are a direct call. */
static void jalr(instruction *made, const encoding *code, unsigned link, unsigned base)
{
    uint32_t before = word_before(code);
    if (bits(before, 0, 12) == (base << 7 | OP_AUIPC))
        jump_to(made, link,
                displaced(displaced(code->address - 4, before & 0xFFFFF000, 32),
                          bits(code->word, 20, 12), 12));
    else
        jump_through(made, link, base);
}

static void full_size(instruction *made, variant of, const encoding *code, uint32_t word)
{
    unsigned result = bits(word, 7, 5);
    unsigned base = bits(word, 15, 5);
    bool loads = bits(word, 0, 7) == OP_LOAD;
    switch (bits(word, 0, 7)) {
    case OP_JAL:
        jump_to(made, result,
                displaced(code->address,
                          bits(word, 31, 1) << 20 | bits(word, 12, 8) << 12 |
                              bits(word, 20, 1) << 11 | bits(word, 21, 10) << 1,
                          21));
        break;
    case OP_JALR:
        jalr(made, code, result, base);
        break;
    case OP_BRANCH:
        made->conditional = true;
        jump_to(made, 0,
                displaced(code->address,
                          bits(word, 31, 1) << 12 | bits(word, 7, 1) << 11 |
                              bits(word, 25, 6) << 5 | bits(word, 8, 4) << 1,
                          13));
        break;
    case OP_LOAD:
    case OP_STORE:
        if (bits(word, 12, 3) == of.width)
            move_register(made, of, loads, loads ? result : bits(word, 20, 5), base);
        break;
    case OP_SYSTEM:
        if ((word & 0x8FFFFFFF) == 0x00200073) /* MRET, SRET and their like */
            made->transfer = EXCEPTION_RETURN;
        made->replaces_sp = result == SP;
        break;
    case OP_IMMEDIATE:
    case OP_REGISTER:
        copy(made, result, base);
        break;
    case OP_IMMEDIATE_32:
    case OP_REGISTER_32:
    case OP_LUI:
    case OP_AUIPC:
        made->cannot_fault = true;
        break;
    default:
        break;
    }
}

static void quadrant_1(instruction *made, variant of, uint64_t address, uint32_t half)
{
    unsigned function = bits(half, 13, 3);
    made->cannot_fault = true;
    if (function == 5 || (function == 1 && of.width == 2)) { /* C.J and C.JAL */
        uint32_t offset = bits(half, 12, 1) << 11 | bits(half, 8, 1) << 10 | bits(half, 9, 2) << 8 |
                          bits(half, 6, 1) << 7 | bits(half, 7, 1) << 6 | bits(half, 2, 1) << 5 |
                          bits(half, 11, 1) << 4 | bits(half, 3, 3) << 1;
        jump_to(made, function == 1, displaced(address, offset, 12));
    } else if (function >= 6) { /* C.BEQZ and C.BNEZ */
        uint32_t offset = bits(half, 12, 1) << 8 | bits(half, 5, 2) << 6 | bits(half, 2, 1) << 5 |
                          bits(half, 10, 2) << 3 | bits(half, 3, 2) << 1;
        jump_to(made, 0, displaced(address, offset, 9));
        made->conditional = true;
    }
}

static void quadrant_2(instruction *made, variant of, uint32_t half)
{
    unsigned function = bits(half, 13, 3);
    unsigned first = bits(half, 7, 5);
    unsigned second = bits(half, 2, 5);
    if (function % 4 == of.width) {
        move_register(made, of, function < 4, function < 4 ? first : second, SP);
    } else if (function == 4 && second != 0) { /* C.ADD and C.MV */
        copy(made, first, bits(half, 12, 1) ? first : second);
    } else if (function == 4 && first != 0) {
        jump_through(made, bits(half, 12, 1), first);
    } else if ((half & 0xFD03) == 0xBC02) { /* Zcmp's CM.POPRET, or else a C.FSDSP that goes on */
        made->transfer = RETURN;
        made->conditional = true;
    } else {
        made->cannot_fault = function == 0;
    }
}

static instruction decode(variant of, const encoding *code)
{
    uint32_t word = code->word;
    unsigned function = bits(word, 13, 3);
    instruction made = {.size = bits(word, 0, 2) == 3 ? 4 : 2};
    if (made.size == 4)
        full_size(&made, of, code, word);
    else if (bits(word, 0, 2) == 2)
        quadrant_2(&made, of, bits(word, 0, 16));
    else if (bits(word, 0, 2) == 1)
        quadrant_1(&made, of, code->address, word);
    else if (function % 4 == of.width)
        move_register(&made, of, function < 4, FP + bits(word, 2, 3), FP + bits(word, 7, 3));
    if (of.width == 2)
        made.target &= UINT32_MAX;
    return made;
}

instruction decode_rv32(const encoding *code)
{
    return decode((variant){2, S11}, code);
}

instruction decode_rv32e(const encoding *code)
{
    return decode((variant){2, S1}, code);
}

instruction decode_rv64(const encoding *code)
{
    return decode((variant){3, S11}, code);
}
