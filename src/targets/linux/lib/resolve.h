/* From a parsed event to its codes on this machine. */
#ifndef PMK_TARGETS_LINUX_LIB_RESOLVE_H
#define PMK_TARGETS_LINUX_LIB_RESOLVE_H

#include "targets/linux/lib/event.h"

/* Returns 0, or PMK_E_EVENT or a refusal with the problem described. An event that this machine
 * lacks is no failure: it gets no codes, and a refusal. The event points into the machine and the
 * spec's text; free it either way. */
int pmk_linux_resolve(pmk_linux_machine *machine, const pmk_spec *spec, pmk_linux_event *event,
                      pmk_problem *problem);

#endif
