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

/* The modes, and the modifiers H and G, that its text lacks: its group's, or imposed ones. */
unsigned pmk_unwritten_filters(const pmk_spec *spec);

/* Whether the term leaves the encoding alone: name=, or period=, which is about sampling. */
bool pmk_is_neutral_term(const pmk_term *term);

/* A sentence on a term of the spec's that counting ignores, or null. */
const char *pmk_note_on_count(const pmk_spec *spec);

/* The usual name with the modes and terms in effect: what records call `id`. */
void pmk_linux_write_id(pmk_writer *writer, const pmk_event_naming *naming);

#endif
