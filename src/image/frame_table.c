#include "image/frame_table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "image/libdw.h"
#include "util/bytes.h"

static bool has_debug_frame(const elf_file *elf)
{
    return elf_has_section(elf, ".debug_frame");
}

static bool can_read(const elf_file *elf, pmk_problem *problem)
{
    if (!has_debug_frame(elf) && !elf_has_section(elf, ".eh_frame"))
        pmk_describe(problem, PMK_BAD_INPUT,
                     "%s has no frame tables, so most stacks are cut short: build it with -g, and "
                     "do not discard .eh_frame",
                     elf->path);
    else if (libdw_load() != NULL)
        pmk_describe(problem, PMK_BAD_INPUT, "most stacks are cut short without libdw: %s",
                     libdw_load());
    else
        return true;
    return false;
}

#ifdef PMK_WITH_DW

struct frame_table {
    const elf_file *elf;
    Dwarf *dwarf;
    Dwarf_CFI *for_exceptions, *for_debuggers;
};

static uint64_t size_of_function_at_zero(const elf_file *elf)
{
    for (size_t index = 0; index < elf->symbol_count; index++) {
        const elf_symbol *each = &elf->symbols[index];
        if (each->address == elf_running_address(elf, 0) && each->is_code && each->size > 0)
            return each->size;
    }
    return 0;
}

/* The entries of functions that the linker dropped stay at address 0, where they would hide those
 * of live code. libdw passes over an entry with no length. One is kept only if it alone is as long
 * as the function that is there. Returns false if the section is damaged. */
static bool empty_dropped_entries(const elf_file *elf)
{
    elf_bytes section = elf_section(elf, ".debug_frame");
    Elf_Data data = {.d_buf = section.at, .d_size = section.size};
    size_t size = elf->wide ? 8 : 4;
    uint64_t live_length = size_of_function_at_zero(elf);
    uint8_t *kept = NULL;
    Dwarf_CFI_Entry entry;
    int result;
    if (section.at == NULL)
        return false;
    for (Dwarf_Off at = 0;
         (result = libdw.dwarf_next_cfi(elf->contents.at, &data, false, at, &at, &entry)) == 0;) {
        if (dwarf_cfi_cie_p(&entry) || entry.fde.end - entry.fde.start < 2 * (ptrdiff_t)size ||
            number_from_bytes(entry.fde.start, size, elf->big_endian) != 0)
            continue;
        uint8_t *length = section.at + (entry.fde.start - section.at) + size;
        bool fits = number_from_bytes(length, size, elf->big_endian) == live_length;
        if (fits && kept == NULL) {
            kept = length;
            continue;
        }
        memset(length, 0, size);
        if (fits)
            memset(kept, 0, size);
    }
    return result > 0;
}

frame_table *frame_table_open(const elf_file *elf, pmk_problem *problem)
{
    if (!can_read(elf, problem))
        return NULL;
    frame_table *self = allocate(1, sizeof *self);
    self->elf = elf;
    self->for_exceptions = libdw.dwarf_getcfi_elf(elf->handle);
    if (has_debug_frame(elf))
        self->dwarf = libdw_begin(elf->handle);
    if (self->dwarf != NULL && empty_dropped_entries(elf))
        self->for_debuggers = libdw.dwarf_getcfi(self->dwarf);
    if ((has_debug_frame(elf) ? self->for_debuggers : self->for_exceptions) != NULL)
        return self;
    pmk_describe(
        problem, PMK_BAD_INPUT,
        "the frame tables in %s are damaged, so most stacks are cut short: link or copy it "
        "again",
        elf->path);
    frame_table_close(self);
    return NULL;
}

void frame_table_close(frame_table *self)
{
    if (self == NULL)
        return;
    libdw.dwarf_cfi_end(self->for_exceptions);
    libdw.dwarf_end(self->dwarf);
    free(self);
}

/* libdw gives every rule as an expression: the simple ones are turned back here. */
static register_rule rule_for(Dwarf_Frame *frame, int number)
{
    Dwarf_Op room[3];
    Dwarf_Op *steps;
    size_t count;
    if (libdw.dwarf_frame_register(frame, number, room, &steps, &count) != 0)
        return (register_rule){RULE_UNSUPPORTED, 0};
    if (count == 0)
        return (register_rule){steps == NULL ? RULE_IN_REGISTER : RULE_UNDEFINED, number};
    if (count == 1 && steps[0].atom == DW_OP_regx)
        return (register_rule){RULE_IN_REGISTER, (int64_t)steps[0].number};
    if (steps != room || steps[0].atom != DW_OP_call_frame_cfa)
        return (register_rule){RULE_UNSUPPORTED, 0};
    return (register_rule){
        steps[count - 1].atom == DW_OP_stack_value ? RULE_VALUE : RULE_SAVED,
        count > 1 && steps[1].atom == DW_OP_plus_uconst ? (int64_t)steps[1].number : 0};
}

static bool read_rule(Dwarf_Frame *frame, frame_rule *rule)
{
    Dwarf_Op *steps;
    size_t count;
    int return_column = libdw.dwarf_frame_info(frame, NULL, NULL, &rule->is_signal_frame);
    if (return_column < 0 || libdw.dwarf_frame_cfa(frame, &steps, &count) != 0 || count != 1 ||
        steps[0].atom != DW_OP_bregx || steps[0].number >= RULED_REGISTERS)
        return false;
    rule->cfa_register = (unsigned)steps[0].number;
    rule->cfa_offset = (int64_t)steps[0].number2;
    rule->return_column = (unsigned)return_column;
    rule->return_address = rule_for(frame, return_column);
    for (int number = 0; number < RULED_REGISTERS; number++)
        rule->registers[number] = rule_for(frame, number);
    return true;
}

bool frame_table_rule(frame_table *self, uint64_t address, frame_rule *rule)
{
    Dwarf_Frame *frame = NULL;
    uint64_t linked;
    if (self == NULL || !elf_linked_address(self->elf, address, &linked))
        return false;
    errno = 0;
    bool found = (libdw.dwarf_cfi_addrframe(self->for_exceptions, linked, &frame) == 0 ||
                  libdw.dwarf_cfi_addrframe(self->for_debuggers, linked, &frame) == 0) &&
                 read_rule(frame, rule);
    /* Short of memory, libdw may also succeed, and say that the function has no caller. */
    if (errno == ENOMEM && (!found || rule->return_address.kind == RULE_UNDEFINED))
        out_of_memory();
    free(frame);
    return found;
}

#else

frame_table *frame_table_open(const elf_file *elf, pmk_problem *problem)
{
    (void)can_read(elf, problem);
    return NULL;
}

void frame_table_close(frame_table *self)
{
    (void)self;
}

bool frame_table_rule(frame_table *self, uint64_t address, frame_rule *rule)
{
    (void)self, (void)address, (void)rule;
    return false;
}

#endif
