/* Foreign counters, which the firmware runs: they are read as they stand, and never written.
 *
 * Such an event is written firmware/EVENT,counter=N/ for the target's first unit, and
 * firmware-UNIT/EVENT,counter=N/ for another. The counter may be left out. */
#ifndef PMK_TARGETS_FOREIGN_H
#define PMK_TARGETS_FOREIGN_H

#include "events/list.h"
#include "targets/target.h"

#define FOREIGN_SETTINGS_FORMAT "the firmware has also set %s"

typedef struct firmware_counter {
    char *event;    /* as -e takes it */
    char *settings; /* what the name leaves out, such as a filter; or null */
    bool is_narrow; /* it wraps too soon to be followed from a host */
    bool is_shared; /* an event of plain `cycles` counts on this very counter */
} firmware_counter;

typedef struct firmware_counters {
    firmware_counter *items;
    size_t count;
} firmware_counters;

/* Finds the counters that run, apart from pmukit's own. The target must be entered. */
int foreign_survey(firmware_counters *found, target *on, pmk_problem *problem);
void firmware_counters_free(firmware_counters *gone);

/* The unit whose firmware's counter the event names, or null if it is an ordinary event. */
pmk_unit *foreign_unit_of(const target *on, const pmk_spec *event);

/* In place of pmk_resolve_slot(), for such an event. If the firmware runs no counter that fits, the
 * slot is dead. */
int foreign_resolve_slot(pmk_slot *slot, pmk_unit *unit, const pmk_spec *event);

/* What the name of a slot's event leaves out; null if nothing, or if the slot is not foreign. */
const char *foreign_settings(const pmk_slot *slot);

/* Takes any slot. */
void foreign_release(pmk_slot *slot);

#endif
