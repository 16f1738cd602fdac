/* What is particular to Arm's PMU; test_processor_rules.c has what all drivers share. */
#include "arm_check.h"

TEST(what_an_r5_lacks_is_refused_before_any_write)
{
    ATTACH(r5, AARCH32);
    assert_refused(model, "instructions:u", PMK_WHY(NO_FILTER));
    assert_refused(model, "cycles,long=1", PMK_WHY(NO_FEATURE));
    assert_refused(model, "instructions,chain=1", PMK_WHY(NO_FEATURE));
    assert_refused(model, "instructions,divider=1", PMK_WHY(QUALIFIER));
    assert_refused(model, "r100", PMK_WHY(RANGE));
    assert_refused(model, "instructions,counter=3", PMK_WHY(RANGE));
    assert_refused(model, "r1,r3,r4,r6", PMK_WHY(COLLISION));
    ATTACH(r7, AARCH32);
    assert_refused(model, "cycles:k", PMK_WHY(NO_FILTER));
    ATTACH(r52, AARCH32);
    assert_refused(model, "cycles,long=1,divider=1", PMK_WHY(QUALIFIER));
}

TEST(another_core_is_refused)
{
    attach(pmk_names_cortex_r5.units[0].kind, &arm_model_r4, ARM_MODEL_AARCH32);
    assert_refused(model, "cycles", PMK_WHY(IDENTITY));
    attach(pmk_names_cortex_m85.units[0].kind, &arm_model_m55, ARM_MODEL_M_PROFILE);
    assert_refused(model, "cycles", PMK_WHY(IDENTITY));
    ATTACH_MAPPED(r7);
    model.reads_zeros = true;
    assert_refused(model, "cycles", PMK_WHY(IDENTITY));
    attach(pmk_arm_pmu(), &arm_model_m55, ARM_MODEL_M_PROFILE);
    model.regs.demcr = 1 << 24;
    assert_refused(model, "cycles", PMK_WHY(IDENTITY));
}

TEST(an_absent_event_is_never_an_ok_zero)
{
    ATTACH(r5, AARCH32);
    assert_opens("l2-misses,r13,r7f,LIVELOCK");
    assert_not_ok(bench_read(&bench, 0), PMK_UNAVAILABLE, NO_EVENT);
    assert_not_ok(bench_read(&bench, 1), PMK_UNAVAILABLE, NO_EVENT);
    assert_not_ok(bench_read(&bench, 2), PMK_SUSPECT, UNPROVEN);
    assert_counted(3, 0);
    ATTACH_UNLISTED(r7, AARCH32);
    assert_opens("l2-misses,l1d-misses");
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, UNPROVEN);
    assert_counted(1, 0);
}

TEST(an_unlisted_core_has_what_its_id_registers_admit)
{
    ATTACH_UNLISTED(r52, AARCH32);
    assert_opens("STALL_BACKEND,l2-misses,L3D_CACHE,MEM_ACCESS:u,r1e");
    arm_model_event(&model, 0x24, 7);
    assert_counted(0, 7);
    assert_not_ok(bench_read(&bench, 1), PMK_UNAVAILABLE, NO_EVENT);
    assert_not_ok(bench_read(&bench, 2), PMK_UNAVAILABLE, NO_EVENT);
    assert_counted(3, 0);
    assert_not_ok(bench_read(&bench, 4), PMK_UNAVAILABLE, NO_EVENT);
    ATTACH_UNLISTED(r5, AARCH32);
    assert_refused(model, "instructions:u", PMK_WHY(NO_FILTER));
}

static void count_filtered(void)
{
    assert_opens("cycles:u,l1d-misses,l1d-misses:u,l1d-misses:k,l1d-misses:h");
    for (model.level = 0; model.level < 3; model.level++) {
        arm_model_cycles(&model, 100U << model.level);
        arm_model_event(&model, 0x03, 1U << model.level);
    }
    assert_counted(0, 100);
    assert_counted(1, 7);
    assert_counted(2, 1);
    assert_counted(3, 2);
    assert_counted(4, 4);
}

