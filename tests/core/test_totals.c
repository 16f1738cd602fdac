/* Sets and their 64-bit totals: wraps, lost state, failed reads, claims. */
#include "models/plain_unit.h"
#include "support/check.h"

static test_bench bench;
static plain_unit unit;

static void open_on(plain_unit model, const pmk_config *config, const char *events)
{
    unit = model;
    bench_start(&bench, config);
    plain_attach(&bench, "core", &unit);
    assert_code(bench_open(&bench, events), 0);
}

static const plain_unit flagged = {.width = 32, .has_flags = true, .has_snapshot = true};
static const plain_unit flagless = {.width = 32, .has_snapshot = true};
/* A tick is 160 cycles. */
static const pmk_config clocked = {
    .clock = bench_clock, .clock_hz = 1000000, .cycles_hz = 160000000};

TEST(a_wrap_is_carried_field_case_8)
{
    for (int has_flags = 0; has_flags < 2; has_flags++) {
        open_on((plain_unit){.width = 32, .has_flags = has_flags, .start = 0xFFFFFF00}, NULL, "r1");
        pmk_longest_gap(bench.set, 1000);
        plain_run(&unit, 0x300);
        assert_ok(bench_read(&bench, 0), 768);
    }
}

TEST(an_unattended_narrow_counter_is_suspect_field_case_8)
{
    open_on((plain_unit){.width = 16, .has_flags = true}, NULL, "cycles");
    plain_run(&unit, 60000);
    assert_ok(bench_read(&bench, 0), 60000);
    plain_run(&unit, 140000);
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, MAY_HAVE_WRAPPED);
}

TEST(without_flag_clock_or_promise_nothing_is_ok)
{
    open_on(flagless, NULL, "cycles");
    plain_run(&unit, 10);
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, MAY_HAVE_WRAPPED);
}

TEST(a_promise_too_long_for_the_counter_rules_out_nothing)
{
    open_on((plain_unit){.width = 8}, NULL, "cycles");
    pmk_longest_gap(bench.set, 10000);
    plain_run(&unit, 10000);
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, MAY_HAVE_WRAPPED);
}

TEST(a_promise_that_is_seen_to_be_broken_is_suspect)
{
    open_on(flagless, NULL, "cycles");
    pmk_longest_gap(bench.set, 1000);
    plain_run(&unit, 0x90000000);
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, GAP_EXCEEDED);
}

TEST(the_interrupt_carries_any_number_of_wraps)
{
    open_on(flagged, &(pmk_config){.interrupt_units = 1}, "cycles");
    uint64_t total = 0;
    for (uint64_t wrap = 1; wrap <= 100; wrap++) {
        uint64_t next = (wrap << 32) + wrap * 37 % 100; /* the handler is a little late */
        plain_run(&unit, next - total);
        total = next;
        assert_int_equal(pmk_poll(bench.context), 0);
    }
    assert_ok(bench_read(&bench, 0), (uint64_t)100 << 32);
}

TEST(a_clock_rules_out_a_wrap_only_if_polled_in_time)
{
    open_on(flagless, &clocked, "cycles");
    for (int poll = 0; poll < 100; poll++) {
        bench.now += 10000000;
        plain_run(&unit, 1600000000);
        pmk_poll(bench.context);
    }
    assert_ok(bench_read(&bench, 0), 160000000000);
    bench.now += 27000000; /* just over 2^32 cycles */
    plain_run(&unit, 4320000000);
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, MAY_HAVE_WRAPPED);
}

static unsigned wrap_at_read;

static void wrap_now(plain_unit *model)
{
    if (model->reads == wrap_at_read)
        plain_run(model, 10000);
}

TEST(a_wrap_at_any_point_of_a_read_counts_once_field_case_10)
{
    for (unsigned point = 1; point <= 6; point++) {
        plain_unit model = flagged;
        model.start = 0xFFFFFFF0;
        open_on(model, &(pmk_config){.interrupt_units = 1}, "cycles,instructions");
        wrap_at_read = unit.reads + point;
        unit.before_read = wrap_now;
        pmk_count during = bench_read(&bench, 0);
        assert_true(during.value == 0 || during.value == 10000);
        pmk_poll(bench.context);
        assert_ok(bench_read(&bench, 0), 10000);
        assert_ok(bench_read(&bench, 1), 10000);
    }
}

