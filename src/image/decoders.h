/* One decoder for each instruction set. They fill in an instruction that is zeroed, but for its
 * length and for `via`, which is NO_REGISTER; and they give a target as a distance. */
#ifndef PMK_IMAGE_DECODERS_H
#define PMK_IMAGE_DECODERS_H

#include "image/instruction.h"

void decode_a32(uint32_t word, instruction *it);
void decode_thumb16(uint32_t half, instruction *it);
void decode_thumb32(uint32_t first, uint32_t second, instruction *it);
void decode_aarch64(uint32_t word, instruction *it);
void decode_riscv16(uint32_t half, bool wide, instruction *it);
void decode_riscv32(uint32_t word, bool wide, instruction *it);

/* Gives a target to a call or jump through a register that the instruction before has just set. */
void decode_riscv_pair(uint32_t before, uint32_t word, instruction *it);

/* Bits `high` down to `low`. */
static inline uint32_t bits(uint32_t word, unsigned high, unsigned low)
{
    return word >> low & (UINT32_MAX >> (31 - high + low));
}

static inline int64_t sign_extend(uint32_t value, unsigned width)
{
    return (int64_t)value - ((int64_t)bits(value, width - 1, width - 1) << width);
}

static inline void set_target(instruction *it, enum flow flow, int64_t distance)
{
    it->flow = flow;
    it->has_target = true;
    it->target = (uint64_t)distance;
}

static inline void set_jump(instruction *it, unsigned via)
{
    it->flow = FLOW_JUMP;
    it->via = via;
}

static inline void add_load(instruction *it, uint32_t number, int64_t first_offset)
{
    it->loaded[it->load_count++] = (uint8_t)number;
    it->load_offset = first_offset;
}

#endif
