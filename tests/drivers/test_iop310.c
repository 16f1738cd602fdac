/* The 80200 core's monitor and the 80312's. */
#include <stdio.h>

#include "driver_check.h"
#include "models/pmon_model.h"
#include "models/xscale_model.h"

static xscale_model core;
static pmon_model pmon;

static void start(unsigned interrupt_units)
{
    xscale_model_start(&core);
    pmon_model_start(&pmon);
    start_bench(interrupt_units);
    add_unit_of(&pmk_names_iop310, 0, &xscale_model_route, &core);
    add_unit_of(&pmk_names_iop310, 1, &pmon_model_route, &pmon);
}

static int start_polled(void **state)
{
    (void)state;
    start(0);
    return 0;
}

TEST(the_core_counts_cycles_and_two_events)
{
    assert_refused(core, "l1i-misses,l1d-misses,branches", PMK_WHY(COLLISION));
    assert_refused(core, "cycles:u", PMK_WHY(NO_FILTER));
    assert_opens("instructions,l1d-misses,cycles");
    assert_int_equal(core.regs.pmnc, 0x00B07001);
    xscale_model_run(&core, 3000, 2000);
    xscale_model_event(&core, 0x0B, 12);
    assert_counted(0, 2000);
    assert_counted(1, 12);
    assert_counted(2, 3000);
}

TEST(the_core_takes_the_defined_codes_only)
{
    for (unsigned code = 0; code < 0x40; code++) {
        char event[16];
        bool defined = code <= 0x16 && code != 0x0E && code != 0x0F && code != 0x13;
        pmk_request request = {.code = code, .counters = 1};
        snprintf(event, sizeof event, "core/r%x/", code);
        assert_code(bench_open(&bench, event), defined ? 0 : PMK_WHY(RANGE));
        assert_int_equal(pmk_event_of(pmk_names_iop310.units[0].kind, &request) != NULL, defined);
        assert_closes();
    }
}

TEST(the_divider_is_multiplied_out_field_case_26)
{
    assert_refused(core, "instructions,divider=1", PMK_WHY(QUALIFIER));
    assert_opens("cycles,divider=1");
    uint32_t before = core.regs.ccnt;
    xscale_model_run(&core, 64000, 1);
    assert_int_equal(core.regs.ccnt - before, 1000);
    assert_counted(0, 64000);
}

TEST(a_running_cycle_counter_is_shared_field_case_3)
{
    core.regs.pmnc = 0x0FF07001;
    assert_refused(core, "l1d-misses,l1i-misses", PMK_E_BUSY);
    assert_refused(core, "cycles,divider=1", PMK_E_BUSY);
    assert_opens("cycles,l1d-misses");
    uint32_t before = core.regs.ccnt;
    xscale_model_run(&core, 1000, 10);
    assert_counted(0, 1000);
    assert_closes();
    assert_true(before >= 0xFFFFFFF0);
    assert_int_equal(core.regs.ccnt, before + 1000);
    assert_int_equal(core.regs.pmnc, 0x0FF07401); /* with the owner's overflow flag still up */
    assert_int_equal(core.regs.pmn[1], 0xDEAD0002);
}

TEST(a_shared_divided_cycle_counter_is_scaled)
{
    core.regs.pmnc = 0x0FFFF009;
    assert_opens("cycles");
    xscale_model_run(&core, 6400, 1);
    assert_counted(0, 6400);
}

TEST(a_stale_flag_is_no_wrap_and_the_unused_counter_leaves_none)
{
    core.regs.pmnc |= 0x100;
    assert_opens("l1d-misses");
    xscale_model_run(&core, 1000, 10);
    assert_counted(0, 0);
    assert_closes();
    assert_int_equal(core.regs.pmnc, 0x00507008);
    assert_int_equal(core.regs.ccnt, 0xFFFFFFF0);
}

TEST(whoever_takes_a_core_counter_over_keeps_it)
{
    assert_opens("l1d-misses");
    core.regs.pmnc = 0x0FF05001;
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, STATE_LOST);
    assert_closes();
    assert_int_equal(core.regs.pmnc, 0x0FF05001);
}

