/* What halting the core, and running instructions of ours on it, does to a count. */
#ifndef PMK_TARGETS_GDB_DISCOUNT_H
#define PMK_TARGETS_GDB_DISCOUNT_H

#include "targets/gdb/link.h"

/* For a route. */
int gdb_discount(pmk_slot *slot, uint64_t *events);

/* For run_control. */
int gdb_prepare_call(target *on, const pmk_slot *slot, enum run_mode *mode);
int gdb_check_call(const target *on, const pmk_slot *slot, const call_history *history,
                   int *reason);

#endif
