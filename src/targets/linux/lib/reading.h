/* Reading open counters, and making one count of an event's descriptors. */
#ifndef PMK_TARGETS_LINUX_LIB_READING_H
#define PMK_TARGETS_LINUX_LIB_READING_H

#include "targets/linux/lib/counters.h"

/* Notes as a loss each CPU that went offline or came online. */
void pmk_linux_counters_check_cpus(pmk_linux_counters *self);

/* Reads the descriptors, which gives each a new `change`. */
void pmk_linux_counter_read(pmk_linux_counter *counter);

/* The changes of a counter's descriptors, taken together. */
typedef struct pmk_linux_sum {
    uint64_t value; /* scaled up to the enabled time, where that can be done */
    uint64_t enabled_ns, running_ns;
    bool multiplexed; /* it was off the hardware for part of the time */
    bool overflowed;  /* the value passed 2^64 - 1 */
} pmk_linux_sum;

/* Unless null, `parts` gets the share of each of the event's codes. */
pmk_linux_sum pmk_linux_counter_sum(const pmk_linux_counter *counter, uint64_t *parts);

#endif
