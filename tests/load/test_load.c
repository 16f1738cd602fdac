/* The load meter on a clock that the test moves. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/load.h"
#include "models/plain_unit.h"
#include "support/check.h"

static test_bench bench;
static pmk_load *load;
static uint64_t memory[PMK_LOAD_WORDS];
static uint64_t clock_mask;

static uint64_t narrow_clock(void *user)
{
    return bench_clock(user) & clock_mask;
}

static void start(uint64_t clock_hz, unsigned clock_bits, pmk_load_options options)
{
    pmk_config config = {.clock = narrow_clock, .clock_hz = clock_hz, .clock_bits = clock_bits};
    clock_mask = pmk_low_bits(clock_bits);
    bench_start(&bench, &config);
    options.size = sizeof options;
    options.source = PMK_LOAD_HOOKS;
    assert_code(pmk_load_open(&load, bench.context, &options, memory, sizeof memory), 0);
}

static void work_then_sleep(uint64_t work, uint64_t sleep)
{
    bench.now += work;
    assert_code(pmk_idle_enter(load), 0);
    bench.now += sleep;
    assert_code(pmk_idle_exit(load), 0);
}

static pmk_load_stats stats(void)
{
    pmk_load_stats read;
    assert_code(pmk_load_read(load, &read), 0);
    return read;
}

static void assert_figures(unsigned last, unsigned mean, unsigned min, unsigned max)
{
    assert_code(stats().reason, 0);
    assert_int_equal(stats().status, PMK_OK);
    assert_int_equal(stats().last, last);
    assert_int_equal(stats().mean, mean);
    assert_int_equal(stats().min, min);
    assert_int_equal(stats().max, max);
}

static const char *reported(bool records)
{
    static char text[512];
    pmk_buffer buffer;
    pmk_follower *follower = bench.context->followers;
    follower->report(follower, pmk_buffer_start(&buffer, text, sizeof text), records);
    return text;
}

/* 1,600,000 cycles at 160 MHz are 10 ms. */
TEST(sleep_is_timed_by_the_always_on_clock_field_case_11)
{
    start(1000000, 32, (pmk_load_options){0});
    work_then_sleep(10000, 990000);
    assert_figures(100, 100, 100, 100);
    assert_string_equal(reported(false), "load: last 1.00%, mean 1.00%, min 1.00%, max 1.00%\n");
    assert_string_equal(
        reported(true),
        "{\"pmukit\":1,\"scope\":\"load\",\"time_ns\":1000000000,\"elapsed_ns\":1000000000,"
        "\"cumulative\":true,\"load\":{\"last\":1,\"mean\":1,\"min\":1,\"max\":1},"
        "\"counts\":[{\"event\":\"busy-time\",\"unit\":\"ns\",\"status\":\"ok\","
        "\"value\":10000000}],\"check\":745249860}\n");
}

TEST(two_hours_on_a_32_bit_clock_field_case_14)
{
    start(1000000, 32, (pmk_load_options){0});
    for (int period = 0; period < 2 * 3600 * 10; period++)
        work_then_sleep(25000, 75000);
    assert_int_equal(stats().busy_ticks, 1800000000);
    assert_int_equal(stats().elapsed_ticks, 7200000000);
    assert_figures(2500, 2500, 2500, 2500);
    assert_non_null(strstr(reported(true), "\"value\":1800000000000}"));
}

TEST(interrupts_are_work_and_sleep_spans_windows_field_case_16)
{
    start(1000000, 32, (pmk_load_options){.window_ms = 10});
    pmk_idle_enter(load);
    bench.now += 7000;
    pmk_load_interrupt_enter(load);
    bench.now += 2000;
    pmk_load_interrupt_exit(load);
    pmk_idle_exit(load);
    bench.now += 1000;
    assert_figures(3000, 3000, 3000, 3000);

    work_then_sleep(0, 30000);
    assert_int_equal(stats().windows, 4);
    assert_figures(0, 750, 0, 3000);
}

