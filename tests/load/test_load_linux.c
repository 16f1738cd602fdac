/* The kernel's accounting as a source of load. */
#include <string.h>

#include "support/check.h"

#ifdef PMK_WITH_LINUX
#include "core/load.h"
#include "models/bench.h"
#include "os/lib/clock.h"
#include "targets/linux/lib/cpu_times.h"

static int parse(const char *text, pmk_cpu_times *times)
{
    FILE *stream = fmemopen((void *)text, strlen(text), "r");
    int found = pmk_cpu_times_next(stream, times);
    fclose(stream);
    return found;
}

TEST(waiting_for_io_is_idle_and_guests_count_once)
{
    pmk_cpu_times times;
    assert_int_equal(parse("cpu  1 2 4 8 16 32 64 128 256 512\n", &times), 1);
    assert_int_equal(times.cpu, PMK_ALL_CPUS);
    assert_int_equal(times.busy, 1 + 2 + 4 + 32 + 64 + 128);
    assert_int_equal(times.idle, 8 + 16);
    assert_int_equal(parse("cpu27 5000000000 0 0 010\n", &times), 1);
    assert_int_equal(times.cpu, 27);
    assert_int_equal(times.busy, 5000000000);
    assert_int_equal(times.idle, 10);
    assert_int_equal(parse("intr 1 2 3\n", &times), 0);
    assert_int_equal(parse("cpu0 1 2 3\n", &times), -1);
    assert_int_equal(parse("cpu0 1 2 3 -4\n", &times), -1);
    assert_int_equal(parse("cpu0 1 2 3 4", &times), -1);
    assert_int_equal(parse("cpu99999999999 1 2 3 4\n", &times), -1);
}

static pmk_load meter;

static pmk_load_stats take(uint64_t now, uint64_t busy, uint64_t idle, int error)
{
    pmk_load_stats stats;
    if (now == 0)
        meter = (pmk_load){.window = 1000, .history = {meter.loads, 60, 0, 0}, .fed = true};
    pmk_load_take_times(&meter, now, &(pmk_cpu_times){0, busy, idle}, error);
    pmk_load_sum_up(&meter, &stats);
    return stats;
}

TEST(windows_follow_the_readings)
{
    assert_int_equal(take(0, 500, 500, 0).status, PMK_UNAVAILABLE);
    assert_int_equal(take(200, 510, 510, 0).last, 5000);
    assert_int_equal(take(1010, 525, 575, 0).last, 2500);
    assert_int_equal(take(1500, 575, 575, 0).windows, 1);
    pmk_load_stats stats = take(2000, 625, 570, 0); /* idle stepped back */
    assert_int_equal(stats.status, PMK_OK);
    assert_int_equal(stats.last, 10000);
    assert_int_equal(stats.mean, 6250);
    assert_int_equal(stats.elapsed_ticks, 2000);
    assert_int_equal(stats.busy_ticks, 1010 / 4 + 990);
}

TEST(a_late_reading_is_suspect_for_a_minute)
{
    take(0, 0, 0, 0);
    pmk_load_stats stats = take(5000, 100, 400, 0);
    assert_int_equal(stats.windows, 5);
    assert_int_equal(stats.max, 2000);
    for (uint64_t second = 1; second <= 60; second++) {
        assert_code(stats.reason, PMK_WHY(LOAD_LATE));
        stats = take(5000 + second * 1000, 100, 400 + second * 100, 0);
    }
    assert_int_equal(stats.status, PMK_OK);
    assert_int_equal(stats.max, 0);
}

TEST(time_offline_is_left_out)
{
    take(0, 0, 0, 0);
    take(1000, 40, 60, 0);
    assert_code(take(2000, 0, 0, PMK_WHY(LOAD_OFFLINE)).reason, PMK_WHY(LOAD_OFFLINE));
    assert_int_equal(take(3000, 45, 9000, 0).status, PMK_UNAVAILABLE);
    pmk_load_stats stats = take(4000, 125, 9020, 0);
    assert_int_equal(stats.status, PMK_OK);
    assert_int_equal(stats.windows, 2);
    assert_int_equal(stats.mean, 6000);
}

static void set_flag(pmk_load *load, unsigned value, int above, void *flag)
{
    (void)load;
    *(bool *)flag = above && value > 0;
}

TEST(the_real_kernel_sees_this_test_spin)
{
    static test_bench bench;
    uint64_t memory[PMK_LOAD_WORDS];
    bool crossed = false;
    pmk_load *load;
    pmk_load_options options = {sizeof options, set_flag, &crossed, 0, PMK_LOAD_CPU(99999), 100};
    bench_start(&bench, &(pmk_config){.clock = pmk_host_clock, .clock_hz = PMK_NS_PER_SECOND});
    assert_code(pmk_load_open(&load, bench.context, &options, memory, sizeof memory),
                PMK_WHY(LOAD_OFFLINE));
    options.source = 0;
    options.window_ms = 99;
    assert_code(pmk_load_open(&load, bench.context, &options, memory, sizeof memory),
                PMK_E_ARGUMENT);
    options.window_ms = 100;
    assert_code(pmk_load_open(&load, bench.context, &options, memory, sizeof memory), 0);
    assert_code(pmk_idle_enter(load), 0); /* firmware's source builds here, and changes nothing */
    for (uint64_t limit = pmk_now_ns() + 60 * PMK_NS_PER_SECOND; !crossed && pmk_now_ns() < limit;)
        assert_code(pmk_load_poll(load, NULL), 0);
    assert_true(crossed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waiting_for_io_is_idle_and_guests_count_once),
        cmocka_unit_test(windows_follow_the_readings),
        cmocka_unit_test(a_late_reading_is_suspect_for_a_minute),
        cmocka_unit_test(time_offline_is_left_out),
        cmocka_unit_test(the_real_kernel_sees_this_test_spin),
    };
    return cmocka_run_group_tests_name("load_linux", tests, NULL, NULL);
}
#else
int main(void)
{
    return 0;
}
#endif
