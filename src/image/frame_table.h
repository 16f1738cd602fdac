/* An ELF file's call frame information, from .eh_frame and .debug_frame. */
#ifndef PMK_IMAGE_FRAME_TABLE_H
#define PMK_IMAGE_FRAME_TABLE_H

#include "image/elf.h"

enum {
    RULED_REGISTERS = 32
};

/* Where the caller's value of a register is. */
typedef struct register_rule {
    enum {
        RULE_UNDEFINED,   /* for the return address: there is no caller */
        RULE_UNSUPPORTED, /* an expression */
        RULE_IN_REGISTER, /* in register `number`, which may be itself */
        RULE_SAVED,       /* at the CFA plus `number` */
        RULE_VALUE        /* it is the CFA plus `number` */
    } kind;
    int64_t number;
} register_rule;

/* Registers have their DWARF numbers. The CFA is the stack pointer as it was before the call. */
typedef struct frame_rule {
    unsigned cfa_register;
    int64_t cfa_offset;
    unsigned return_column;
    register_rule return_address;
    register_rule registers[RULED_REGISTERS];
    bool is_signal_frame; /* the caller was interrupted, and made no call */
} frame_rule;

typedef struct frame_table frame_table;

/* Gives null, and says why, if there is none that can be read. The file must outlast the table. */
frame_table *frame_table_open(const elf_file *elf, pmk_problem *problem);
void frame_table_close(frame_table *self);

/* False if the table, which may be null, has no rule for the address. */
bool frame_table_rule(frame_table *self, uint64_t address, frame_rule *rule);

#endif
