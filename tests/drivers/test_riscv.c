/* What is particular to RISC-V; test_processor_rules.c has what all drivers share. */
#include "driver_check.h"
#include "models/riscv_model.h"

static riscv_model model;

/* Without a clock, so that only flags and interrupts tell of wraps. */
static pmk_unit *attach(unsigned xlen, bool sscofpmf)
{
    bench_start(&bench, &(pmk_config){.riscv_counters = 4});
    riscv_model_start(&model, xlen, sscofpmf);
    pmk_unit *unit = add_unit_of(sscofpmf ? &pmk_names_riscv_sscofpmf : &pmk_names_riscv, 0,
                                 &riscv_model_route, &model);
    unit->wide = xlen == 64;
    return unit;
}

TEST(start_lifts_only_the_inhibits_that_it_needs_field_case_2)
{
    attach(64, false);
    model.regs.inhibit = UINT32_MAX;
    assert_opens("instructions,r42,counter=5");
    assert_int_equal(model.regs.inhibit, UINT32_MAX & ~0x24U);
    riscv_model_run(&model, 30, 20);
    assert_counted(0, 20);
    model.regs.inhibit |= 4;
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, STATE_LOST);
}

TEST(the_fixed_counters_need_no_optional_csr)
{
    attach(32, false);
    bench.context->config.riscv_counters = model.counters = 0;
    model.lacks_inhibit = true;
    assert_opens("cycles,instructions,r42");
    riscv_model_run(&model, 30, 20);
    assert_counted(0, 30);
    assert_counted(1, 20);
    assert_not_ok(bench_read(&bench, 2), PMK_UNAVAILABLE, NO_COUNTER);
    assert_closes();
    assert_int_equal(model.bus.writes, 0);
}

TEST(counters_that_cannot_count_say_so_field_case_4)
{
    attach(64, false);
    model.stuck = true;
    model.width = 0;
    assert_opens("cycles,r42");
    assert_not_ok(bench_read(&bench, 0), PMK_UNAVAILABLE, STUCK);
    assert_not_ok(bench_read(&bench, 1), PMK_UNAVAILABLE, NO_COUNTER);
}

TEST(a_vendor_code_is_never_an_ok_zero)
{
    attach(64, false);
    model.legal_events = 0xFF;
    assert_opens("r42,r142");
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, UNPROVEN);
    assert_not_ok(bench_read(&bench, 1), PMK_UNAVAILABLE, NO_EVENT);
}

TEST(what_the_hart_lacks_is_refused_before_any_write)
{
    attach(32, false);
    assert_refused(model, "r42:u", PMK_WHY(NO_FILTER));
    assert_refused(model, "r42,high=1", PMK_WHY(RANGE));
    assert_refused(model, "r0", PMK_WHY(RANGE));
    assert_refused(model, "r42,counter=7", PMK_WHY(RANGE));
    assert_refused(model, "r1,r2,r3,r4,r5", PMK_WHY(COLLISION));
    bench.context->config.riscv_counters = 30;
    assert_refused(model, "cycles", PMK_E_ARGUMENT);
    attach(64, true);
    assert_refused(model, "instructions:u", PMK_WHY(NO_FILTER));
    assert_refused(model, "r42:h", PMK_WHY(NO_FILTER));
    bench_start(&bench, NULL);
    add_unit_of(&pmk_names_qemu_riscv, 0, &riscv_model_route, &model);
    assert_refused(model, "cycles", PMK_WHY(IDENTITY));
}

TEST(sscofpmf_filters_split_a_count)
{
    for (unsigned xlen = 32; xlen <= 64; xlen += 32) {
        attach(xlen, true);
        assert_opens("r42:u,r42:k,r42,minh=1,r42,high=3");
        for (unsigned mode = RISCV_MODEL_U; mode <= RISCV_MODEL_M; mode++) {
            model.mode = mode;
            riscv_model_event(&model, 0x42, 1U << (mode - RISCV_MODEL_U));
        }
        riscv_model_event(&model, 0x300000042, 9);
        assert_counted(0, 1);
        assert_counted(1, 6);
        assert_counted(2, 3);
        assert_counted(3, 9);
    }
}

