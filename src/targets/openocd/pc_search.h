/* Finding a core's PC sample register by what its debug registers say. */
#ifndef PMK_TARGETS_OPENOCD_PC_SEARCH_H
#define PMK_TARGETS_OPENOCD_PC_SEARCH_H

#include "profile/facts.h"
#include "targets/target.h"

/* Fills in the link's pc_register and makes it ready to read, or refuses the core by name. */
int ocd_find_pc_register(target *self, profile_facts *facts, pmk_problem *problem);

/* Puts back what that changed. */
int ocd_release_pc_register(target *self, pmk_problem *problem);

#endif
