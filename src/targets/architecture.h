/* What differs between the processor architectures whose code pmukit can follow. Code that needs
 * such a fact asks the target's row, and never compares it with a particular one. */
#ifndef PMK_TARGETS_ARCHITECTURE_H
#define PMK_TARGETS_ARCHITECTURE_H

#include "image/elf.h"
#include "util/bytes.h"

/* Where a core has its own counters. */
enum core_counters {
    COUNTERS_UNKNOWN,
    COUNTERS_IN_CP15,   /* or AArch64's system registers; the debug bus may show them too */
    COUNTERS_IN_MEMORY, /* at fixed addresses, which only the core and its debugger reach */
    COUNTERS_IN_CSRS
};

/* Matches the four bytes at an instruction's address, taken as a little-endian word. */
typedef struct instruction_pattern {
    uint32_t mask, value;
    bool thumb;
} instruction_pattern;

typedef struct architecture {
    const char *name; /* for messages */
    enum elf_machine machine;
    enum core_counters counters;

    /* The general registers have the DWARF numbers from 0 to register_count - 1. `link` holds the
     * return address when a function is entered. */
    unsigned register_count, sp, link;

    /* In bytes, outside Thumb state: 4 if every instruction is that long, or else 2. */
    unsigned shortest_instruction;

    /* Bit 0 of a return address is set if the code there is Thumb. */
    bool has_thumb;

    /* On an exception the core pushes a frame, and puts a code that describes it in the link
     * register, as a Cortex-M does. */
    bool stacks_exceptions;

    /* Its hardware breakpoints are in a Cortex-M's FPB, which says how many there are. */
    bool has_fpb;

    /* For code whose instructions vary in length: given the two halfwords before a return address,
     * the length of the call that ends there, or 0 if it is no call. */
    unsigned (*call_length)(uint32_t first, uint32_t second);

    /* Returns from an exception to an address that no general register shows. Ends with mask 0. */
    const instruction_pattern *exception_returns;
} architecture;

/* The first is the A and R profiles in AArch32. */
extern const architecture architecture_arm, architecture_cortex_m, architecture_aarch64,
    architecture_riscv;

/* The length that a breakpoint is given: that of the shortest instruction that may be there. */
static inline unsigned breakpoint_length(const architecture *of, bool thumb)
{
    return thumb ? 2 : of->shortest_instruction;
}

/* Whether the code holds one of the architecture's exception_returns. */
bool returns_from_exception(const architecture *of, const uint8_t *code, size_t size, bool thumb);

#endif
