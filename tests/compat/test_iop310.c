/* The 80312 interface on the monitor's model, with each defect of the old driver ruled out. */
#include <asm-arm/arch-iop3xx/pmon.h>
#include <errno.h>

#include "models/bench.h"
#include "models/pmon_model.h"
#include "support/check.h"

static test_bench bench;
static pmon_model model;
static iop310_pmon_res_t result;
static int claim;

static void set_up(pmk_config config)
{
    (void)iop310_pmon_release(claim);
    bench_start(&bench, &config);
    pmon_model_start(&model);
    bench_add(&bench, "pmon", pmk_iop310_pmon(), &pmon_model_route, &model);
    assert_int_equal(iop310_pmon_use(bench.context), 0);
    claim = iop310_pmon_claim();
    assert_true(claim > 0);
}

static void set_up_with_clock(void)
{
    set_up((pmk_config){.clock = bench_clock, .clock_hz = 1000});
}

TEST(the_result_has_the_documented_layout)
{
    assert_int_equal(sizeof(struct _iop310_pmon_result), 120);
    assert_int_equal(offsetof(iop310_pmon_res_t, timestamp_overflow), 4);
    assert_int_equal(offsetof(iop310_pmon_res_t, event_count), 8);
    assert_int_equal(offsetof(iop310_pmon_res_t, event_overflow), 64);
}

/* It runs first, since ids start at 1. */
TEST(one_owner_at_a_time)
{
    assert_int_equal(iop310_pmon_release(0), -EPERM);
    assert_int_equal(iop310_pmon_start(0, 1), -EPERM);
    assert_int_equal(iop310_pmon_start(1), -EPERM);
    assert_int_equal(iop310_pmon_stop(&result), -EPERM);
    assert_int_equal(iop310_pmon_claim(), -ENODEV); /* and that does not leave it busy */
    set_up_with_clock();
    assert_int_equal(claim, 1);
    assert_int_equal(iop310_pmon_claim(), -EBUSY);
    assert_int_equal(iop310_pmon_use(NULL), -EBUSY);
    assert_int_equal(iop310_pmon_start(2, 1), -EPERM);
    assert_int_equal(iop310_pmon_release(2), -EPERM);
    assert_int_equal(iop310_pmon_release(1), 0);
    assert_int_equal(iop310_pmon_release(1), -EPERM);

    assert_code(bench_open(&bench, "pecr1,mode=2"), 0);
    assert_int_equal(iop310_pmon_claim(), -EBUSY);
    pmk_close(bench.set);
    assert_int_equal(claim = iop310_pmon_claim(), 2);
    assert_int_equal(iop310_pmon_start(1, 1), -EPERM);
}

TEST(every_mode_gives_all_counters_in_both_forms)
{
    static const int modes[][2] = {
        {IOP310_PMU_MODE0, IOP310_PMON_MODE0}, {IOP310_PMU_MODE1, IOP310_PMON_MODE1},
        {IOP310_PMU_MODE2, IOP310_PMON_MODE2}, {IOP310_PMU_MODE3, IOP310_PMON_MODE3},
        {IOP310_PMU_MODE4, IOP310_PMON_MODE4}, {IOP310_PMU_MODE5, IOP310_PMON_MODE5},
        {IOP310_PMU_MODE6, IOP310_PMON_MODE6}, {IOP310_PMU_MODE7, IOP310_PMON_MODE7}};
    int (*by_address)(int, int) = iop310_pmon_start;
    set_up_with_clock();
    for (unsigned run = 0; run < 16; run++) {
        unsigned mode = run / 2;
        assert_int_equal(
            run % 2 ? iop310_pmon_start(modes[mode][0]) : by_address(claim, modes[mode][1]), 0);
        assert_int_equal(model.regs.esr, mode);
        assert_true(mode == 0 || model.regs.gtmr == 0);
        for (unsigned counter = 0; counter <= 14; counter++)
            pmon_model_count(&model, counter, 1000 + counter);
        assert_int_equal(iop310_pmon_stop(&result), 0);
        assert_in_range(result.timestamp, mode ? 1000 : 0, mode ? 1100 : 0); /* reads take time */
        for (unsigned index = 0; index < 14; index++)
            assert_int_equal(result.event_count[index], mode ? 1001 + index : 0);
        assert_int_equal(model.regs.esr, 0);
    }
}

