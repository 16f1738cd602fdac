/* Reading the instructions of an image. */
#ifndef PMK_IMAGE_DECODE_H
#define PMK_IMAGE_DECODE_H

#include "image/elf.h"
#include "image/instruction.h"

/* False if the file has no instruction there, or is for another processor. */
bool instruction_at(const elf_file *elf, uint64_t address, bool thumb, instruction *found);

/* Bit n is set if it loads register n as it shrinks the stack. */
uint32_t popped_by(const instruction *it);

/* What the instructions that lead straight to an address have done. */
typedef struct straight_run {
    instruction last;
    int64_t sp_change, last_sp_change;
    uint32_t popped;
    bool sets_frame_pointer;
} straight_run;

/* `start` is that of the function. */
straight_run run_up_to(const elf_file *elf, uint64_t start, uint64_t address, bool thumb);

#endif