TEST(filters_split_a_count_and_the_default_takes_in_hyp_mode)
{
    ATTACH(a15, AARCH32);
    count_filtered();
    ATTACH(r52, AARCH32);
    model.level = 2;
    count_filtered();
    ATTACH(a53, AARCH64);
    count_filtered();
    ATTACH_MAPPED(a15);
    count_filtered();
    ATTACH_MAPPED(a53);
    count_filtered();
}

TEST(with_no_event_counter_cycles_still_count_field_case_4)
{
    ATTACH(r52, AARCH32);
    model.core.counters = 0;
    assert_opens("instructions,cycles");
    arm_model_cycles(&model, 50);
    assert_not_ok(bench_read(&bench, 0), PMK_UNAVAILABLE, NO_COUNTER);
    assert_counted(1, 50);
}

TEST(a_stuck_cycle_counter_is_unavailable_field_case_4)
{
    for (int mapped = 0; mapped < 2; mapped++) {
        (void)(mapped ? ATTACH_MAPPED(r7) : ATTACH(r7, AARCH32));
        model.cycles_stuck = true;
        assert_opens("cycles,l1d-misses");
        arm_model_cycles(&model, 50);
        arm_model_event(&model, 0x03, 5);
        assert_not_ok(bench_read(&bench, 0), PMK_UNAVAILABLE, STUCK);
        assert_counted(1, 5);
    }
}

TEST(prohibited_events_name_debug_authentication_field_case_5)
{
    ATTACH(r5, AARCH32);
    model.prohibited = true;
    assert_opens("cycles,instructions,l1d-misses");
    arm_model_cycles(&model, 50);
    assert_counted(0, 50);
    assert_not_ok(bench_read(&bench, 1), PMK_UNAVAILABLE, PROHIBITED);
    assert_not_ok(bench_read(&bench, 2), PMK_UNAVAILABLE, PROHIBITED);
    /* From a bus, a halted core looks the same. */
    ATTACH_MAPPED(r7);
    model.prohibited = true;
    assert_opens("l1d-misses");
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, UNPROVEN);
}

TEST(an_emulator_that_sees_no_load_counts_no_miss_field_case_28)
{
    ATTACH(r5, AARCH32);
    model.core.events = 0x20101;
    assert_opens("instructions,l1d-misses");
    arm_model_event(&model, 0x08, 9);
    assert_counted(0, 9);
    assert_not_ok(bench_read(&bench, 1), PMK_UNAVAILABLE, SILENT);
}

TEST(an_m55_has_the_counters_that_it_says_once_powered_field_case_4)
{
    ATTACH(m55, M_PROFILE);
    model.core.counters = 0;
    assert_opens("cycles");
    assert_not_ok(bench_read(&bench, 0), PMK_UNAVAILABLE, NO_COUNTER);
    assert_int_equal(model.regs.demcr, 0);
    ATTACH(m55, M_PROFILE);
    model.core.counters = 2;
    assert_opens("l1d-misses,l1i-misses");
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, UNPROVEN);
    assert_not_ok(bench_read(&bench, 1), PMK_UNAVAILABLE, NO_COUNTER);
    model.regs.demcr = 0;
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, STATE_LOST);
}

TEST(the_lock_is_opened_only_if_shut_field_case_1)
{
    ATTACH_MAPPED(r52);
    assert_opens("cycles");
    assert_closes();
    model.has_lock = true;
    assert_opens("cycles");
    assert_closes();
    assert_int_equal(model.key_writes + model.regs.locked, 0);
    model.regs.locked = model.lock_jammed = true;
    model.regs.control = 1;
    assert_opens("cycles");
    assert_not_ok(bench_read(&bench, 0), PMK_UNAVAILABLE, LOCKED);
}

TEST(firmware_keeps_its_counters_flags_and_selector_field_case_3)
{
    ATTACH(r5, AARCH32);
    model.regs.control = 1;
    model.regs.enabled = model.regs.overflows = CYCLE_BIT | 1;
    model.regs.types[0] = 0x07;
    model.selector = 2;
    assert_refused(model, "r1,r3,r4", PMK_E_BUSY);
    assert_opens("cycles,l1d-misses");
    arm_model_cycles(&model, 10);
    arm_model_event(&model, 0x07, 33);
    (void)bench_read(&bench, 1);
    assert_closes();
    assert_int_equal(model.regs.values[0], 33);
    assert_int_equal(model.regs.enabled, CYCLE_BIT | 1);
    assert_int_equal(model.regs.overflows, CYCLE_BIT | 1);
    assert_int_equal(model.selector, 2);
}