TEST(a_reset_is_lost_state_and_no_wrap_field_case_6)
{
    for (int variant = 0; variant < 4; variant++) {
        open_on(variant == 0 ? flagged : flagless, variant == 1 ? &clocked : NULL, "cycles");
        pmk_longest_gap(bench.set, variant == 1 ? 0 : 100000);
        plain_run(&unit, 5000);
        assert_ok(bench_read(&bench, 0), 5000);
        if (variant == 3)
            plain_power_off(&unit);
        unit.values[0] = 20;
        assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, STATE_LOST);
        assert_int_equal(bench_read(&bench, 0).value, 5000);
    }
}

TEST(a_reset_from_the_upper_half_is_no_wrap_if_too_far_for_the_time_field_case_6)
{
    const uint64_t ticks[] = {1000, 8000000}; /* 2^30 cycles take 6.7 million */
    for (size_t index = 0; index < 2; index++) {
        open_on((plain_unit){.width = 32, .start = 0xC0000000}, &clocked, "cycles");
        bench.now += ticks[index];
        unit.values[0] = 20;
        assert_int_equal(bench_read(&bench, 0).status, index == 0 ? PMK_SUSPECT : PMK_OK);
        assert_int_equal(bench_read(&bench, 0).value, index == 0 ? 0 : 0x40000014);
    }
}

TEST(save_and_restore_bridge_a_power_down_field_case_6)
{
    open_on(flagged, NULL, "cycles");
    plain_run(&unit, 5000);
    assert_int_equal(pmk_suspend(bench.context), 0);
    assert_int_equal(pmk_suspend(bench.context), PMK_E_STATE);
    plain_power_off(&unit);
    assert_ok(bench_read(&bench, 0), 5000);
    assert_int_equal(pmk_resume(bench.context), 0);
    plain_run(&unit, 20);
    assert_ok(bench_read(&bench, 0), 5020);
}

TEST(a_failed_read_is_one_missed_sample_field_case_12)
{
    open_on(flagged, NULL, "cycles");
    plain_run(&unit, 1000);
    assert_ok(bench_read(&bench, 0), 1000);
    unit.unreachable = true;
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, NO_ANSWER);
    unit.unreachable = false;
    plain_run(&unit, 2000);
    assert_ok(bench_read(&bench, 0), 3000);
}

TEST(stop_start_reset_and_peek_span_units)
{
    plain_unit other = {.width = 64};
    uint64_t values[2];
    unit = flagged;
    bench_start(&bench, NULL);
    plain_attach(&bench, "core", &unit);
    plain_attach(&bench, "bus", &other);
    assert_int_equal(bench_open(&bench, "core/cycles/,bus/r5/"), 0);
    for (uint64_t step = 1; step <= 100; step *= 10) {
        assert_int_equal(step == 10 ? pmk_stop(bench.set) : pmk_start(bench.set), 0);
        plain_run(&unit, step);
        plain_count(&other, 5, step << 40);
    }
    assert_int_equal(pmk_peek(bench.set, values, 2), PMK_OK);
    assert_int_equal(values[0], 101);
    assert_int_equal(values[1], (uint64_t)101 << 40);
    assert_int_equal(pmk_reset(bench.set), 0);
    plain_run(&unit, 7);
    assert_ok(bench_read(&bench, 0), 7);
    assert_ok(bench_read(&bench, 1), 0);
}

TEST(peeking_stays_right_across_wraps)
{
    for (int has_flags = 0; has_flags < 2; has_flags++) {
        open_on(has_flags ? flagged : flagless, NULL, "cycles,l2-misses");
        pmk_longest_gap(bench.set, 100000000);
        uint64_t values[2];
        for (uint64_t step = 1; step <= 200; step++) {
            plain_run(&unit, 99999999);
            assert_int_equal(pmk_peek(bench.set, values, 1), PMK_OK);
            assert_int_equal(values[0], step * 99999999);
        }
        assert_int_equal(pmk_peek(bench.set, values, 2), PMK_UNAVAILABLE);
        assert_int_equal(pmk_peek(bench.set, values, 3), PMK_E_ARGUMENT);
    }
}

TEST(a_counter_has_one_owner)
{
    static uint64_t memory[PMK_SET_WORDS(2, 0)];
    pmk_set *second;
    open_on(flagged, NULL, "first-only,r3,mode=1");
    assert_code(pmk_open(&second, bench.context, "first-only", memory, sizeof memory), PMK_E_BUSY);
    assert_code(pmk_open(&second, bench.context, "r4,mode=2", memory, sizeof memory), PMK_E_BUSY);
    assert_code(pmk_open(&second, bench.context, "r4,mode=1", memory, sizeof memory), 0);
    assert_code(pmk_open(&second, bench.context, "r4", memory, sizeof memory), PMK_E_STATE);
    assert_int_equal(pmk_close(bench.set), 0);
    assert_int_equal(pmk_stop(bench.set), PMK_E_STATE);
    assert_int_equal(unit.enabled, 4);
    assert_code(bench_open(&bench, "first-only"), 0);
}

