/* What results call one of the kernel's events. The library and the command both ask here, so that
 * their records can be compared. */
#ifndef PMK_TARGETS_LINUX_LIB_NAMING_H
#define PMK_TARGETS_LINUX_LIB_NAMING_H

#include "core/names.h"

typedef struct pmk_event_naming {
    pmk_spec spec;     /* with the modes in effect */
    const char *name;  /* its usual name, if that is known; or null */
    bool unit_implied; /* the name alone would lead to the same units */
    char unit[32];     /* such as "ns" or "Joules"; or empty */
    char scale[128];   /* the factor to apply, as a JSON number; or empty */
} pmk_event_naming;

/* The value of its name= term, or else the event as typed. */
pmk_text pmk_linux_label(const pmk_spec *spec);

/* Whether it has modes that its text lacks: its group's, or those that the kernel imposed. */
bool pmk_spec_lacks_modes(const pmk_spec *spec);

/* The usual name with the modes and terms in effect: what records call `id`. */
void pmk_linux_write_id(pmk_writer *writer, const pmk_event_naming *naming);

#endif
