/* Which of OpenOCD's targets to count, which chip that is, and where its counters are. */
#ifndef PMK_TARGETS_OPENOCD_CHIP_H
#define PMK_TARGETS_OPENOCD_CHIP_H

#include "targets/target.h"

/* Picks the OpenOCD target that --core names, or the first core. */
int openocd_choose_core(target *self, pmk_problem *problem);

/* Finds out which chip it is and where its counters are, with no halt unless one is allowed and
 * needed, and adds its units. */
int openocd_add_chip(target *self, pmk_problem *problem);

#endif