TEST(each_wrong_list_has_its_own_refusal)
{
    static const struct {
        const char *events;
        int code;
    } cases[] = {{"cycle", PMK_E_EVENT},
                 {"cycles,,r1", PMK_WHY(SYNTAX)},
                 {"bus/r1/", PMK_WHY(NO_UNIT)},
                 {"r1,depth=1", PMK_WHY(QUALIFIER)},
                 {"r1,mode=256", PMK_WHY(RANGE)},
                 {"r1,counter=4", PMK_WHY(RANGE)},
                 {"first-only,counter=1", PMK_WHY(RANGE)},
                 {"r100000000", PMK_WHY(RANGE)},
                 {"r1,r2,r3,r4,r5", PMK_WHY(COLLISION)},
                 {"r1,mode=1,r2,mode=2", PMK_WHY(SETTING_CLASH)},
                 {NULL, PMK_E_ARGUMENT}};
    unit = flagged;
    bench_start(&bench, NULL);
    plain_attach(&bench, "core", &unit);
    for (size_t index = 0; index < PMK_LENGTH(cases); index++) {
        assert_code(bench_open(&bench, cases[index].events), cases[index].code);
        assert_code(pmk_start(bench.set), cases[index].code);
        assert_int_equal(unit.enabled, 0);
    }
}

TEST(constants_open_what_names_do)
{
    const uint32_t events[] = {PMK_RAW(2) | PMK_COUNTER(3), PMK_CYCLES, PMK_L2_MISSES};
    unit = flagged;
    bench_start(&bench, NULL);
    plain_attach(&bench, "core", &unit);
    assert_code(pmk_open_codes(&bench.set, bench.context, events, 3, bench.set_memory,
                               sizeof bench.set_memory),
                0);
    plain_count(&unit, 1, 11);
    plain_count(&unit, 2, 22);
    assert_int_equal(unit.enabled, 9);
    assert_ok(bench_read(&bench, 0), 22);
    assert_ok(bench_read(&bench, 1), 11);
    assert_not_ok(bench_read(&bench, 2), PMK_UNAVAILABLE, NO_EVENT);
}

TEST(options_from_other_releases_are_taken_if_they_mean_nothing_new)
{
    struct {
        pmk_config known;
        uint64_t later;
    } config = {.known.size = sizeof config};
    pmk_arena arena = {bench.context_memory, PMK_LENGTH(bench.context_memory)};
    assert_int_equal(pmk_context_make(&bench.context, &config.known, arena), 0);
    config.later = 1;
    assert_int_equal(pmk_context_make(&bench.context, &config.known, arena), PMK_E_ARGUMENT);
    config.known.emulated = 1;
    config.known.size = offsetof(pmk_config, emulated);
    assert_int_equal(pmk_context_make(&bench.context, &config.known, arena), 0);
    assert_int_equal(bench.context->config.emulated, 0);
    config.known.size = 0;
    assert_int_equal(pmk_context_make(&bench.context, &config.known, arena), PMK_E_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrap_is_carried_field_case_8),
        cmocka_unit_test(an_unattended_narrow_counter_is_suspect_field_case_8),
        cmocka_unit_test(without_flag_clock_or_promise_nothing_is_ok),
        cmocka_unit_test(a_promise_too_long_for_the_counter_rules_out_nothing),
        cmocka_unit_test(a_promise_that_is_seen_to_be_broken_is_suspect),
        cmocka_unit_test(the_interrupt_carries_any_number_of_wraps),
        cmocka_unit_test(a_clock_rules_out_a_wrap_only_if_polled_in_time),
        cmocka_unit_test(a_wrap_at_any_point_of_a_read_counts_once_field_case_10),
        cmocka_unit_test(a_reset_is_lost_state_and_no_wrap_field_case_6),
        cmocka_unit_test(
            a_reset_from_the_upper_half_is_no_wrap_if_too_far_for_the_time_field_case_6),
        cmocka_unit_test(save_and_restore_bridge_a_power_down_field_case_6),
        cmocka_unit_test(a_failed_read_is_one_missed_sample_field_case_12),
        cmocka_unit_test(stop_start_reset_and_peek_span_units),
        cmocka_unit_test(peeking_stays_right_across_wraps),
        cmocka_unit_test(a_counter_has_one_owner),
        cmocka_unit_test(each_wrong_list_has_its_own_refusal),
        cmocka_unit_test(constants_open_what_names_do),
        cmocka_unit_test(options_from_other_releases_are_taken_if_they_mean_nothing_new),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
