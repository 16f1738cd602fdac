/* Timed collection, on a unit that counts three events in each tick of the test's clock. */
#include "models/bench.h"
#include "pmukit/collect.h"
#include "support/check.h"

static test_bench bench;
static pmk_collection *collection;
static uint64_t memory[PMK_COLLECT_WORDS];
static bool unplugged;
static struct {
    int calls, repeats;
    uint64_t elapsed_us;
} seen;

static int probe(pmk_unit *unit)
{
    unit->counters = 1;
    return 0;
}

static int plan(pmk_slot *slot)
{
    slot->width = 64;
    slot->allowed = 1;
    return 0;
}

static uint64_t read_counter(pmk_slot *slot)
{
    slot->unit->fault = unplugged ? PMK_E_ACCESS : 0;
    return bench.now * 3;
}

static int status(pmk_unit *unit, uint32_t counters, uint32_t *wrapped)
{
    (void)unit;
    *wrapped &= ~counters;
    return 0;
}

static void restore(pmk_slot *slot)
{
    (void)slot;
}

static void release(pmk_unit *unit)
{
    (void)unit;
}

static void open_set(uint64_t clock_hz)
{
    static const pmk_driver driver = {
        probe, plan, probe, plan, read_counter, status, restore, release, PMK_OVERFLOW_NONE};
    static const pmk_unit_type type = {.driver = &driver};
    static const pmk_kind kind = {.type = &type, .name = "steady"};
    static const pmk_route route = {0};
    pmk_config config = {.clock = bench_clock, .clock_hz = clock_hz};
    bench_start(&bench, clock_hz != 0 ? &config : NULL);
    bench_add(&bench, "core", &kind, &route, NULL);
    unplugged = false;
    assert_code(bench_open(&bench, "r1"), 0);
    bench.now = 77;
    seen.calls = seen.repeats = 0;
}

static int collect(uint32_t time_us);

static void done(pmk_set *set, uint64_t elapsed_us, void *user)
{
    assert_ptr_equal(set, bench.set);
    assert_ptr_equal(user, &seen);
    seen.calls++;
    seen.elapsed_us = elapsed_us;
    if (seen.repeats-- > 0)
        assert_code(collect(10), 0);
}

static int collect(uint32_t time_us)
{
    pmk_collect_options options = {sizeof options, done, &seen, time_us};
    return pmk_collect_start(&collection, bench.set, &options, memory, sizeof memory);
}

TEST(the_interrupt_stops_it_and_only_the_poll_calls_back)
{
    uint64_t wait_us;
    open_set(1000000);
    assert_code(collect(500), 0);
    bench.now += 499;
    pmk_poll(bench.context);
    assert_int_equal(pmk_collect_poll(collection, &wait_us), 1);
    assert_int_equal(wait_us, 1);
    bench.now += 1;
    pmk_poll(bench.context);
    bench.now += 9000;
    pmk_poll(bench.context);
    assert_int_equal(seen.calls, 0);
    assert_int_equal(pmk_collect_poll(collection, &wait_us), 0);
    assert_int_equal(seen.elapsed_us, 500);
    assert_ok(bench_read(&bench, 0), 1500);
    assert_code(pmk_collect_poll(collection, NULL), PMK_E_STATE);
    assert_int_equal(seen.calls, 1);
}

TEST(a_late_or_early_stop_gives_the_true_time)
{
    open_set(32768);
    assert_code(collect(100), 0);
    bench.now += 3; /* 91.6 microseconds */
    assert_int_equal(pmk_collect_poll(collection, NULL), 1);
    bench.now += 16381;
    assert_int_equal(pmk_collect_poll(collection, NULL), 0);
    assert_int_equal(seen.elapsed_us, 500000);

    assert_code(collect(UINT32_MAX), 0);
    bench.now += 32768;
    assert_code(pmk_collect_stop(collection), 0);
    bench.now += 32768;
    assert_int_equal(seen.calls, 1);
    assert_int_equal(pmk_collect_poll(collection, NULL), 0);
    assert_int_equal(seen.elapsed_us, 1000000);
    assert_ok(bench_read(&bench, 0), UINT64_C(3) * 32768);
}

TEST(the_callback_may_start_the_next_and_cancel_silences_it)
{
    open_set(1000000);
    seen.repeats = 1;
    assert_code(collect(0), 0);
    assert_int_equal(pmk_collect_poll(collection, NULL), 0);
    assert_int_equal(pmk_collect_poll(collection, NULL), 1);
    bench.now += 4;
    assert_code(pmk_collect_cancel(collection), 0);
    bench.now += 100;
    assert_code(pmk_collect_poll(collection, NULL), PMK_E_STATE);
    assert_code(pmk_collect_cancel(collection), 0);
    assert_int_equal(seen.calls, 1);
    assert_ok(bench_read(&bench, 0), 12);
    assert_null(bench.context->followers);
}

TEST(a_failed_stop_reaches_the_caller)
{
    open_set(1000000);
    assert_code(collect(5), 0);
    bench.now += 5;
    unplugged = true;
    assert_code(pmk_collect_poll(collection, NULL), PMK_E_ACCESS);
    assert_int_equal(seen.calls, 1);
    unplugged = false;
    bench.now += 1000;
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, NO_ANSWER);
}

TEST(refuses_wrong_calls)
{
    uint64_t more[PMK_COLLECT_WORDS];
    pmk_collect_options options = {.size = sizeof options};
    pmk_collection *other;
    open_set(1000000);
    assert_code(collect(5), 0);
    assert_code(pmk_collect_start(&other, bench.set, &options, memory, sizeof memory), PMK_E_STATE);
    assert_code(pmk_collect_start(&other, bench.set, &options, more, sizeof more), PMK_E_BUSY);
    assert_code(pmk_collect_start(&other, bench.set, &options, more, 8), PMK_E_STORAGE);
    assert_code(pmk_collect_start(&other, bench.set, NULL, more, sizeof more), PMK_E_ARGUMENT);
    assert_code(pmk_collect_start(&other, NULL, &options, more, sizeof more), PMK_E_ARGUMENT);
    assert_code(pmk_collect_start(NULL, bench.set, &options, more, sizeof more), PMK_E_ARGUMENT);
    assert_code(pmk_collect_stop(NULL), PMK_E_ARGUMENT);
    assert_code(pmk_collect_cancel(NULL), 0);
    open_set(0);
    assert_code(collect(5), PMK_WHY(NO_CLOCK));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interrupt_stops_it_and_only_the_poll_calls_back),
        cmocka_unit_test(a_late_or_early_stop_gives_the_true_time),
        cmocka_unit_test(the_callback_may_start_the_next_and_cancel_silences_it),
        cmocka_unit_test(a_failed_stop_reaches_the_caller),
        cmocka_unit_test(refuses_wrong_calls),
    };
    return cmocka_run_group_tests_name("collect", tests, NULL, NULL);
}
