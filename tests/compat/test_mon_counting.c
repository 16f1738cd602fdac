/* MON's measurements, as its reference page states them. */
#include "compat/mon_rig.h"
#include "models/plain_unit.h"

static MON_Perf_Config usual = {.event_1 = MON_EVENT_1_CYCLE,
                                .event_2 = MON_EVENT_2_INST_CMPLT,
                                .event_3 = MON_EVENT_3_L1_DATA_MISS,
                                .event_4 = MON_EVENT_4_BR_MISPREDICT};
static MON_Perf_Stats stats;

static void run_for(uint64_t microseconds)
{
    bench.now += microseconds;
    ppc750_model_run(&cpu, 133 * microseconds, 100 * microseconds);
}

static void count_call(void *counter)
{
    assert_int_equal(MON_get_state(), MON_STATE_STARTED); /* so no lock is held */
    ++*(int *)counter;
}

TEST(a_750_is_programmed_as_its_manual_says)
{
    set_up();
    start_up();
    assert_mon(MON_stop_perf_mon(&stats), 0);
    assert_int_equal(stats.count[0], 0);
    assert_mon(MON_start_perf_mon(&usual), 0);
    assert_int_equal(cpu.regs.mmcr0, 0x00000042);
    assert_int_equal(cpu.regs.mmcr1, 0x2A000000);
    run_for(10);
    ppc750_model_event(&cpu, 3, 5, 7);
    ppc750_model_event(&cpu, 4, 8, 9);
    assert_mon(MON_start_perf_mon(&usual), MON_E_COUNTING);
    assert_mon(MON_collect_perf_stats(&usual, 1, NULL, NULL, NULL), MON_E_COUNTING);
    assert_mon(MON_stop_perf_mon(NULL), 0);
    for (int again = 0; again < 2; again++) {
        run_for(10);
        assert_mon(MON_stop_perf_mon(&stats), 0);
        assert_memory_equal(stats.count, ((uint64_t[]){1330, 1000, 7, 9}), sizeof stats.count);
        assert_int_equal(stats.elapsed_us, 10);
    }
    assert_mon(MON_start_perf_mon(&usual), 0);
    run_for(1);
    assert_mon(MON_stop_perf_mon(&stats), 0);
    assert_memory_equal(stats.count, ((uint64_t[]){133, 100, 0, 0}), sizeof stats.count);
}

static MON_Perf_Config only(unsigned counter, unsigned code)
{
    return (MON_Perf_Config){.event_1 = counter == 1 ? code : 0,
                             .event_2 = counter == 2 ? code : 0,
                             .event_3 = counter == 3 ? code : 0,
                             .event_4 = counter == 4 ? code : 0};
}

TEST(every_enumerator_reaches_its_counter_and_other_values_are_refused)
{
    static const unsigned highest[] = {0, 12, 16, 17, 14};
    set_up();
    start_up();
    for (unsigned counter = 1; counter <= 4; counter++) {
        for (unsigned code = 0; code < 300; code++) {
            MON_Perf_Config config = only(counter, code);
            bool listed = code <= highest[counter] && !(counter == 3 && code == 14) &&
                          !(counter == 4 && code == 7);
            assert_mon(MON_start_perf_mon(&config), listed ? 0 : MON_E_ARGUMENT);
            if (!listed)
                continue;
            ppc750_model_event(&cpu, code <= 4 ? 0 : counter, code != 0 ? code : 1, 50);
            assert_mon(MON_stop_perf_mon(&stats), 0);
            for (unsigned each = 1; each <= 4; each++)
                assert_int_equal(stats.count[each - 1], each == counter && code != 0 ? 50 : 0);
        }
    }
    assert_mon(MON_start_perf_mon(&(MON_Perf_Config){.threshold = 64}), MON_E_ARGUMENT);
    assert_mon(MON_start_perf_mon(&(MON_Perf_Config){.rtc_select = 4}), MON_E_ARGUMENT);
    assert_mon(MON_start_perf_mon(NULL), MON_E_ARGUMENT);
    assert_mon(MON_collect_perf_stats(NULL, 1, &stats, NULL, NULL), MON_E_ARGUMENT);
    assert_mon(MON_get_loading(NULL), MON_E_ARGUMENT);
}

TEST(threshold_and_time_base_bit)
{
    static const uint64_t ticks_per_edge[] = {2, 512, 8192, 131072};
    set_up();
    start_up();
    for (MON_Perf_RTC_Select bit = MON_RTC_63; bit <= MON_RTC_47; bit++) {
        MON_Perf_Config config = {.event_1 = MON_EVENT_1_L1_MISS_LATENT,
                                  .event_4 = MON_EVENT_4_BIT_TRANS,
                                  .rtc_select = bit,
                                  .threshold = 20};
        assert_mon(MON_start_perf_mon(&config), 0);
        ppc750_model_load_miss(&cpu, 10);
        ppc750_model_load_miss(&cpu, 30);
        ppc750_model_time_base(&cpu, 1 << 20);
        assert_mon(MON_stop_perf_mon(&stats), 0);
        assert_int_equal(stats.count[0], 1);
        assert_int_equal(stats.count[3], (1 << 20) / ticks_per_edge[bit]);
    }
}

TEST(the_poll_task_carries_counts_past_32_bits_and_without_it_they_are_in_doubt)
{
    set_up();
    start_up();
    assert_mon(MON_start_perf_mon(&usual), 0);
    while (bench.now < 100000000)
        run_for(MON_poll());
    assert_mon(MON_stop_perf_mon(&stats), 0);
    assert_int_equal(stats.count[0], 133 * bench.now);

    assert_mon(MON_start_perf_mon(&usual), 0);
    run_for(100000000);
    assert_cause(MON_stop_perf_mon(&stats), PMK_WHY(MAY_HAVE_WRAPPED));
    assert_cause(stats.doubt[0], PMK_WHY(MAY_HAVE_WRAPPED));

    cpu.dead = true;
    assert_cause(MON_start_perf_mon(&usual), PMK_WHY(STUCK));
    assert_int_equal(bench.context->units->claimed, 0);
}

