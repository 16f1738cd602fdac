/* One call of a function: where it will return to, and telling that return from any other. */
#ifndef PMK_TARGETS_GDB_FRAME_H
#define PMK_TARGETS_GDB_FRAME_H

#include "targets/gdb/link.h"

typedef struct gdb_frame {
    /* Where it returns to; then, if known, a place that shows that it will not return there. */
    gdb_breakpoint points[2];
    size_t point_count;
    uint64_t entry_sp, return_sp, link_value;
    bool is_exception; /* a Cortex-M's handler */
    gdb_breakpoint entry;
    uint64_t stacked_at;
} gdb_frame;

enum gdb_whereabouts {
    GDB_INSIDE,
    GDB_RETURNED,
    GDB_ABANDONED /* by longjmp, an exception or a switch of task */
};

/* With the core stopped at the function's entry. These mend the link, and return -1 on failure. */
int gdb_frame_open(gdb_link *link, const gdb_breakpoint *entry, gdb_frame *frame);

/* At any later stop. Returns enum gdb_whereabouts. */
int gdb_frame_check(gdb_link *link, gdb_frame *frame);

/* Whether this code ends as the entry of an A- or R-profile or RISC-V trap handler does: by a
 * return that no register foretells. */
bool gdb_is_trap_handler(const gdb_link *link, const uint8_t *code, size_t size, bool thumb);

#endif
