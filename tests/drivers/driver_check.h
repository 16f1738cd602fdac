/* For tests of one driver against its register model. */
#ifndef TESTS_UNIT_DRIVER_CHECK_H
#define TESTS_UNIT_DRIVER_CHECK_H

#include "models/bench.h"
#include "models/strict.h"
#include "support/check.h"

static test_bench bench;
static uint64_t second_memory[PMK_SET_WORDS(4, 0)];

/* A bench whose clock, at the core's 1 GHz, stands still until a test moves it. */
static inline void start_bench(unsigned interrupt_units)
{
    bench_start(&bench, &(pmk_config){.clock = bench_clock,
                                      .clock_hz = 1000000000,
                                      .cycles_hz = 1000000000,
                                      .interrupt_units = interrupt_units});
}

/* Adds one of a chip's units, under its own name. */
static inline pmk_unit *add_unit_of(const pmk_chip_names *chip, unsigned index,
                                    const pmk_route *route, void *model)
{
    return bench_add(&bench, chip->units[index].name, chip->units[index].kind, route, model);
}

static inline int open_second(pmk_set **set, const char *events)
{
    return pmk_open(set, bench.context, events, second_memory, sizeof second_memory);
}

/* The canonical name of an event of bench.set. */
static inline const char *id_of(size_t event)
{
    static char id[128];
    pmk_buffer buffer;
    pmk_write_event_id(pmk_buffer_start(&buffer, id, sizeof id), &bench.set->slots[event]);
    return id;
}

#define assert_opens(events) assert_code(bench_open(&bench, events), 0)
#define assert_closes() assert_code(pmk_close(bench.set), 0)
#define assert_counted(event, expected) assert_ok(bench_read(&bench, event), expected)

/* A refusal must come before the first write. */
#define assert_refused(model, events, code)                                                        \
    do {                                                                                           \
        unsigned long writes_ = (model).bus.writes;                                                \
        assert_code(bench_open(&bench, events), code);                                             \
        assert_int_equal((model).bus.writes, writes_);                                             \
    } while (0)

#endif
