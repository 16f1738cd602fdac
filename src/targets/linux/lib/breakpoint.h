/* perf's mem:ADDRESS[/LENGTH][:ACCESSES], which counts on the CPU's debug registers. */
#ifndef PMK_TARGETS_LINUX_LIB_BREAKPOINT_H
#define PMK_TARGETS_LINUX_LIB_BREAKPOINT_H

#include "targets/linux/lib/event.h"

/* Returns 0; PMK_E_EVENT if the name is no breakpoint; or a refusal, with the problem. */
int pmk_breakpoint_encode(pmk_text name, pmk_linux_code *code, pmk_problem *problem);

#endif
