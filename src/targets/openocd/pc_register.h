/* Where a core has its PC sample register, and how to read it. */
#ifndef PMK_TARGETS_OPENOCD_PC_REGISTER_H
#define PMK_TARGETS_OPENOCD_PC_REGISTER_H

#include "targets/openocd/survey.h"

typedef struct ocd_pc_register {
    ocd_bus bus;
    uint64_t address;
    uint64_t high_half; /* its address, or 0 */
    uint64_t status;    /* the address of the core's power status register, or 0 */
    bool reads_ahead;   /* by two instructions, as the PC itself does */
} ocd_pc_register;

/* The bits of that status. A sample can hang the bus unless only the first of them is set. */
enum {
    STATUS_POWERED = 1 << 0,
    STATUS_OS_LOCKED = 1 << 5,
    STATUS_DOUBLE_LOCKED = 1 << 6,
    STATUS_ACCESS = STATUS_POWERED | STATUS_OS_LOCKED | STATUS_DOUBLE_LOCKED
};

#endif
