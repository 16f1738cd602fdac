/* What is particular to the DWT; test_processor_rules.c has what all drivers share. */
#include "driver_check.h"
#include "models/dwt_model.h"

#define TRCENA 0x01000000U

static dwt_model model;

static void attach(const pmk_chip_names *chip)
{
    start_bench(0);
    dwt_model_start(&model, 0x410FC241);
    add_unit_of(chip, 0, &dwt_model_route, &model);
}

static void run(uint64_t cycles, uint64_t load_cycles)
{
    dwt_model_count(&model, 0, cycles);
    dwt_model_count(&model, 4, load_cycles);
    bench.now += cycles;
}

TEST(a_shut_lock_is_opened_and_shut_again_field_case_1)
{
    attach(&pmk_names_cortex_m4);
    model.regs.locked = model.has_lock = true;
    assert_opens("cycles");
    run(1000, 0);
    assert_counted(0, 1000);
    assert_closes();
    assert_true(model.regs.locked);
}

TEST(a_lock_that_stays_shut_is_named_field_case_1)
{
    attach(&pmk_names_cortex_m4);
    model.regs.locked = model.has_lock = model.lock_jammed = true;
    assert_opens("cycles");
    assert_not_ok(bench_read(&bench, 0), PMK_UNAVAILABLE, LOCKED);
}

TEST(no_key_is_written_where_no_lock_is_field_case_1)
{
    attach(&pmk_names_cortex_m4);
    assert_opens("cycles");
    assert_int_equal(model.key_writes, 0);
}

TEST(start_enables_only_what_it_needs_field_case_2)
{
    attach(&pmk_names_cortex_m4);
    assert_opens("LSUCNT");
    assert_int_equal(model.regs.demcr, TRCENA);
    assert_int_equal(model.regs.control, 1 << 20);
    assert_closes();
    assert_int_equal(model.regs.demcr + model.regs.control, 0);
}

TEST(each_small_counter_has_its_own_enable_and_offset)
{
    attach(&pmk_names_cortex_m);
    assert_opens("CYCCNT,CPICNT,EXCCNT,SLEEPCNT,LSUCNT,FOLDCNT");
    assert_int_equal(model.regs.control, 0x3E0001);
    for (unsigned counter = 0; counter < 6; counter++)
        dwt_model_count(&model, counter, 10 + counter);
    for (unsigned counter = 0; counter < 6; counter++)
        assert_counted(counter, 10 + counter);
}

TEST(a_missing_counter_leaves_the_others_counting_field_case_4)
{
    attach(&pmk_names_cortex_m4);
    model.fixed_control |= 1 << 24;
    assert_opens("cycles,LSUCNT,instructions");
    run(70, 0);
    assert_counted(0, 70);
    assert_not_ok(bench_read(&bench, 1), PMK_UNAVAILABLE, NO_COUNTER);
    assert_not_ok(bench_read(&bench, 2), PMK_UNAVAILABLE, NO_EVENT);
    attach(&pmk_names_cortex_m4);
    model.fixed_control |= 1 << 25;
    assert_opens("cycles");
    assert_not_ok(bench_read(&bench, 0), PMK_UNAVAILABLE, NO_COUNTER);
}

TEST(a_counter_that_never_moves_is_unavailable_field_case_4)
{
    attach(&pmk_names_cortex_m4);
    assert_opens("cycles");
    assert_not_ok(bench_read(&bench, 0), PMK_UNAVAILABLE, STUCK);
    attach(&pmk_names_cortex_m4);
    model.absent = true;
    assert_opens("LSUCNT");
    assert_not_ok(bench_read(&bench, 0), PMK_UNAVAILABLE, STUCK);
}

TEST(a_wrap_is_768_field_case_8)
{
    attach(&pmk_names_cortex_m4);
    model.regs.counters[0] = 0xFFFFFF00;
    assert_opens("cycles");
    run(768, 0);
    assert_int_equal(model.regs.counters[0], 0x200);
    assert_counted(0, 768);
    run(UINT64_C(1) << 32, 0);
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, MAY_HAVE_WRAPPED);
}

TEST(eight_bits_across_a_long_region_are_never_ok_field_case_27)
{
    for (uint64_t loads = 0; loads <= 600; loads += 8) {
        pmk_region *region;
        pmk_count counts[2];
        attach(&pmk_names_cortex_m4);
        assert_opens("cycles,LSUCNT");
        assert_code(pmk_longest_gap(bench.set, loads % 16 == 0 ? 10000 : 0), 0);
        assert_code(pmk_region_add(&region, bench.set, "long"), 0);
        assert_code(pmk_begin(region), 0);
        run(10000, loads);
        assert_code(pmk_end(region), 0);
        assert_code(pmk_region_read(region, counts, 2), 0);
        assert_ok(counts[0], 10000);
        assert_not_ok(counts[1], PMK_SUSPECT, MAY_HAVE_WRAPPED);
    }
}

TEST(eight_bits_read_often_enough_are_ok)
{
    attach(&pmk_names_cortex_m4);
    assert_opens("LSUCNT");
    for (int step = 0; step < 20; step++) {
        run(100, 90);
        assert_code(pmk_poll(bench.context), 0);
    }
    assert_counted(0, 1800);
}

TEST(firmware_that_starts_a_counter_meanwhile_keeps_it)
{
    attach(&pmk_names_cortex_m4);
    assert_opens("LSUCNT");
    model.regs.control |= 1;
    assert_closes();
    assert_int_equal(model.regs.control, 1);
    assert_int_equal(model.regs.demcr, TRCENA);
}

TEST(what_it_cannot_do_is_refused_before_any_write)
{
    attach(&pmk_names_cortex_m4);
    assert_refused(model, "cycles:u", PMK_WHY(NO_FILTER));
    assert_refused(model, "r6", PMK_WHY(RANGE));
    assert_refused(model, "cycles,CYCCNT", PMK_WHY(COLLISION));
    attach(&pmk_names_cortex_m7);
    assert_refused(model, "cycles", PMK_WHY(IDENTITY));
}

TEST(a_stop_behind_our_back_is_state_lost)
{
    for (int whole = 0; whole < 2; whole++) {
        attach(&pmk_names_cortex_m4);
        assert_opens("cycles");
        run(100, 0);
        *(whole ? &model.regs.demcr : &model.regs.control) = 0;
        model.readable_when_off = true;
        assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, STATE_LOST);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shut_lock_is_opened_and_shut_again_field_case_1),
        cmocka_unit_test(a_lock_that_stays_shut_is_named_field_case_1),
        cmocka_unit_test(no_key_is_written_where_no_lock_is_field_case_1),
        cmocka_unit_test(start_enables_only_what_it_needs_field_case_2),
        cmocka_unit_test(each_small_counter_has_its_own_enable_and_offset),
        cmocka_unit_test(a_missing_counter_leaves_the_others_counting_field_case_4),
        cmocka_unit_test(a_counter_that_never_moves_is_unavailable_field_case_4),
        cmocka_unit_test(a_wrap_is_768_field_case_8),
        cmocka_unit_test(eight_bits_across_a_long_region_are_never_ok_field_case_27),
        cmocka_unit_test(eight_bits_read_often_enough_are_ok),
        cmocka_unit_test(firmware_that_starts_a_counter_meanwhile_keeps_it),
        cmocka_unit_test(what_it_cannot_do_is_refused_before_any_write),
        cmocka_unit_test(a_stop_behind_our_back_is_state_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
