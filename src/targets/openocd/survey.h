/* What an OpenOCD configuration offers: its targets, and the buses behind their debug ports. */
#ifndef PMK_TARGETS_OPENOCD_SURVEY_H
#define PMK_TARGETS_OPENOCD_SURVEY_H

#include "targets/architecture.h"
#include "targets/openocd/tcl.h"

enum {
    OCD_NAME_BYTES = 48,
    OCD_MOST_TARGETS = 160
};

/* What differs between OpenOCD's types of target. */
typedef struct ocd_family {
    const char *type;
    const char *cp15_group;      /* the group of its mrc and mcr commands, or null */
    enum core_counters counters; /* of its core, or of the cores that its bus may lead to */
    bool is_core;                /* or else it is only a bus */
    bool live_memory;            /* it reaches memory with no halt */
    bool may_run_aarch64;        /* in which state those commands are refused */
} ocd_family;

/* The names are safe to put in a script. */
typedef struct ocd_target {
    char name[OCD_NAME_BYTES];
    char dap[OCD_NAME_BYTES]; /* empty for none */
    const ocd_family *family;
    bool big_endian, examined, has_port;
    uint64_t port;       /* the access port that the configuration names */
    uint64_t debug_base; /* 0 unless configured */
    uint64_t core_id;
} ocd_target;

typedef struct ocd_targets {
    ocd_target each[OCD_MOST_TARGETS];
    size_t count;
} ocd_targets;

/* A way to memory. */
typedef struct ocd_bus {
    enum {
        OCD_NO_BUS,
        OCD_THROUGH_TARGET,
        OCD_THROUGH_HALTED_CORE,
        OCD_THROUGH_PORT /* an access port's own registers, where no target is configured for it */
    } way;
    char name[OCD_NAME_BYTES]; /* of the target, or the debug port */
    uint64_t port;
    bool big_endian;
    bool wide; /* the port takes 64-bit addresses */
} ocd_bus;

typedef struct ocd_buses {
    ocd_bus debug, system;
    bool has_rom;
    uint64_t rom; /* on the debug bus */
} ocd_buses;

int ocd_list_targets(ocd_client *client, ocd_targets *targets, pmk_problem *problem);

/* The buses by which the chosen target's debug registers and memory can be reached as it runs. */
int ocd_find_buses(ocd_client *client, const ocd_targets *targets, const ocd_target *chosen,
                   ocd_buses *buses, pmk_problem *problem);

/* Turns a way through a target into the same way through its access port, if it is certain which
 * that is. Reading one word again and again takes fewer scans so. */
int ocd_find_port(ocd_client *client, const ocd_targets *targets, ocd_bus *bus,
                  pmk_problem *problem);

ocd_bus ocd_bus_through(const ocd_target *target);

#endif
