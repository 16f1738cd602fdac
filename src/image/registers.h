/* A core's registers have their DWARF numbers, which are below 32, and then these. */
#ifndef PMK_IMAGE_REGISTERS_H
#define PMK_IMAGE_REGISTERS_H

#include "image/elf.h"

enum {
    REGISTER_PC = 32,
    REGISTER_STATUS,     /* CPSR or xPSR */
    REGISTER_PROCESS_SP, /* a Cortex-M's PSP */
    REGISTER_TRAP_PC,    /* RISC-V's mepc */
    REGISTER_COUNT
};

static inline unsigned stack_pointer_of(const elf_file *elf)
{
    return elf->machine == ELF_ARM ? 13 : elf->machine == ELF_AARCH64 ? 31 : 2;
}

static inline unsigned link_register_of(const elf_file *elf)
{
    return elf->machine == ELF_ARM ? 14 : elf->machine == ELF_AARCH64 ? 30 : 1;
}

#endif
