/* The widths of Arm's counters: the divider, chains, flags and the interrupt. */
#include "arm_check.h"

TEST(the_divider_gives_64000_field_case_26)
{
    ATTACH(r5, AARCH32);
    assert_opens("cycles,divider=1");
    uint64_t before = model.regs.values[31];
    arm_model_cycles(&model, 64000);
    assert_int_equal(model.regs.values[31] - before, 1000);
    assert_counted(0, 64000);
    assert_closes();
    assert_int_equal(model.regs.control, 0);
}

TEST(a_core_without_a_divider_is_not_scaled)
{
    ATTACH(a53, AARCH64);
    model.aarch64_only = true;
    assert_opens("cycles,divider=1");
    arm_model_cycles(&model, 64000);
    assert_counted(0, 64000);
}

TEST(wide_counts_need_no_attention)
{
    for (int mapped = 0; mapped < 2; mapped++) {
        (void)(mapped ? ATTACH_MAPPED(a53) : ATTACH(a53, AARCH64));
        assert_opens("cycles,long=1,l1d-misses,chain=1");
        assert_int_equal(model.regs.control, 0x41);
        assert_int_equal(model.regs.types[1], 0x0800001E);
        arm_model_cycles(&model, 5 * LAP + 1);
        arm_model_event(&model, 0x03, 7 * LAP + 2);
        assert_counted(0, 5 * LAP + 1);
        assert_counted(1, 7 * LAP + 2);
    }
}

TEST(an_unattended_wrap_is_suspect_field_case_8)
{
    ATTACH(r52, AARCH32);
    assert_opens("cycles,long=1,l1d-misses");
    arm_model_cycles(&model, 2 * LAP + 5);
    arm_model_event(&model, 0x03, 2 * LAP + 5);
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, MAY_HAVE_WRAPPED);
    assert_not_ok(bench_read(&bench, 1), PMK_SUSPECT, MAY_HAVE_WRAPPED);
}

static void run_with_handler(uint64_t step, unsigned steps)
{
    for (unsigned each = 0; each < steps; each++) {
        arm_model_cycles(&model, step);
        arm_model_event(&model, 0x03, step);
        if (arm_model_interrupting(&model))
            assert_code(pmk_poll(bench.context), 0);
        assert_false(arm_model_interrupting(&model));
    }
}

TEST(the_interrupt_alone_keeps_the_totals_field_case_8)
{
    ATTACH(r5, AARCH32)->interrupts = true;
    assert_opens("cycles,l1d-misses");
    run_with_handler(LAP / 4 + 1, 21);
    assert_counted(0, 21 * (LAP / 4 + 1));
    assert_counted(1, 21 * (LAP / 4 + 1));
    ATTACH(m55, M_PROFILE)->interrupts = true;
    assert_opens("l1d-misses,chain=0,l1d-misses");
    assert_int_equal(model.regs.interrupts,
                     1U << bench.set->slots[0].counter | 1U << bench.set->slots[1].counter_high);
    run_with_handler(10000, 20);
    assert_counted(0, 200000);
    assert_counted(1, 200000);
}

TEST(narrow_counters_are_chained_unless_asked_field_case_8)
{
    ATTACH(m55, M_PROFILE);
    assert_opens("l1d-misses,l1d-misses,chain=0");
    arm_model_event(&model, 0x03, 200000);
    assert_counted(0, 200000);
    assert_not_ok(bench_read(&bench, 1), PMK_SUSPECT, MAY_HAVE_WRAPPED);
    ATTACH(m55, M_PROFILE);
    assert_refused(model, "r1,r3,r4,r6,r7", PMK_WHY(COLLISION));
    assert_refused(model, "cycles:u", PMK_WHY(NO_FILTER));
}

TEST(a_stale_flag_is_no_wrap)
{
    ATTACH(r5, AARCH32)->interrupts = true;
    model.regs.overflows = CYCLE_BIT | 1;
    assert_opens("cycles,l1d-misses");
    assert_int_equal(pmk_position(bench.set, 0) >> 32, 0);
    assert_int_equal(pmk_position(bench.set, 1), 0);
}

static void miss_once(void *user)
{
    arm_model_event(user, 0x03, 1);
}

/* Looks at the first read, since the core may make a second. */
TEST(a_chain_may_carry_at_any_point_field_case_9)
{
    for (int narrow = 0; narrow < 2; narrow++) {
        uint64_t lap = narrow ? 0x10000 : LAP;
        for (uint64_t before = lap - 16; before < lap; before++) {
            pmk_unit *unit = narrow ? ATTACH(m55, M_PROFILE) : ATTACH(r52, AARCH32);
            assert_opens("l1d-misses,chain=1");
            model.regs.values[0] = before;
            model.bus.before_access = miss_once;
            model.bus.user = &model;
            uint64_t value = unit->type->driver->read(bench.set->slots);
            assert_in_range(value, before, model.regs.values[1] * lap + model.regs.values[0]);
        }
    }
}

TEST(a_flag_that_its_owner_clears_proves_nothing)
{
    for (uint32_t handled = 0; handled < 2; handled++) {
        ATTACH(r5, AARCH32);
        model.regs.control = 1;
        model.regs.enabled = CYCLE_BIT;
        model.regs.interrupts = handled ? CYCLE_BIT : 0;
        assert_opens("cycles");
        arm_model_cycles(&model, LAP + 5);
        model.regs.overflows &= ~model.regs.interrupts;
        assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, MAY_HAVE_WRAPPED);
    }
}

TEST(polls_allow_for_several_events_in_a_cycle)
{
    start_bench(0);
    arm_model_start(&model, &arm_model_r5, ARM_MODEL_AARCH32);
    add_unit_of(&pmk_names_cortex_r5, 0, &arm_model_route, &model);
    assert_opens("instructions");
    /* The R5 issues two a cycle, and so can lap in 2^31 cycles. */
    assert_true(pmk_safe_ticks(bench.set) < LAP / 2);
}

TEST(a_chain_is_refused_where_counters_overflow_at_64_bits)
{
    ATTACH(a53, AARCH64);
    model.regs.control = 0x81;
    assert_refused(model, "l1d-misses,chain=1", PMK_WHY(NO_FEATURE));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_divider_gives_64000_field_case_26),
        cmocka_unit_test(a_core_without_a_divider_is_not_scaled),
        cmocka_unit_test(wide_counts_need_no_attention),
        cmocka_unit_test(an_unattended_wrap_is_suspect_field_case_8),
        cmocka_unit_test(the_interrupt_alone_keeps_the_totals_field_case_8),
        cmocka_unit_test(narrow_counters_are_chained_unless_asked_field_case_8),
        cmocka_unit_test(a_stale_flag_is_no_wrap),
        cmocka_unit_test(a_chain_may_carry_at_any_point_field_case_9),
        cmocka_unit_test(a_flag_that_its_owner_clears_proves_nothing),
        cmocka_unit_test(polls_allow_for_several_events_in_a_cycle),
        cmocka_unit_test(a_chain_is_refused_where_counters_overflow_at_64_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
