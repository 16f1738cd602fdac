/* The catalogue as the command sees it: the built-in tables, and what --events-file adds. */
#ifndef PMK_EVENTS_CATALOGUE_H
#define PMK_EVENTS_CATALOGUE_H

#include "catalogue/chip.h"
#include "util/util.h"

enum {
    MOST_CHIPS = 256, /* with the built-in ones */
    MOST_KINDS = 32
};

/* What events files have changed or added; only additions.c writes it. A null entry leaves the
 * built-in one at that index in force. */
extern struct catalogue_overrides {
    pmk_chip_names *chips[MOST_CHIPS + 1];
    pmk_kind *kinds[MOST_KINDS];
    const pmk_metric_name *metrics;
} catalogue_overrides;

/* Null past the last one. */
const pmk_chip_names *catalogue_chip_at(size_t index);
const pmk_kind *catalogue_kind_at(size_t index); /* those that --pmu takes */

/* The metrics that files define for every chip; may be null. */
const pmk_metric_name *catalogue_metrics(void);

const pmk_chip_names *catalogue_find_chip(const char *name, pmk_problem *problem);
const pmk_kind *catalogue_find_kind(pmk_text name, pmk_problem *problem);

/* The first chip whose core has this driver and identity, or null. */
const pmk_chip_names *catalogue_identify(const pmk_driver *driver, uint32_t identity);

#endif
