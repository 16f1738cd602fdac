/* A target's description of its registers: target.xml and what that includes. */
#ifndef PMK_TARGETS_GDB_DESCRIPTION_H
#define PMK_TARGETS_GDB_DESCRIPTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "hosted/problem.h"

enum {
    GDB_MOST_REGISTERS = 8192,
    GDB_DESCRIPTION_BYTES = 4 << 20, /* of all files together */
    GDB_DESCRIPTION_FILES = 64,
    GDB_DESCRIPTION_DEPTH = 8,
    GDB_NO_REGISTER = -1
};

typedef struct gdb_register {
    char name[24];
    int number;
    unsigned bits;
} gdb_register;

/* Starts zeroed. */
typedef struct gdb_description {
    char architecture[32];
    size_t count;
    gdb_register registers[GDB_MOST_REGISTERS];
} gdb_description;

/* Gives a piece of the named file from `offset` on, which must last until the next call. Returns
 * 1 if more follows, 0 for the last piece, or -1 after describing the problem. */
typedef int (*gdb_fetch)(void *user, const char *name, size_t offset, const char **piece,
                         size_t *size);

int gdb_description_read(gdb_description *description, gdb_fetch fetch, void *user,
                         pmk_problem *problem);

/* By name in any letter case, or by number; null if it is not listed. */
const gdb_register *gdb_register_named(const gdb_description *description, const char *name);
const gdb_register *gdb_register_numbered(const gdb_description *description, int number);

#endif