TEST(dead_event_counters_leave_the_cycles_field_case_28)
{
    core.dead_events = true;
    assert_opens("cycles,l1d-misses");
    xscale_model_run(&core, 1000, 10);
    assert_counted(0, 1000);
    assert_not_ok(bench_read(&bench, 1), PMK_UNAVAILABLE, STUCK);
}

TEST(a_later_xscale_is_refused)
{
    core.main_id = 0x69054117;
    assert_refused(core, "cycles", PMK_WHY(IDENTITY));
}

TEST(each_mode_gives_the_time_stamp_and_14_counters)
{
    for (unsigned mode = 1; mode <= 7; mode++) {
        char events[200];
        int length = snprintf(events, sizeof events, "timestamp");
        for (unsigned counter = 1; counter <= 14; counter++)
            length += snprintf(events + length, sizeof events - (size_t)length, ",pecr%u", counter);
        snprintf(events + length, sizeof events - (size_t)length, ",mode=%u", mode);
        pmon.ticks_per_access = 1;
        assert_opens(events);
        pmon.ticks_per_access = 0;
        assert_code(pmk_reset(bench.set), 0);
        assert_int_equal(pmon.regs.esr, mode);
        for (unsigned counter = 0; counter <= 14; counter++)
            pmon_model_count(&pmon, counter, 100 * mode + counter);
        for (unsigned counter = 0; counter <= 14; counter++)
            assert_counted(counter, 100 * mode + counter);
        assert_closes();
        assert_int_equal(pmon.regs.esr | pmon.regs.gtmr, 0);
    }
}

TEST(one_mode_holds_for_the_whole_set_and_shows_in_each_name)
{
    pmk_set *second;
    assert_refused(pmon, "pecr1", PMK_WHY(NEEDS_MODE));
    assert_refused(pmon, "pecr1,mode=1,pecr2,mode=2", PMK_WHY(SETTING_CLASH));
    assert_refused(pmon, "pmon/r31,mode=2/", PMK_WHY(SETTING_CLASH));
    assert_refused(pmon, "pecr1,mode=8", PMK_WHY(RANGE));
    assert_refused(pmon, "pmon/r1f/", PMK_WHY(RANGE));
    assert_refused(pmon, "pmon/r81/", PMK_WHY(RANGE));
    assert_refused(pmon, "pecr1:k,mode=1", PMK_WHY(NO_FILTER));
    assert_opens("pecr1,pecr2,mode=6");
    assert_string_equal(id_of(0), "pmon/pecr1,mode=6/");
    pmon_model_count(&pmon, 1, 50);
    assert_code(open_second(&second, "pecr3,mode=5"), PMK_E_BUSY);
    assert_code(open_second(&second, "pecr3"), 0);
    assert_code(pmk_close(second), 0);
    assert_counted(0, 50);
}

TEST(a_code_can_carry_its_mode)
{
    const uint32_t event = PMK_UNIT(1) | PMK_RAW(0x35);
    assert_code(pmk_open_codes(&bench.set, bench.context, &event, 1, bench.set_memory,
                               sizeof bench.set_memory),
                0);
    assert_int_equal(pmon.regs.esr, 3);
    pmon_model_count(&pmon, 5, 50);
    assert_counted(0, 50);
}

TEST(mode_0_counts_nothing_and_says_so)
{
    assert_opens("pecr1,mode=0,timestamp");
    assert_int_equal(pmon.regs.esr, 0);
    assert_not_ok(bench_read(&bench, 0), PMK_UNAVAILABLE, MODE_OFF);
    assert_not_ok(bench_read(&bench, 1), PMK_UNAVAILABLE, STUCK);
    assert_closes();
    assert_opens("timestamp");
    assert_int_equal(bench_read(&bench, 0).status, PMK_OK);
}

