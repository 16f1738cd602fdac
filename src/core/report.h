/* What the table and the records of a report share. */
#ifndef PMK_CORE_REPORT_H
#define PMK_CORE_REPORT_H

#include "core/account.h"
#include "core/names.h"
#include "core/record.h"

enum {
    PMK_REPORT_ID_SIZE = 96
};

/* Writes the set's totals if `account` is null, and otherwise that account. */
typedef void (*pmk_report_part)(pmk_writer *writer, pmk_set *set, pmk_region *account,
                                const char *scope, const char *name);

/* Folds, then writes each part and the context's followers; or writes why the set failed. */
int pmk_report_parts(pmk_set *set, pmk_write write, void *user, pmk_report_part part, bool records);

/* One event's result in a part, taken with interrupts masked. */
void pmk_report_count(pmk_set *set, pmk_region *account, size_t event, pmk_count *count);

/* Fills `id`, and returns the event as typed, or else that id. */
pmk_text pmk_report_label(const pmk_slot *slot, char id[PMK_REPORT_ID_SIZE]);

/* The keys that say where a record of this context was taken. */
void pmk_report_origin(pmk_writer *writer, const pmk_context *context);

#endif
