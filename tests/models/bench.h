/* Puts a unit in front of a register model, for tests of drivers and of the core. */
#ifndef TESTS_MODELS_BENCH_H
#define TESTS_MODELS_BENCH_H

#include "catalogue/chip.h"

typedef struct test_bench {
    pmk_context *context;
    pmk_set *set;
    uint64_t now; /* the clock, if bench_clock is the config's */
    uint64_t context_memory[PMK_CONTEXT_WORDS(8)];
    uint64_t set_memory[PMK_SET_WORDS(40, 8) + 2 * PMK_WATCH_WORDS(40)];
} test_bench;

/* Makes a context with no units. `config` may be null; its `user` is set to the bench. */
void bench_start(test_bench *bench, const pmk_config *config);
uint64_t bench_clock(void *bench);

/* Adds a unit whose route reaches `model` through unit->link. */
pmk_unit *bench_add(test_bench *bench, const char *name, const pmk_kind *kind,
                    const pmk_route *route, void *model);

/* Opens bench->set. */
int bench_open(test_bench *bench, const char *events);

/* The total of one event of bench->set. */
pmk_count bench_read(test_bench *bench, size_t event);

#endif