TEST(a_counter_that_nobody_reads_does_not_hold_the_interrupt)
{
    pmk_set *second;
    pmk_count count;
    start(2);
    pmon.regs.emisr = 0x7FFF;
    assert_opens("pecr1,mode=1");
    assert_counted(0, 0);
    pmon_model_count(&pmon, 9, 0x100000000);
    assert_true(pmon_model_interrupting(&pmon));
    assert_code(pmk_poll(bench.context), 0);
    assert_false(pmon_model_interrupting(&pmon));
    pmon_model_count(&pmon, 9, 0x100000000);
    assert_code(open_second(&second, "pecr9"), 0);
    assert_code(pmk_read(second, &count, 1), 0);
    assert_ok(count, 0);
}

TEST(a_bus_monitor_that_runs_is_somebody_elses)
{
    pmon.regs.esr = 4;
    assert_refused(pmon, "pecr1,mode=4", PMK_E_BUSY);
    pmon.regs.esr = 0;
    assert_opens("pecr1,mode=4");
    pmon.regs.esr = 2;
    assert_closes();
    assert_int_equal(pmon.regs.esr, 2);
}

TEST(a_hold_by_somebody_else_is_noticed)
{
    assert_opens("pecr1,mode=4");
    pmon.regs.gtmr = 4;
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, STATE_LOST);
}

TEST(without_a_time_stamp_a_zero_proves_nothing)
{
    pmon.ticks_per_access = 0;
    assert_opens("pecr1,mode=1");
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, UNPROVEN);
}

TEST(a_stop_by_somebody_else_is_noticed)
{
    assert_opens("l1d-misses");
    core.regs.pmnc &= ~1U;
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, STATE_LOST);
}

TEST(a_flag_that_the_owners_handler_clears_rules_out_no_wrap)
{
    for (uint32_t handled = 0; handled < 2; handled++) {
        start(0);
        core.regs.pmnc = 0x0FFFF001 | handled << 6;
        core.regs.ccnt = 0;
        assert_opens("cycles");
        xscale_model_run(&core, 10, 10);
        bench.now += 10000000000;
        assert_int_equal(bench_read(&bench, 0).status, handled ? PMK_SUSPECT : PMK_OK);
    }
}

TEST(a_reserved_bit_means_a_wrong_address)
{
    uint32_t *const words[] = {&pmon.regs.gtmr, &pmon.regs.esr, &pmon.regs.emisr};
    static const uint32_t stray[] = {2, 8, 0x8000};
    for (size_t index = 0; index < PMK_LENGTH(words); index++) {
        *words[index] = stray[index];
        assert_refused(pmon, "timestamp", PMK_WHY(IDENTITY));
        *words[index] = 0;
    }
}

#define POLLED(test) cmocka_unit_test_setup(test, start_polled)

int main(void)
{
    const struct CMUnitTest tests[] = {
        POLLED(the_core_counts_cycles_and_two_events),
        POLLED(the_core_takes_the_defined_codes_only),
        POLLED(the_divider_is_multiplied_out_field_case_26),
        POLLED(a_running_cycle_counter_is_shared_field_case_3),
        POLLED(a_shared_divided_cycle_counter_is_scaled),
        POLLED(a_stale_flag_is_no_wrap_and_the_unused_counter_leaves_none),
        POLLED(whoever_takes_a_core_counter_over_keeps_it),
        POLLED(dead_event_counters_leave_the_cycles_field_case_28),
        POLLED(a_later_xscale_is_refused),
        POLLED(each_mode_gives_the_time_stamp_and_14_counters),
        POLLED(one_mode_holds_for_the_whole_set_and_shows_in_each_name),
        POLLED(a_code_can_carry_its_mode),
        POLLED(mode_0_counts_nothing_and_says_so),
        POLLED(a_counter_that_nobody_reads_does_not_hold_the_interrupt),
        POLLED(a_bus_monitor_that_runs_is_somebody_elses),
        POLLED(a_hold_by_somebody_else_is_noticed),
        POLLED(without_a_time_stamp_a_zero_proves_nothing),
        POLLED(a_stop_by_somebody_else_is_noticed),
        POLLED(a_flag_that_the_owners_handler_clears_rules_out_no_wrap),
        POLLED(a_reserved_bit_means_a_wrong_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
