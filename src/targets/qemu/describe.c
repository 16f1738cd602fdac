#include "targets/qemu/describe.h"

#include <stdlib.h>
#include <string.h>

#include "util/bytes.h"

enum {
    RECORD_ROOM = 1 << 22, /* only the pages that are used take memory */
    ELF32_FLAGS_AT = 36,
    RISCV_E_FLAG = 8,
    VECTORS_ALIGNMENT = 128,
    SYSTEM_VECTORS = 16,
    MOST_VECTORS = 512
};

static uint64_t word_at(const elf_file *elf, const uint8_t *bytes)
{
    return number_from_bytes(bytes, 4, elf->big_endian);
}

static enum instruction_set instruction_set_of(const elf_file *elf)
{
    switch (elf->machine) {
    case ELF_ARM:
        return SET_AARCH32;
    case ELF_AARCH64:
        return SET_AARCH64;
    case ELF_RISCV:
        if (elf->wide)
            return SET_RV64;
        return word_at(elf, elf->contents.at + ELF32_FLAGS_AT) & RISCV_E_FLAG ? SET_RV32E
                                                                              : SET_RV32;
    default:
        return SET_COUNT;
    }
}

/* Null where the file has no bytes for it. */
static const uint8_t *code_of(const elf_file *elf, const function_range *function)
{
    return elf_bytes_at(elf, function->start, function->end - function->start);
}

int exchange_plan(exchange_header *made, const elf_file *elf, const function_table *functions,
                  pmk_problem *problem)
{
    uint64_t size = sizeof *made;
    *made = (exchange_header){.magic = EXCHANGE_MAGIC,
                              .instruction_set = instruction_set_of(elf),
                              .functions_at = sizeof *made,
                              .record_room = RECORD_ROOM};
    if (made->instruction_set == SET_COUNT)
        return pmk_fail(problem, PMK_BAD_INPUT,
                        "%s is built for %s, and --target qemu follows only Arm and RISC-V code",
                        elf->path, elf->machine_name);
    for (size_t index = 0; index < functions->count; index++) {
        const function_range *each = &functions->items[index];
        if (code_of(elf, each) != NULL) {
            made->function_count++;
            size += sizeof(exchange_function) + (each->end - each->start);
        }
    }
    made->records_at = size + sizeof(exchange_record) - size % sizeof(exchange_record);
    return 0;
}

/* The Thumb function that a word of a table points to, or null. */
static const function_range *pointed_to(const elf_file *elf, const function_table *functions,
                                        uint64_t address)
{
    const uint8_t *bytes = elf_bytes_at(elf, address, 4);
    uint64_t pointer = bytes != NULL ? word_at(elf, bytes) : 0;
    uint64_t start = elf_running_address(elf, pointer - 1);
    const function_range *found = pointer % 2 == 1 ? function_at(functions, start) : NULL;
    return found != NULL && found->start == start && found->symbol->is_thumb ? found : NULL;
}

/* A Cortex-M's table holds the first stack pointer and then the reset handler. That is the file's
 * entry point, or else the table is the first thing in the image. */
static bool is_vector_table(const elf_file *elf, const function_table *functions, uint64_t address)
{
    const uint8_t *bytes = elf_bytes_at(elf, address, 8);
    return bytes != NULL && word_at(elf, bytes) % 4 == 0 &&
           (address == elf->segments->address || word_at(elf, bytes + 4) == elf->entry + 1) &&
           pointed_to(elf, functions, address + 4) != NULL;
}

static void mark_handlers(const elf_file *elf, const function_table *functions, uint64_t table,
                          uint8_t *traits)
{
    const function_range *reset = pointed_to(elf, functions, table + 4);
    for (uint64_t number = 2; number < MOST_VECTORS; number++) {
        const function_range *handler = pointed_to(elf, functions, table + 4 * number);
        const uint8_t *bytes = elf_bytes_at(elf, table + 4 * number, 4);
        if (handler != NULL && handler != reset)
            traits[handler - functions->items] |= TRAIT_VECTOR;
        /* Unused vectors are 0, but vendors put checksums in the system's reserved ones. */
        if (bytes == NULL || (handler == NULL && number >= SYSTEM_VECTORS && word_at(elf, bytes)))
            break;
    }
}

/* Returns whether the image has a table, and so is a Cortex-M's. */
static bool find_handlers(const elf_file *elf, const function_table *functions, uint8_t *traits)
{
    bool found = false;
    for (size_t index = 0; elf->machine == ELF_ARM && index < elf->segment_count; index++) {
        const elf_segment *segment = &elf->segments[index];
        for (uint64_t at = (0 - segment->address) % VECTORS_ALIGNMENT; at < segment->size;
             at += VECTORS_ALIGNMENT) {
            if (is_vector_table(elf, functions, segment->address + at)) {
                mark_handlers(elf, functions, segment->address + at, traits);
                found = true;
            }
        }
    }
    return found;
}

static uint64_t traits_of(const elf_symbol *symbol, bool is_all_thumb)
{
    return (symbol->is_thumb || is_all_thumb ? TRAIT_THUMB : 0U) |
           (symbol->is_function ? 0U : TRAIT_UNTYPED) | (symbol->size != 0 ? 0U : TRAIT_UNSIZED) |
           (strstr(symbol->name, "_Unwind_") != NULL ? TRAIT_UNWINDER : 0U);
}

void exchange_describe(void *memory, const exchange_header *plan, const elf_file *elf,
                       const function_table *functions)
{
    uint8_t *bytes = memory;
    exchange_function *next = (exchange_function *)(bytes + plan->functions_at);
    uint64_t code_at = plan->functions_at + plan->function_count * sizeof *next;
    uint8_t *found = allocate(functions->count, 1);
    bool is_all_thumb = find_handlers(elf, functions, found);
    memcpy(memory, plan, sizeof *plan);
    for (size_t index = 0; index < functions->count; index++) {
        const function_range *each = &functions->items[index];
        const uint8_t *code = code_of(elf, each);
        if (code == NULL)
            continue;
        *next++ = (exchange_function){each->start, each->end, code_at,
                                      found[index] | traits_of(each->symbol, is_all_thumb)};
        memcpy(bytes + code_at, code, (size_t)(each->end - each->start));
        code_at += each->end - each->start;
    }
    free(found);
}
