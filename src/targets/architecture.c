#include "targets/architecture.h"

static unsigned thumb_call_length(uint32_t first, uint32_t second)
{
    if ((first & 0xF800) == 0xF000 && (second & 0xC000) == 0xC000) /* bl or blx to a label */
        return 4;
    return (second & 0xFF87) == 0x4780 ? 2 : 0; /* blx to a register */
}

static unsigned riscv_call_length(uint32_t first, uint32_t second)
{
    if ((first & 0xFF7) == 0x0E7) /* jal or jalr, linking ra */
        return 4;
    return (second & 0xF07F) == 0x9002 || (second & 0xE003) == 0x2001 ? 2 : 0; /* c.jalr, c.jal */
}

const architecture architecture_arm = {
    .name = "32-bit Arm",
    .machine = ELF_ARM,
    .counters = COUNTERS_IN_CP15,
    .register_count = 16,
    .sp = 13,
    .link = 14,
    .shortest_instruction = 4,
    .has_thumb = true,
    .call_length = thumb_call_length,
    .exception_returns =
        (const instruction_pattern[]){
            {0xFFFFFFF3, 0xE25EF000, false}, /* subs pc, lr, #n */
            {0xFFFFFFFF, 0xE1B0F00E, false}, /* movs pc, lr */
            {0xFFFF8000, 0xE8FD8000, false}, /* ldm sp!, {..., pc}^ */
            {0xFFFFFFFF, 0xF8BD0A00, false}, /* rfe sp! */
            {0xFFF3FFFF, 0x8F00F3DE, true},  /* subs pc, lr, #n */
            {0},
        },
};

const architecture architecture_cortex_m = {
    .name = "Cortex-M",
    .machine = ELF_ARM,
    .counters = COUNTERS_IN_MEMORY,
    .register_count = 16,
    .sp = 13,
    .link = 14,
    .shortest_instruction = 2,
    .has_thumb = true,
    .stacks_exceptions = true,
    .has_fpb = true,
    .call_length = thumb_call_length,
    .exception_returns = (const instruction_pattern[]){{0}},
};

const architecture architecture_aarch64 = {
    .name = "AArch64",
    .machine = ELF_AARCH64,
    .counters = COUNTERS_IN_CP15,
    .register_count = 32,
    .sp = 31,
    .link = 30,
    .shortest_instruction = 4,
    .exception_returns =
        (const instruction_pattern[]){{0xFFFFFFFF, 0xD69F03E0, false}, {0}}, /* eret */
};

const architecture architecture_riscv = {
    .name = "RISC-V",
    .machine = ELF_RISCV,
    .counters = COUNTERS_IN_CSRS,
    .register_count = 32,
    .sp = 2,
    .link = 1,
    .shortest_instruction = 2,
    .call_length = riscv_call_length,
    /* mret and sret */
    .exception_returns = (const instruction_pattern[]){{0xDFFFFFFF, 0x10200073, false}, {0}},
};

bool returns_from_exception(const architecture *of, const uint8_t *code, size_t size, bool thumb)
{
    for (size_t at = 0; at + 4 <= size; at += breakpoint_length(of, thumb)) {
        uint64_t word = number_from_bytes(code + at, 4, false);
        for (const instruction_pattern *each = of->exception_returns; each->mask != 0; each++) {
            if (each->thumb == thumb && (word & each->mask) == each->value)
                return true;
        }
    }
    return false;
}
