/* RV32 and RV64, with the encodings of the RISC-V Instruction Set Manual. */
#include "image/decoders.h"

enum {
    SP = 2,
    MEPC = 0x341
};

enum opcode {
    LOAD = 0x03,
    IMMEDIATE = 0x13,
    AUIPC = 0x17,
    STORE = 0x23,
    ARITHMETIC = 0x33,
    LUI = 0x37,
    BRANCH = 0x63,
    JALR = 0x67,
    JAL = 0x6F,
    SYSTEM = 0x73
};

static void decode_system(uint32_t word, instruction *it)
{
    const uint32_t mret = 0x30200073;
    const uint32_t sret = 0x10200073;
    const uint32_t wfi = 0x10500073;
    const uint32_t ebreak = 0x00100073;
    bool writes = bits(word, 13, 12) == 1 || bits(word, 19, 15) != 0;
    it->flow = word == mret || word == sret ? FLOW_TRAP_RETURN
               : word == wfi                ? FLOW_WAIT
                                            : FLOW_NEXT;
    it->is_opaque = word == ebreak;
    it->defeats_trap_pc = word == sret || (bits(word, 31, 20) == MEPC && writes);
}

void decode_riscv32(uint32_t word, bool wide, instruction *it)
{
    uint32_t opcode = bits(word, 6, 0);
    uint32_t result = bits(word, 11, 7);
    uint32_t kind = bits(word, 14, 12);
    uint32_t base = bits(word, 19, 15);
    int64_t constant = sign_extend(bits(word, 31, 20), 12);
    uint32_t far = bits(word, 31, 31) << 20 | bits(word, 19, 12) << 12 | bits(word, 20, 20) << 11 |
                   bits(word, 30, 21) << 1;
    uint32_t near = bits(word, 31, 31) << 12 | bits(word, 7, 7) << 11 | bits(word, 30, 25) << 5 |
                    bits(word, 11, 8) << 1;
    if (opcode == JAL)
        set_target(it, result == 0 ? FLOW_JUMP : FLOW_CALL, sign_extend(far, 21));
    else if (opcode == JALR && result == 0)
        set_jump(it, base);
    else if (opcode == JALR)
        it->flow = FLOW_CALL;
    else if (opcode == BRANCH)
        set_target(it, FLOW_BRANCH, sign_extend(near, 13));
    else if (opcode == STORE)
        it->is_opaque = base == SP;
    else if (opcode == IMMEDIATE && kind == 0 && result == SP && base == SP)
        it->sp_change = constant;
    else if (result == SP && (opcode == LOAD || opcode == SYSTEM)) /* a switch of stacks */
        it->is_opaque = it->defeats_trap_pc = true;
    else if (opcode == LOAD && base == SP && kind == (wide ? 3 : 2))
        add_load(it, result, constant);
    else if (opcode == SYSTEM)
        decode_system(word, it);
    else
        it->is_opaque = result == SP && (opcode == IMMEDIATE || opcode == ARITHMETIC ||
                                         opcode == LUI || opcode == AUIPC);
}

void decode_riscv_pair(uint32_t before, uint32_t word, instruction *it)
{
    int64_t distance = sign_extend(before & 0xFFFFF000, 32) + sign_extend(bits(word, 31, 20), 12);
    if (bits(before, 6, 0) == AUIPC && bits(word, 6, 0) == JALR &&
        bits(before, 11, 7) == bits(word, 19, 15))
        set_target(it, it->flow, distance - 4);
}

static void decode_quadrant1(uint32_t half, bool wide, instruction *it)
{
    uint32_t kind = bits(half, 15, 13);
    uint32_t sign = bits(half, 12, 12);
    bool on_sp = bits(half, 11, 7) == SP;
    uint32_t distance = sign << 11 | bits(half, 8, 8) << 10 | bits(half, 10, 9) << 8 |
                        bits(half, 6, 6) << 7 | bits(half, 7, 7) << 6 | bits(half, 2, 2) << 5 |
                        bits(half, 11, 11) << 4 | bits(half, 5, 3) << 1;
    uint32_t sixteens = sign << 9 | bits(half, 4, 3) << 7 | bits(half, 5, 5) << 6 |
                        bits(half, 2, 2) << 5 | bits(half, 6, 6) << 4;
    if (kind == 5 || (kind == 1 && !wide)) /* c.j, c.jal */
        set_target(it, kind == 5 ? FLOW_JUMP : FLOW_CALL, sign_extend(distance, 12));
    else if (kind == 0 && on_sp) /* c.addi */
        it->sp_change = sign_extend(sign << 5 | bits(half, 6, 2), 6);
    else if (kind == 3 && on_sp) /* c.addi16sp */
        it->sp_change = sign_extend(sixteens, 10);
}

static void decode_quadrant2(uint32_t half, bool wide, instruction *it)
{
    uint32_t kind = bits(half, 15, 13);
    uint32_t flag = bits(half, 12, 12);
    uint32_t result = bits(half, 11, 7);
    uint32_t offset = wide ? bits(half, 4, 2) << 6 | bits(half, 6, 5) << 3
                           : bits(half, 3, 2) << 6 | bits(half, 6, 4) << 2;
    bool jumps = kind == 4 && bits(half, 6, 2) == 0;
    if (kind == (wide ? 3 : 2) && result != SP) /* c.ldsp, c.lwsp */
        add_load(it, result, flag << 5 | offset);
    else if (jumps && flag == 0)
        set_jump(it, result);
    else if (jumps && result != 0)
        it->flow = FLOW_CALL;
    else /* c.ebreak and the stores on the stack are too */
        it->is_opaque = jumps || kind > 4 || result == SP;
    it->defeats_trap_pc = kind == (wide ? 3 : 2) && result == SP;
}

void decode_riscv16(uint32_t half, bool wide, instruction *it)
{
    if (bits(half, 1, 0) == 1)
        decode_quadrant1(half, wide, it);
    else if (bits(half, 1, 0) == 2)
        decode_quadrant2(half, wide, it);
    else
        it->is_opaque = half == 0; /* defined to be illegal */
}
