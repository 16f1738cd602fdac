/* What the plugin needs to know of one instruction, in any of the instruction sets. */
#ifndef PMK_PLUGIN_INSTRUCTION_H
#define PMK_PLUGIN_INSTRUCTION_H

#include <stdbool.h>
#include <stdint.h>

/* From INDIRECT_CALL on, the instruction does not show where it goes. */
enum transfer {
    NO_TRANSFER,
    BRANCH,
    CALL,
    INDIRECT_CALL,
    INDIRECT_JUMP,
    RETURN,
    EXCEPTION_RETURN
};

/* The marker is one callee-saved register that compilers seldom need. Every task switch and every
 * longjmp loads it from where it was saved, which tells whose stack is being taken up. */
typedef struct marker_access {
    uint8_t span;   /* the bytes that the instruction moves; 0 if the marker is not among them */
    uint8_t offset; /* of the marker, from the lowest address */
    bool loads;
    bool in_group; /* it looks like a part of saving all the registers, whatever function has it */
} marker_access;

typedef struct instruction {
    uint64_t target; /* of a BRANCH or a CALL */
    enum transfer transfer;
    uint8_t size;
    bool conditional;
    bool cannot_fault;
    bool replaces_sp; /* with a value that is not its own or the frame pointer's */
    bool saves_sp;
    bool is_special_sp; /* the one that it saves or replaces is a Cortex-M's MSP or PSP */
    marker_access marker;
} instruction;

enum {
    HALFWORDS_BEFORE = 7 /* an IT instruction reaches this far */
};

typedef struct encoding {
    uint64_t address;
    uint32_t word;                     /* the four bytes there, as a little-endian word */
    uint16_t before[HALFWORDS_BEFORE]; /* the nearest first; 0 where not known */
} encoding;

typedef instruction decoder(const encoding *code);
decoder decode_a32, decode_thumb, decode_aarch64, decode_rv32, decode_rv32e, decode_rv64;

static inline uint32_t bits(uint32_t word, unsigned lowest, unsigned count)
{
    return word >> lowest & ((UINT32_C(1) << count) - 1);
}

/* Adds a signed offset that is `width` bits wide. */
static inline uint64_t displaced(uint64_t address, uint32_t offset, unsigned width)
{
    uint64_t sign = UINT64_C(1) << (width - 1);
    return address + (offset ^ sign) - sign;
}

static inline uint32_t word_before(const encoding *code)
{
    return (uint32_t)code->before[0] << 16 | code->before[1];
}

/* Whether a Thumb instruction that starts with this halfword has a second. */
static inline bool is_wide_thumb(uint32_t word)
{
    return (word & 0xFFFF) >= 0xE800;
}

#endif