TEST(a_second_start_replaces_the_mode_and_the_overflows)
{
    set_up((pmk_config){.interrupt_units = 1});
    for (int mode = 1; mode <= 2; mode++) {
        assert_int_equal(iop310_pmon_start(claim, mode), 0);
        assert_int_equal(model.regs.esr, mode);
        assert_int_equal(model.regs.gtmr, 1);
        for (int step = 0; step < 13; step++) {
            pmon_model_count(&model, 0, 1U << 29);
            pmon_model_count(&model, 14, 1U << 30);
            if (pmon_model_interrupting(&model))
                assert_int_equal(iop310_pmon_poll(), 0);
            assert_false(pmon_model_interrupting(&model));
        }
    }
    assert_int_equal(iop310_pmon_stop(&result), 0);
    assert_int_equal(result.timestamp_overflow, 1);
    assert_int_equal(result.event_overflow[13], 3);
    assert_int_equal(result.event_count[13], 1U << 30);
    assert_int_equal(result.event_overflow[12], 0);
}

TEST(wrong_calls_change_nothing_and_release_stops_the_monitor)
{
    set_up_with_clock();
    pmon_model found = model;
    assert_int_equal(iop310_pmon_stop(&result), -EINVAL);
    assert_int_equal(iop310_pmon_start(claim, 3), 0);
    assert_int_equal(iop310_pmon_start(claim, 8), -EINVAL);
    assert_int_equal(iop310_pmon_start(-1), -EINVAL);
    assert_int_equal(iop310_pmon_stop(NULL), -EINVAL);
    assert_int_equal(model.regs.esr, 3);
    assert_int_equal(iop310_pmon_release(claim), 0);
    assert_memory_equal(&model.regs, &found.regs, sizeof model.regs);
}

TEST(a_doubtful_count_is_never_a_success)
{
    set_up((pmk_config){0});
    assert_int_equal(iop310_pmon_start(1), 0);
    pmon_model_count(&model, 1, 55);
    assert_int_equal(iop310_pmon_stop(&result), -ERANGE);
    assert_int_equal(result.event_count[0], 55);

    set_up_with_clock();
    assert_int_equal(iop310_pmon_start(1), 0);
    pmon_model_start(&model);
    assert_int_equal(iop310_pmon_stop(&result), -EIO);

    model.regs.gtmr = 0;
    model.regs.esr = 5;
    assert_int_equal(iop310_pmon_start(1), -EBUSY);
    pmon_model_start(&model);
    model.bus.ignores_writes = true;
    assert_int_equal(iop310_pmon_start(1), -EIO);
}

TEST(each_access_of_a_start_fails_in_turn)
{
    set_up_with_clock();
    assert_int_equal(iop310_pmon_start(1), 0);
    for (unsigned long access = model.bus.accesses; access > 0; access--) {
        set_up_with_clock();
        model.bus.fail_at = access;
        assert_int_equal(iop310_pmon_start(1), -EIO);
        assert_int_equal(iop310_pmon_stop(&result), -EINVAL);
        assert_int_equal(iop310_pmon_start(1), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_owner_at_a_time),
        cmocka_unit_test(the_result_has_the_documented_layout),
        cmocka_unit_test(every_mode_gives_all_counters_in_both_forms),
        cmocka_unit_test(a_second_start_replaces_the_mode_and_the_overflows),
        cmocka_unit_test(wrong_calls_change_nothing_and_release_stops_the_monitor),
        cmocka_unit_test(a_doubtful_count_is_never_a_success),
        cmocka_unit_test(each_access_of_a_start_fails_in_turn),
    };
    return cmocka_run_group_tests_name("iop310", tests, NULL, NULL);
}
