/* The gdb target, for those who drive the core themselves. */
#ifndef PMK_TARGETS_GDB_TARGET_H
#define PMK_TARGETS_GDB_TARGET_H

#include "image/elf.h"
#include "targets/gdb/link.h"
#include "targets/target.h"

typedef struct gdb_target {
    gdb_link link; /* first, as routes find it through target->link */
    elf_file *elf; /* that of --elf, checked against the target; or null */
    pmk_unit_type mapped_core;
    bool announced;
} gdb_target;

/* Null for a target of another scheme. */
gdb_target *gdb_target_of(const target *on);

/* Says, once, that measuring stops the core. */
void gdb_announce(gdb_target *self);

/* Passes on the link's problem, and returns -1. */
int gdb_blame(const gdb_target *self, pmk_problem *problem);

/* gdb_chip.c: identifies the chip, and gives its units their routes. */
int gdb_add_chip(target *self, pmk_problem *problem);
int gdb_map_unit(target *self, pmk_unit *unit, uint64_t address, pmk_problem *problem);

#endif
