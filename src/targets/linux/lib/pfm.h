/* Model-specific event names from libpfm4, which is loaded when the first one is needed. */
#ifndef PMK_TARGETS_LINUX_LIB_PFM_H
#define PMK_TARGETS_LINUX_LIB_PFM_H

#include "targets/linux/lib/event.h"

/* Fills in the type and config. Returns 0, PMK_E_EVENT, or a refusal with the problem. */
int pmk_pfm_encode(const pmk_spec *spec, pmk_linux_code *code, pmk_problem *problem);

/* The events of this machine's cores. */
void pmk_pfm_list(pmk_linux_visitor visit, void *user);

/* What to do to get such names, or null if they are there. */
const char *pmk_pfm_remedy(void);

#endif
