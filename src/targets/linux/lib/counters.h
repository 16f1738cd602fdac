/* Events counting on a command, on processes or on CPUs, and what they read. */
#ifndef PMK_TARGETS_LINUX_LIB_COUNTERS_H
#define PMK_TARGETS_LINUX_LIB_COUNTERS_H

#include "targets/linux/lib/open.h"
#include "targets/linux/lib/tasks.h"

/* One descriptor, with what it read last. */
typedef struct pmk_linux_counter {
    int descriptor;
    int leader; /* -1 if it leads */
    pid_t task;
    int cpu;
    bool from_exec;
    size_t code; /* its position among the event's */
    uint64_t value, enabled_ns, running_ns;
    uint64_t read_at_ns; /* by the host's clock, just after that read */
} pmk_linux_counter;

/* One event with its counters. Those of one task are adjacent. */
typedef struct pmk_linux_tally {
    pmk_linux_event event;
    pmk_linux_counter *counters;
    size_t counter_count;
    char *refusal; /* why nothing counts it */
    enum pmk_linux_cause cause;
    char *doubt; /* why its total is incomplete, from now on */
    bool has_moved;
} pmk_linux_tally;

/* Start it zeroed, and fill in the machine, the tallies' events and one way of choosing. */
typedef struct pmk_linux_counters {
    pmk_linux_machine *machine;
    pmk_linux_tally *tallies; /* from malloc */
    size_t tally_count;
    pid_t command;     /* counted from its exec, with its threads and children */
    const char *pids;  /* or these processes, with their threads and new children */
    const char *cpus;  /* or these CPUs; with none of the three, every CPU */
    bool threads_only; /* as in pmk_linux_place */
    bool keep_limit;   /* on descriptors, for a process that is not pmukit's own */

    pmk_cpu_list chosen, online;
    uint64_t usual_descriptors; /* the limit to put back, if it was raised */
} pmk_linux_counters;

/* Opens and starts them. An event that cannot count is no failure. Close them either way. */
int pmk_linux_counters_open(pmk_linux_counters *self, pmk_problem *problem);
void pmk_linux_counters_close(pmk_linux_counters *self);

/* Keeps the first doubt. */
void pmk_linux_tally_doubt(pmk_linux_tally *tally, const char *format, ...) PMK_PRINTF(2);

/* What happened since the last reading. */
typedef struct pmk_linux_reading {
    uint64_t value;
    uint64_t running_ns;
    double coverage;
    int status;
    const char *reason; /* lasts as long as the tally */
} pmk_linux_reading;

/* Call before each round of readings: notices CPUs that went or came. */
void pmk_linux_counters_check(pmk_linux_counters *self);

/* `parts` gets the share of each of the event's codes. */
void pmk_linux_tally_read(pmk_linux_tally *tally, pmk_linux_reading *reading, uint64_t *parts);

#endif
