/* Which chip a debug server leads to, by its ID registers. */
#ifndef PMK_TARGETS_IDENTIFY_H
#define PMK_TARGETS_IDENTIFY_H

#include "targets/target.h"

#define CORTEX_M_CPUID_ADDRESS 0xE000ED00U

/* Each sets self->chip: to the catalogue's chip with that ID, or else to the one for any core of
 * the architecture. If --chip has named one, that stays, unless the ID contradicts it. A MIDR of 0
 * is one that could not be read. */
int identify_cortex_m(target *self, uint32_t cpuid, pmk_problem *problem);
int identify_arm(target *self, uint32_t midr, pmk_problem *problem);
int identify_riscv(target *self, bool has_qemu_events, pmk_problem *problem);

#endif
