/* One event on one of the kernel's units, by the catalogue or by what the unit publishes. */
#ifndef PMK_TARGETS_LINUX_LIB_ENCODE_H
#define PMK_TARGETS_LINUX_LIB_ENCODE_H

#include "targets/linux/lib/event.h"

/* Fills in the code. Returns 0; PMK_E_EVENT if the name means nothing to this unit; NO_EVENT, with
 * event->refusal, if the unit is known to lack it; or a refusal, with the problem. */
int pmk_linux_encode(const pmk_linux_machine *machine, const pmk_linux_pmu *pmu,
                     const pmk_spec *spec, pmk_linux_event *event, pmk_linux_code *code,
                     pmk_problem *problem);

/* Whether the catalogue has this name, or notation, for that kind of unit. Bare raw codes and
 * portable names do not count. */
bool pmk_linux_kind_has(const pmk_kind *kind, pmk_text name);

/* Reads rNN. */
bool pmk_linux_raw_code(pmk_text name, uint64_t *code);

/* The catalogue's first name for the event that `name` was encoded as, or null. */
const char *pmk_linux_catalogue_name(const pmk_linux_code *code, pmk_text name);

#endif