TEST(the_timer_stops_a_collection_and_the_poll_task_calls_back)
{
    int called = 0;
    set_up();
    start_up();
    assert_mon(MON_collect_perf_stats(&usual, 500, &stats, count_call, &called), 0);
    assert_string_equal(calls, "timer 500;");
    assert_mon(MON_start_perf_mon(&usual), MON_E_COUNTING);
    run_for(200);
    MON_timer(); /* an early or stale one changes nothing */
    assert_int_equal(MON_poll(), 300);
    run_for(300);
    MON_timer();
    run_for(4000);
    assert_int_equal(called, 0);
    MON_poll();
    assert_int_equal(called, 1);
    assert_int_equal(stats.count[0], 133 * 500);
    assert_int_equal(stats.elapsed_us, 500);
    stats.count[0] = 0;
    MON_poll();
    assert_mon(MON_stop_perf_mon(&stats), 0);
    assert_int_equal(stats.count[0], 133 * 500);
    assert_int_equal(called, 1);

    failing = "timer";
    assert_mon(MON_collect_perf_stats(&usual, 1, &stats, count_call, &called), MON_E_PORT);
    run_for(10);
    MON_poll();
    assert_int_equal(called, 1);
    assert_mon(MON_start_perf_mon(&usual), 0);
}

TEST(with_no_timer_a_collection_that_ran_far_too_long_is_in_doubt_field_case_64)
{
    set_up();
    setup.port = MON_polled_port();
    assert_mon(MON_configure(&setup), 0);
    start_up();
    assert_mon(MON_collect_perf_stats(&usual, 10000, &stats, NULL, NULL), 0);
    run_for(320000);
    MON_poll();
    assert_mon(stats.doubt[0], MON_E_LATE);
    assert_int_equal(stats.elapsed_us, 320000);

    assert_mon(MON_collect_perf_stats(&usual, 10000, &stats, NULL, NULL), 0);
    for (int tick = 0; tick < 320; tick++) {
        run_for(1000);
        MON_timer();
    }
    MON_poll();
    assert_mon(stats.doubt[0], 0);
    assert_int_equal(stats.count[0], 133 * 10000);
}

TEST(a_stop_during_a_collection_is_safe)
{
    MON_Perf_Stats collected = {0};
    int called = 0;
    set_up();
    start_up();
    for (unsigned round = 1; round <= 8; round++) {
        assert_mon(MON_collect_perf_stats(&usual, 500, &collected, count_call, &called), 0);
        run_for(round);
        assert_mon(MON_stop_perf_mon(&stats), 0);
        assert_int_equal(stats.count[1], 100 * round);
        assert_int_equal(collected.count[1], 100 * round);
    }
    assert_mon(MON_collect_perf_stats(&usual, 500, NULL, count_call, &called), MON_E_BACKLOG);
    assert_int_equal(called, 0);
    while (MON_poll() == 0)
        ;
    assert_int_equal(called, 8);

    assert_mon(MON_collect_perf_stats(&usual, 500, &collected, count_call, &called), 0);
    assert_mon(MON_stop(), 0);
    assert_int_equal(cpu.regs.mmcr1, 0);
    assert_mon(MON_start(NULL, NULL), 0);
    run_for(1000);
    MON_timer();
    MON_poll();
    assert_int_equal(called, 8);
    assert_int_equal(collected.count[1], 800);
}

TEST(another_unit_counts_only_true_equivalents)
{
    plain_unit core = {.width = 32};
    MON_Perf_Config config = {.event_1 = MON_EVENT_1_CYCLE,
                              .event_3 = MON_EVENT_3_CYCLE,
                              .event_4 = MON_EVENT_4_INST_CMPLT};
    set_up();
    bench_start(&bench, &(pmk_config){.clock = bench_clock, .clock_hz = 1000000});
    plain_attach(&bench, "core", &core);
    start_up();
    assert_mon(MON_start_perf_mon(&config), 0);
    plain_count(&core, 1, 700);
    plain_count(&core, 2, 300);
    assert_mon(MON_stop_perf_mon(&stats), 0);
    assert_memory_equal(stats.count, ((uint64_t[]){700, 0, 700, 300}), sizeof stats.count);

    config.event_2 = MON_EVENT_2_L1_CAST_OUT;
    assert_mon(MON_start_perf_mon(&config), MON_E_EVENT);
    config.event_2 = MON_EVENT_2_ITLB_MISS; /* which has an equivalent, but not on this unit */
    assert_mon(MON_start_perf_mon(&config), MON_E_EVENT);
    assert_int_equal(core.enabled, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_750_is_programmed_as_its_manual_says),
        cmocka_unit_test(every_enumerator_reaches_its_counter_and_other_values_are_refused),
        cmocka_unit_test(threshold_and_time_base_bit),
        cmocka_unit_test(
            the_poll_task_carries_counts_past_32_bits_and_without_it_they_are_in_doubt),
        cmocka_unit_test(the_timer_stops_a_collection_and_the_poll_task_calls_back),
        cmocka_unit_test(
            with_no_timer_a_collection_that_ran_far_too_long_is_in_doubt_field_case_64),
        cmocka_unit_test(a_stop_during_a_collection_is_safe),
        cmocka_unit_test(another_unit_counts_only_true_equivalents),
    };
    return cmocka_run_group_tests_name("mon_counting", tests, NULL, NULL);
}
