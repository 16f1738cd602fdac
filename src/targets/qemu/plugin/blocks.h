/* The straight runs of instructions that QEMU translates, and the functions that they lie in. */
#ifndef PMK_PLUGIN_BLOCKS_H
#define PMK_PLUGIN_BLOCKS_H

#include <stddef.h>

#include "targets/qemu/exchange.h"
#include "targets/qemu/plugin/instruction.h"

typedef struct function {
    const exchange_function *facts; /* null until some of it is translated */
    bool may_switch;                /* it may save or take up a task, so its marker is watched */
    bool replaces_sp;               /* in an instruction that has been translated */
    bool is_handler; /* it returns from an exception, or switches a Cortex-M's tasks */
} function;

typedef struct block_instruction {
    uint8_t size;
    bool has_checkpoint;  /* the one before it may fault, or be cut off by a device access */
    marker_access marker; /* if it is to be watched */
} block_instruction;

typedef struct block {
    uint64_t address, last, end; /* of the first instruction, the last one and the next */
    /* Of the first instruction and the last, which differ where one label runs into the next. They
     * are null outside the image. */
    const function *first_function, *last_function;
    bool starts_function;
    bool is_stub; /* it begins as an entry of a table of vectors would */
    bool differs; /* from the image */

    /* How it ends. */
    enum transfer transfer;
    uint64_t target;
    bool may_continue; /* at `end` */

    unsigned count, checkpoints;
    block_instruction instructions[];
} block;

/* As QEMU gives it. */
typedef struct fetched_instruction {
    uint64_t address;
    uint32_t word;
    size_t size;
} fetched_instruction;

void blocks_start(const exchange_header *shared);

/* The same code gives the same block, however often QEMU translates it. */
block *block_of(const fetched_instruction *code, unsigned count);

/* The block of the first instructions of another: up to the one that the next checkpoint follows,
 * which is left out if it is at `restart`, since it is about to begin again. */
const block *block_cut(const block *whole, uint64_t checkpoints_passed, uint64_t restart);

static inline bool has_trait(const function *of, unsigned traits)
{
    return of != NULL && (of->facts->traits & traits) != 0;
}

#endif
