/* The registers of one function on a halted core's stack. Each is read only when it is needed. */
#ifndef PMK_IMAGE_STACK_FRAME_H
#define PMK_IMAGE_STACK_FRAME_H

#include "image/frame_table.h"
#include "image/registers.h"

/* The unwinder asks only for what it needs, and takes a failure to mean that it cannot be had. */
typedef struct halted_core {
    bool (*read_register)(void *user, unsigned number, uint64_t *value);
    bool (*read_memory)(void *user, uint64_t address, uint8_t *bytes, size_t size);
    void *user;
} halted_core;

typedef struct location {
    enum {
        NOWHERE,
        IN_CORE, /* in the register with this number */
        IN_MEMORY,
        AT_HAND
    } kind;
    uint64_t number;
} location;

typedef struct stack_frame {
    uint64_t pc, sp;
    bool thumb;
    bool interrupted; /* so `pc` is no return address, and may lie in a prologue or an epilogue */
    location registers[RULED_REGISTERS];
} stack_frame;

enum {
    STACK_BLOCK_BYTES = 256,
    STACK_BLOCKS = 8
};

/* Keeps what it has read. It starts zeroed, but for `elf` and `core`. */
typedef struct stack_reader {
    const elf_file *elf;
    const halted_core *core;
    struct stack_block {
        uint64_t start;
        size_t size;
        uint8_t bytes[STACK_BLOCK_BYTES];
    } blocks[STACK_BLOCKS];
    size_t reads;
} stack_reader;

bool read_location(stack_reader *from, location where, uint64_t *value);

static inline location in_memory(uint64_t address)
{
    return (location){IN_MEMORY, address};
}

#endif
