/* An ideal unit with a driver of its own, for testing the core apart from any hardware. Event n is
 * "rN"; r1 is also `cycles` and r2 `instructions`. */
#ifndef TESTS_MODELS_PLAIN_UNIT_H
#define TESTS_MODELS_PLAIN_UNIT_H

#include "models/bench.h"

enum {
    PLAIN_COUNTERS = 4
};

typedef struct plain_unit {
    unsigned width;
    bool has_flags;
    bool has_snapshot;
    bool unreachable;
    uint64_t start;     /* the value that a counter is given when it is programmed */
    uint64_t read_cost; /* cycles and instructions that pass at each read */
    /* Called at each read of a counter or of the flags, before it. */
    void (*before_read)(struct plain_unit *self);

    uint64_t values[PLAIN_COUNTERS];
    uint32_t events[PLAIN_COUNTERS];
    uint32_t enabled, flags;
    unsigned reads;
} plain_unit;

pmk_unit *plain_attach(test_bench *bench, const char *name, plain_unit *model);

void plain_count(plain_unit *model, uint32_t event, uint64_t amount);

/* That many cycles, each with one instruction. */
void plain_run(plain_unit *model, uint64_t cycles);

/* Loses all registers. */
void plain_power_off(plain_unit *model);

#endif
