/* What a unit publishes in sysfs: its named events, and the fields of its format. */
#ifndef PMK_TARGETS_LINUX_LIB_FORMAT_H
#define PMK_TARGETS_LINUX_LIB_FORMAT_H

#include "targets/linux/lib/event.h"

/* Stores a value in the bits that a format such as "config2:3-8,32" names. Returns 0, RANGE if it
 * does not fit, or SYNTAX. */
int pmk_format_store(const char *format, uint64_t value, uint64_t config[3]);

/* Applies comma-separated terms to a code that has its unit. Returns 0 or a refusal. */
int pmk_format_apply(pmk_linux_code *code, pmk_text terms, pmk_problem *problem);

/* Whether a file under events/ is an event, rather than the scale or unit of one. */
bool pmk_format_is_event(const char *file);

/* Applies the unit's event of that name, and takes over its scale and unit. `terms` are the user's,
 * which must supply what the event leaves open. Returns 0, PMK_E_EVENT or a refusal. */
int pmk_format_apply_event(pmk_linux_code *code, pmk_text name, pmk_text terms,
                           pmk_linux_event *event, pmk_problem *problem);

/* Whether the unit lists an event with this number: 1 or 0; or -1 if it lists none at all. */
int pmk_format_lists(const pmk_linux_pmu *pmu, uint64_t number);

#endif
