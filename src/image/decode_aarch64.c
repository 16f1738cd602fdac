/* A64, with the encodings of the Armv8-A Architecture Reference Manual. */
#include "image/decoders.h"

enum {
    FRAME_POINTER = 29,
    LINK = 30,
    SP = 31
};

enum indexing {
    POST_INDEXED = 1,
    PRE_INDEXED = 3
};

static void decode_register_jump(uint32_t word, instruction *it)
{
    uint32_t kind = bits(word, 23, 21);
    /* A return that checks a signature names no register. */
    if (kind == 0 || kind == 2)
        set_jump(it, bits(word, 9, 5) == SP ? LINK : bits(word, 9, 5));
    else
        it->flow = kind == 1 ? FLOW_CALL : FLOW_TRAP_RETURN;
}

static void decode_stack_transfer(uint32_t word, instruction *it)
{
    bool is_pair = (word & 0x3A000000) == 0x28000000;
    bool is_vector = bits(word, 26, 26) != 0;
    uint32_t size = bits(word, 31, 30);
    uint32_t indexing = 0;
    int64_t offset = 8 * (int64_t)bits(word, 21, 10);
    if (is_pair) {
        indexing = bits(word, 24, 23);
        offset = sign_extend(bits(word, 21, 15), 7) * (4 << (is_vector ? size : size / 2));
    } else if ((word & 0x3B200000) == 0x38000000) {
        indexing = bits(word, 11, 10);
        offset = sign_extend(bits(word, 20, 12), 9);
    } else if ((word & 0x3B000000) != 0x39000000) {
        it->is_opaque = true;
        return;
    }
    it->sp_change = indexing == POST_INDEXED || indexing == PRE_INDEXED ? offset : 0;
    it->is_opaque = bits(word, 22, 22) == 0;
    if (it->is_opaque || is_vector || size != (is_pair ? 2 : 3))
        return;
    offset = indexing == POST_INDEXED ? 0 : offset;
    add_load(it, bits(word, 4, 0), offset);
    if (is_pair)
        add_load(it, bits(word, 14, 10), offset);
}

static void decode_addition(uint32_t word, instruction *it)
{
    int64_t amount = (int64_t)bits(word, 21, 10) << 12 * bits(word, 22, 22);
    bool from_sp = bits(word, 9, 5) == SP;
    it->sets_frame_pointer = from_sp && bits(word, 4, 0) == FRAME_POINTER;
    it->is_opaque = !from_sp && bits(word, 4, 0) == SP;
    if (from_sp && bits(word, 4, 0) == SP)
        it->sp_change = bits(word, 30, 30) != 0 ? -amount : amount;
}

void decode_aarch64(uint32_t word, instruction *it)
{
    bool may_set_sp = (word & 0x3FE00000) == 0x0B200000 || /* add or sub, of an extended register */
                      (word & 0x7F800000) == 0x12000000 || /* and, of a constant */
                      (word & 0xFFE0F800) == 0x04205000;   /* addvl */
    if ((word & 0x7C000000) == 0x14000000)
        set_target(it, word >> 31 != 0 ? FLOW_CALL : FLOW_JUMP,
                   4 * sign_extend(bits(word, 25, 0), 26));
    else if ((word & 0xFF000000) == 0x54000000 || (word & 0x7E000000) == 0x34000000) /* b.eq, cbz */
        set_target(it, FLOW_BRANCH, 4 * sign_extend(bits(word, 23, 5), 19));
    else if ((word & 0xFE000000) == 0xD6000000)
        decode_register_jump(word, it);
    else if ((word & 0xFFFFFFDF) == 0xD503205F)
        it->flow = FLOW_WAIT;
    else if ((word & 0xBF800000) == 0x91000000)
        decode_addition(word, it);
    else if ((word & 0x0A000000) == 0x08000000 && bits(word, 9, 5) == SP)
        decode_stack_transfer(word, it);
    else /* brk, udf and msr spsel are too */
        it->is_opaque = (may_set_sp && bits(word, 4, 0) == SP) || word >> 21 == 0x6A1 ||
                        word >> 16 == 0 || (word & 0xFFFFF0FF) == 0xD50040BF;
}
