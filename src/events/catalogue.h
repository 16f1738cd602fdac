/* The catalogue as the command sees it: the built-in tables, and what --events-file adds. */
#ifndef PMK_EVENTS_CATALOGUE_H
#define PMK_EVENTS_CATALOGUE_H

#include "catalogue/chip.h"
#include "util/util.h"

enum {
    MOST_CHIPS = 256, /* with the built-in ones */
    MOST_KINDS = 32
};

/* An event from one of perf's files, for the Linux kernel. */
typedef struct kernel_event {
    const char *name;
    const char *unit;  /* "core", or the name of a unit in sysfs */
    const char *terms; /* such as "event=0x3c,umask=0x1" */
    const char *help;
    struct kernel_event *next;
} kernel_event;

/* What events files have changed or added; only additions.c writes it. A null entry leaves the
 * built-in one at that index in force. */
extern struct catalogue_overrides {
    pmk_chip_names *chips[MOST_CHIPS + 1];
    pmk_kind *kinds[MOST_KINDS];
    const pmk_metric_name *metrics;
    kernel_event *kernel_events, *last_kernel_event;
} catalogue_overrides;

/* Null past the last one. */
const pmk_chip_names *catalogue_chip_at(size_t index);
const pmk_kind *catalogue_kind_at(size_t index); /* those that --pmu takes */

/* The metrics that files define for every chip; may be null. */
const pmk_metric_name *catalogue_metrics(void);

const pmk_chip_names *catalogue_find_chip(const char *name, pmk_problem *problem);
const pmk_kind *catalogue_find_kind(pmk_text name, pmk_problem *problem);

/* What the catalogue and event files need to know of a unit's driver. */
typedef struct unit_family {
    const pmk_driver *driver;
    bool has_arm_identity; /* its `identity` is an Arm implementer and part number */
    bool takes_arm_events; /* the codes of Arm's event files */
    bool counters_unknown; /* no register tells how many it has, so an event file may */
    uint32_t mode_in_code; /* the bits of a code that stand for its first qualifier, or 0 */
} unit_family;

/* Never null. */
const unit_family *unit_family_of(const pmk_unit_type *type);

/* The chip whose core has this Arm implementer and part number, of any profile; or null. For 0 it
 * is the chip `arm`. */
const pmk_chip_names *catalogue_identify_arm(uint32_t identity);

#endif