TEST(nested_interrupts_and_a_switch_inside_one)
{
    start(1000, 64, (pmk_load_options){0});
    pmk_idle_enter(load);
    pmk_load_interrupt_enter(load);
    bench.now += 100;
    pmk_load_interrupt_enter(load);
    bench.now += 100;
    pmk_load_interrupt_exit(load);
    pmk_idle_exit(load);
    bench.now += 100;
    pmk_idle_enter(load);
    pmk_idle_enter(load);
    bench.now += 100;
    pmk_load_interrupt_exit(load);
    bench.now += 600;
    assert_figures(4000, 4000, 4000, 4000);
    assert_code(pmk_load_interrupt_exit(load), PMK_E_STATE);
}

TEST(the_hooks_of_a_set_make_an_interrupt_work_too)
{
    plain_unit core = {.width = 64};
    pmk_task *uart;
    start(1000, 64, (pmk_load_options){0});
    plain_attach(&bench, "core", &core);
    assert_code(bench_open(&bench, "r7"), 0);
    assert_code(pmk_interrupt_add(&uart, bench.set, "uart"), 0);
    pmk_idle_enter(load);
    bench.now += 500;
    PMK_INTERRUPT(uart, bench.now += 200);
    bench.now += 300;
    assert_figures(2000, 2000, 2000, 2000);
}

TEST(only_the_last_minute_is_remembered)
{
    start(1000, 64, (pmk_load_options){0});
    work_then_sleep(900, 100);
    for (int second = 0; second < 59; second++)
        work_then_sleep(300, 700);
    assert_figures(3000, 3100, 3000, 9000);
    work_then_sleep(0, 1000);
    assert_figures(0, 2950, 0, 3000);
    work_then_sleep(0, UINT64_C(1) << 50);
    assert_figures(0, 0, 0, 0);
    assert_int_equal(stats().windows, 60);
}

TEST(agrees_with_counting_tick_by_tick)
{
    static unsigned busy_in[2000];
    unsigned seed = 5;
    bool idle = false;
    unsigned depth = 0;
    start(100, 12, (pmk_load_options){0});
    pmk_idle_exit(load);
    while (bench.now < 190000) {
        int choice = rand_r(&seed) % 4;
        if (choice < 2) {
            idle = choice == 0;
            (idle ? pmk_idle_enter : pmk_idle_exit)(load);
        } else if (choice == 2 && depth < 2) {
            depth += pmk_load_interrupt_enter(load) == 0;
        } else {
            depth -= pmk_load_interrupt_exit(load) == 0;
        }
        for (int ticks = rand_r(&seed) % (rand_r(&seed) % 8 ? 30 : 450); ticks > 0; ticks--)
            busy_in[bench.now++ / 100] += !idle || depth > 0;
        if (bench.now >= 100 && rand_r(&seed) % 3 == 0)
            assert_int_equal(stats().last, busy_in[bench.now / 100 - 1] * 100);
        else
            pmk_poll(bench.context);
    }
}

TEST(says_what_it_does_not_know)
{
    start(1000, 64, (pmk_load_options){0});
    assert_int_equal(stats().status, PMK_UNAVAILABLE);
    assert_string_equal(reported(false), "load: unavailable: nothing was measured yet\n");
    assert_null(strstr(reported(true), "\"last\""));

    bench.now += 100;
    assert_int_equal(stats().status, PMK_SUSPECT);
    assert_code(stats().reason, PMK_WHY(NO_IDLE_HOOK));
    assert_non_null(strstr(reported(true), "\"status\":\"suspect\""));

    work_then_sleep(0, 300);
    assert_int_equal(stats().windows, 0);
    assert_figures(2500, 2500, 2500, 2500);

    bench.now -= 200;
    assert_code(stats().reason, PMK_WHY(CLOCK_BACKWARDS));
    work_then_sleep(0, 600 + 59 * 1000);
    assert_int_equal(stats().status, PMK_SUSPECT);
    work_then_sleep(0, 1000);
    assert_figures(0, 0, 0, 0);
}

