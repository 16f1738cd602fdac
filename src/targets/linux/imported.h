/* Events from perf's files, which --events-file has put in the catalogue. */
#ifndef PMK_TARGETS_LINUX_IMPORTED_H
#define PMK_TARGETS_LINUX_IMPORTED_H

#include "events/catalogue.h"
#include "targets/linux/lib/event.h"

/* If the spec names such an event, gives it that event's unit and terms in place of the name; its
 * text stays as typed. Returns -1 if the files give the name several meanings. With several kinds
 * of core, a core's event is taken from a file only if the spec names its unit. */
int linux_expand_imported(pmk_linux_machine *machine, pmk_spec *spec, pmk_problem *problem);

void linux_list_imported(pmk_linux_visitor visit, void *user);

/* Replaces the problem if one of their names is the spec's, or near it. */
void linux_suggest_imported(pmk_linux_machine *machine, const pmk_spec *spec, pmk_problem *problem);

#endif