TEST(a_cycle_counter_set_up_otherwise_is_left_to_its_owner)
{
    for (int filtered = 0; filtered < 2; filtered++) {
        ATTACH(a15, AARCH32);
        model.regs.control = filtered ? 1 : 9;
        model.regs.enabled = CYCLE_BIT;
        model.regs.types[31] = filtered ? 0x80000000 : 0x08000000;
        assert_opens("cycles");
        arm_model_cycles(&model, 1001);
        assert_counted(0, 1001);
        assert_closes();
        assert_int_equal(model.disturbances, 0);
    }
    assert_code(bench_open(&bench, "cycles,divider=1"), PMK_E_BUSY);
}

TEST(a_counter_that_firmware_takes_over_is_left_to_it)
{
    ATTACH(r5, AARCH32)->interrupts = true;
    assert_opens("l1d-misses");
    model.regs.types[0] = 0x07;
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, STATE_LOST);
    assert_closes();
    assert_int_equal(model.regs.types[0], 0x07);
    assert_int_equal(model.regs.enabled, 1);
    assert_int_equal(model.regs.control, 1);
    assert_int_equal(model.regs.interrupts, 0);
}

TEST(a_divider_or_a_stop_behind_our_back_is_state_lost)
{
    for (int change = 0; change < 3; change++) {
        pmk_set *second;
        ATTACH(r5, AARCH32);
        assert_opens("cycles");
        arm_model_cycles(&model, 10);
        model.regs.control = change == 0 ? 9 : change != 1;
        model.regs.enabled = change == 2 ? 0 : model.regs.enabled;
        assert_code(open_second(&second, "l1d-misses,l2-misses"), 0);
        assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, STATE_LOST);
    }
}

TEST(counters_enabled_under_a_stopped_pmu_stay_still)
{
    ATTACH(r5, AARCH32);
    model.regs.enabled = model.regs.interrupts = model.regs.overflows = 4;
    model.regs.types[2] = 0x03;
    assert_opens("l1d-misses");
    arm_model_event(&model, 0x03, 5);
    assert_int_equal(model.regs.values[2], 0);
    assert_false(arm_model_interrupting(&model));
}

TEST(an_m55s_cycle_count_is_never_written)
{
    ATTACH(m55, M_PROFILE);
    model.regs.values[31] = 1000;
    assert_opens("cycles");
    assert_true(model.regs.values[31] >= 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_an_r5_lacks_is_refused_before_any_write),
        cmocka_unit_test(another_core_is_refused),
        cmocka_unit_test(an_absent_event_is_never_an_ok_zero),
        cmocka_unit_test(an_unlisted_core_has_what_its_id_registers_admit),
        cmocka_unit_test(filters_split_a_count_and_the_default_takes_in_hyp_mode),
        cmocka_unit_test(with_no_event_counter_cycles_still_count_field_case_4),
        cmocka_unit_test(a_stuck_cycle_counter_is_unavailable_field_case_4),
        cmocka_unit_test(prohibited_events_name_debug_authentication_field_case_5),
        cmocka_unit_test(an_emulator_that_sees_no_load_counts_no_miss_field_case_28),
        cmocka_unit_test(an_m55_has_the_counters_that_it_says_once_powered_field_case_4),
        cmocka_unit_test(the_lock_is_opened_only_if_shut_field_case_1),
        cmocka_unit_test(firmware_keeps_its_counters_flags_and_selector_field_case_3),
        cmocka_unit_test(a_cycle_counter_set_up_otherwise_is_left_to_its_owner),
        cmocka_unit_test(a_counter_that_firmware_takes_over_is_left_to_it),
        cmocka_unit_test(a_divider_or_a_stop_behind_our_back_is_state_lost),
        cmocka_unit_test(counters_enabled_under_a_stopped_pmu_stay_still),
        cmocka_unit_test(an_m55s_cycle_count_is_never_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