static void note_crossing(pmk_load *meter, unsigned value, int above, void *user)
{
    char *log = user;
    sprintf(log + strlen(log), "%c%u", above ? '+' : '-', value);
    if (value == PMK_LOAD_FULL)
        pmk_load_close(meter);
}

TEST(only_the_load_poll_calls_back_and_misses_no_crossing)
{
    static const uint64_t busy[] = {100, 600, 700, 500, 900};
    char log[64] = "";
    uint64_t wait_us;
    start(1000, 64,
          (pmk_load_options){.threshold = 5000, .on_threshold = note_crossing, .user = log});
    for (size_t second = 0; second < PMK_LENGTH(busy); second++) {
        work_then_sleep(busy[second], 1000 - busy[second]);
        pmk_poll(bench.context);
        (void)stats();
    }
    assert_string_equal(log, "");
    work_then_sleep(0, 250);
    assert_code(pmk_load_poll(load, &wait_us), 0);
    assert_int_equal(wait_us, 750000);
    assert_code(pmk_load_poll(load, NULL), 0);
    assert_string_equal(log, "+6000-5000+9000");

    work_then_sleep(0, 750);
    work_then_sleep(1000, 1000);
    assert_code(pmk_load_poll(load, &wait_us), 0);
    assert_string_equal(log, "+6000-5000+9000-0+10000");
    assert_null(bench.context->followers);
}

TEST(refuses_wrong_calls)
{
    pmk_load_options options = {.size = sizeof options, .source = PMK_LOAD_HOOKS};
    pmk_load_stats read;
    pmk_load *other;
    start(10, 64, options);
    assert_code(pmk_load_open(&other, bench.context, &options, memory, sizeof memory), PMK_E_STATE);
    assert_code(pmk_load_read(load, NULL), PMK_E_ARGUMENT);
    assert_code(pmk_load_close(load), 0);
    assert_code(pmk_load_close(load), 0);
    assert_code(pmk_load_close(NULL), 0);
    assert_code(pmk_load_read(load, &read), PMK_E_STATE);
    assert_code(pmk_idle_enter(load), PMK_E_STATE);
    assert_code(pmk_load_poll(NULL, NULL), PMK_E_ARGUMENT);

    assert_code(pmk_load_open(NULL, bench.context, NULL, memory, sizeof memory), PMK_E_ARGUMENT);
    assert_code(pmk_load_open(&load, NULL, NULL, memory, sizeof memory), PMK_E_ARGUMENT);
    assert_code(pmk_load_open(&load, bench.context, NULL, memory, 64), PMK_E_STORAGE);
    options.window_ms = 99; /* under one tick */
    assert_code(pmk_load_open(&load, bench.context, &options, memory, sizeof memory),
                PMK_E_ARGUMENT);
    options.window_ms = 0;
    options.threshold = PMK_LOAD_FULL;
    assert_code(pmk_load_open(&load, bench.context, &options, memory, sizeof memory),
                PMK_E_ARGUMENT);
    bench_start(&bench, NULL);
    assert_code(pmk_load_open(&load, bench.context, NULL, memory, sizeof memory),
                PMK_WHY(NO_CLOCK));
    assert_null(load);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sleep_is_timed_by_the_always_on_clock_field_case_11),
        cmocka_unit_test(two_hours_on_a_32_bit_clock_field_case_14),
        cmocka_unit_test(interrupts_are_work_and_sleep_spans_windows_field_case_16),
        cmocka_unit_test(nested_interrupts_and_a_switch_inside_one),
        cmocka_unit_test(the_hooks_of_a_set_make_an_interrupt_work_too),
        cmocka_unit_test(only_the_last_minute_is_remembered),
        cmocka_unit_test(agrees_with_counting_tick_by_tick),
        cmocka_unit_test(says_what_it_does_not_know),
        cmocka_unit_test(only_the_load_poll_calls_back_and_misses_no_crossing),
        cmocka_unit_test(refuses_wrong_calls),
    };
    return cmocka_run_group_tests_name("load", tests, NULL, NULL);
}
