/* What the command knows of particular units and cores, beyond the catalogue. */
#ifndef PMK_TARGETS_TRAITS_H
#define PMK_TARGETS_TRAITS_H

#include "core/unit.h"

typedef struct unit_traits {
    /* The row is for units with this driver and all of these features. */
    const pmk_driver *driver;
    uint32_t features;

    /* It belongs to a core, and may go on counting while that is halted. */
    bool in_core;
    /* The PMU of an A- or R-profile core. Its memory-mapped view is a CoreSight component on the
     * debug bus, which ROM tables list. */
    bool on_debug_bus;
    /* A reason that says more than NO_COUNTER does, or 0. */
    int no_counter;
} unit_traits;

typedef struct core_traits {
    const char *name;     /* of a chip or its core's kind, as a shell pattern */
    bool stops_in_halt;   /* its manual says that a debugger's halt stops the counters */
    bool no_mapped_pmu;   /* only CP15 reaches its PMU */
    bool no_secure_state; /* so that cannot be why events do not count */
} core_traits;

/* Never null: what has no row of its own has no traits. */
const unit_traits *unit_traits_of(const pmk_unit_type *type);
const core_traits *core_traits_of(const char *name);

#endif
