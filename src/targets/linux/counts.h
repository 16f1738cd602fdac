/* From one of the kernel's events to a count in a record, with its status. */
#ifndef PMK_TARGETS_LINUX_COUNTS_H
#define PMK_TARGETS_LINUX_COUNTS_H

#include "results/record.h"
#include "targets/linux/lib/counters.h"

/* Appends a count with the event's names and unit, and no sample yet. */
count *linux_add_count(record *into, const pmk_linux_event *event);

/* Gives the count the changes of the counter's last read as its sample. */
void linux_fill_count(count *into, const pmk_linux_counter *counter);

#endif
