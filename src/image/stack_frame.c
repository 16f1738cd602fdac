#include "image/stack_frame.h"

#include "util/bytes.h"

enum {
    LEAD_BYTES = 32,  /* a frame pointer is saved a little below the return address */
    PAGE_BYTES = 1024 /* a read stays within one, as memory may end with it */
};

static const uint8_t *read_stack(stack_reader *from, uint64_t address, size_t size)
{
    struct stack_block *block = from->blocks;
    for (; block != from->blocks + STACK_BLOCKS; block++) {
        if (block->size >= size && address - block->start <= block->size - size)
            return block->bytes + (address - block->start);
    }
    if (address % size != 0)
        return NULL;
    block = &from->blocks[from->reads++ % STACK_BLOCKS];
    block->start =
        address - (address % PAGE_BYTES < LEAD_BYTES ? address % PAGE_BYTES : LEAD_BYTES);
    size_t left = PAGE_BYTES - (size_t)(block->start % PAGE_BYTES);
    block->size = left < STACK_BLOCK_BYTES ? left : STACK_BLOCK_BYTES;
    if (from->core->read_memory(from->core->user, block->start, block->bytes, block->size))
        return block->bytes + (address - block->start);
    block->size = 0;
    return NULL;
}

bool read_location(stack_reader *from, location where, uint64_t *value)
{
    size_t size = from->elf->wide ? 8 : 4;
    const uint8_t *bytes = where.kind == IN_MEMORY ? read_stack(from, where.number, size) : NULL;
    *value = bytes != NULL ? number_from_bytes(bytes, size, from->elf->big_endian) : where.number;
    if (where.kind == IN_CORE)
        return from->core->read_register(from->core->user, (unsigned)where.number, value);
    return where.kind == AT_HAND || bytes != NULL;
}
