/* What the table and the records of a report share. */
#ifndef PMK_CORE_REPORT_H
#define PMK_CORE_REPORT_H

#include "core/figures.h"
#include "core/record.h"

typedef struct pmk_reporter {
    pmk_writer writer;
    pmk_set *set;
    pmk_region *account; /* the one that is being written; null for the totals */
    union {
        pmk_count count; /* one of its events */
        struct {
            pmk_writer writer;
            pmk_text rest;
        } inner; /* before that, for writing the event's name */
    } at;
} pmk_reporter;

/* Folds and freezes the set, and returns 0; or writes why the set failed, and returns that. */
int pmk_report_begin(pmk_reporter *reporter, pmk_set *set, pmk_write write, void *user);

/* Writes the context's followers, and returns the report's result. */
int pmk_report_end(pmk_reporter *reporter, bool records);

/* pmk_frozen_count() into reporter->at.count. */
void pmk_report_count(pmk_reporter *reporter, size_t event);

/* A record's key for a chip that may be spelt as a C name, or be null. */
void pmk_report_chip(pmk_writer *writer, const char *chip);

/* The event's label, or else its id. */
void pmk_report_label(pmk_writer *writer, const pmk_set *set, size_t event);

/* "region", "task" or "interrupt". */
const char *pmk_scope_of(const pmk_region *account);

#endif
