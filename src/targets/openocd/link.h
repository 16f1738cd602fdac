/* The state of a chip behind OpenOCD's Tcl port. */
#ifndef PMK_TARGETS_OPENOCD_LINK_H
#define PMK_TARGETS_OPENOCD_LINK_H

#include "targets/openocd/pc_register.h"
#include "targets/openocd/route.h"
#include "targets/rom_table.h"
#include "targets/target.h"

typedef struct openocd_link {
    ocd_session session;
    ocd_sampler sampler;
    ocd_targets targets;
    ocd_buses buses;
    ocd_bus through_core;
    bool has_pmu_number; /* --core numbers the PMUs, as OpenOCD has no target for any core */
    uint64_t pmu_number;
    rom_core core_place; /* on the debug bus, if it is an A- or R-profile core */
    ocd_pc_register pc_register;
    bool
        enabled_trace; /* it may have set DEMCR.TRCENA for that register, and has yet to clear it */
    char *refusal;     /* why the core's own registers are out of reach, or null */
    ocd_unit **units;
    size_t unit_count;
} openocd_link;

typedef struct openocd_reading {
    openocd_link *link;
    pmk_problem *problem;
} openocd_reading;

/* A rom_read, whose `user` is an openocd_reading. */
int openocd_read_debug_bus(void *user, uint64_t address, uint32_t *words, size_t count);

/* Gives a unit its route: over `bus`, or CP15 if that is null. */
void openocd_route_unit(target *self, pmk_unit *unit, const ocd_bus *bus);

#endif