TEST(a_narrow_counter_is_suspect_when_unattended_field_case_8)
{
    for (int sscofpmf = 0; sscofpmf < 2; sscofpmf++) {
        attach(64, sscofpmf);
        model.width = 16;
        assert_opens("r42");
        riscv_model_event(&model, 0x42, 200000);
        assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, MAY_HAVE_WRAPPED);
        assert_int_equal(model.regs.mip, 0);
    }
}

TEST(the_interrupt_alone_keeps_two_sets_right_field_case_8)
{
    for (unsigned xlen = 32; xlen <= 64; xlen += 32) {
        pmk_set *second;
        pmk_count count;
        attach(xlen, true)->interrupts = true;
        model.width = 16;
        assert_opens("r42");
        assert_code(open_second(&second, "r43"), 0);
        for (int step = 0; step < 20; step++) {
            riscv_model_event(&model, 0x42, 10000);
            riscv_model_event(&model, 0x43, 15000);
            /* Reading one set must not swallow the other's interrupt. */
            (void)bench_read(&bench, 0);
            if (riscv_model_interrupting(&model))
                assert_code(pmk_poll(bench.context), 0);
            assert_false(riscv_model_interrupting(&model));
        }
        assert_counted(0, 200000);
        assert_code(pmk_read(second, &count, 1), 0);
        assert_ok(count, 300000);
    }
}

TEST(a_counter_in_use_is_left_to_its_owner_field_case_3)
{
    attach(64, false);
    model.regs.events[3] = 0x77;
    assert_refused(model, "r1,r2,r3,r4", PMK_E_BUSY);
    assert_opens("r42");
    riscv_model_event(&model, 0x77, 5);
    model.regs.events[4] = 0x78;
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, STATE_LOST);
    assert_closes();
    assert_int_equal(model.regs.values[3], 5);
    assert_int_equal(model.regs.events[4], 0x78);
}

static void tick(void *user)
{
    riscv_model_run(user, 1, 0);
}

TEST(rv32_halves_may_carry_at_any_point_field_case_9)
{
    for (uint64_t before = 0; before < 8; before++) {
        attach(32, false);
        model.regs.values[0] = 0x7FFFF0000;
        assert_opens("cycles");
        uint64_t start = model.regs.values[0];
        model.regs.values[0] = 0x7FFFFFFFF - before;
        uint64_t earliest = model.regs.values[0] - start;
        model.bus.before_access = tick;
        model.bus.user = &model;
        pmk_count count = bench_read(&bench, 0);
        assert_int_equal(count.status, PMK_OK);
        assert_in_range(count.value, earliest, model.regs.values[0] - start);
    }
}

TEST(a_narrow_counter_starts_a_whole_lap_from_its_flag)
{
    attach(64, true);
    model.width = 16;
    assert_opens("r42");
    riscv_model_event(&model, 0x42, 65535);
    assert_counted(0, 65535);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(start_lifts_only_the_inhibits_that_it_needs_field_case_2),
        cmocka_unit_test(the_fixed_counters_need_no_optional_csr),
        cmocka_unit_test(counters_that_cannot_count_say_so_field_case_4),
        cmocka_unit_test(a_vendor_code_is_never_an_ok_zero),
        cmocka_unit_test(what_the_hart_lacks_is_refused_before_any_write),
        cmocka_unit_test(sscofpmf_filters_split_a_count),
        cmocka_unit_test(a_narrow_counter_is_suspect_when_unattended_field_case_8),
        cmocka_unit_test(the_interrupt_alone_keeps_two_sets_right_field_case_8),
        cmocka_unit_test(a_counter_in_use_is_left_to_its_owner_field_case_3),
        cmocka_unit_test(rv32_halves_may_carry_at_any_point_field_case_9),
        cmocka_unit_test(a_narrow_counter_starts_a_whole_lap_from_its_flag),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
