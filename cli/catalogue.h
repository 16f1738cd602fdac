/* The catalogue as the command sees it: the built-in tables, and what --events-file adds. */
#ifndef CLI_CATALOGUE_H
#define CLI_CATALOGUE_H

#include "catalogue/chip.h"
#include "options.h"

/* --events-file. A command without chip_option_rows takes the group {events_file_rows, 0}. */
/* clang-format off */
#define EVENTS_FILE_ROW \
    {"events-file", 0, OPTION_EVENTS, 0, "FILE", "Add chips, events and metrics from a file; may repeat"}
/* clang-format on */
extern const option_row events_file_rows[];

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
