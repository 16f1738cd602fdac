#include <stdio.h>
#include <string.h>

#include "driver_check.h"
#include "models/dmc620_model.h"

static dmc620_model dmc;

static int start(void **state)
{
    (void)state;
    dmc620_model_start(&dmc);
    start_bench(0);
    bench_add(&bench, "dmc", pmk_dmc620(), &dmc620_model_route, &dmc);
    return 0;
}

static void assert_control(const char *event, unsigned counter, uint32_t control)
{
    assert_opens(event);
    assert_int_equal(dmc.regs.counters[counter].control, control);
    assert_closes();
}

/* The manual page's list, which is in the order of the codes. */
TEST(all_29_events_count_in_their_domain)
{
    char names[] = "cycle_count allocate queue_depth waiting_for_wr_data read_backlog "
                   "waiting_for_mi hazard_resolution enqueue arbitrate lrank_turnaround_activate "
                   "prank_turnaround_activate read_depth write_depth highhigh_qos_depth "
                   "high_qos_depth medium_qos_depth low_qos_depth activate rdwr refresh "
                   "training_request t_mac_tracker bk_fsm_tracker bk_open_tracker "
                   "ranks_in_pwr_down ranks_in_sref cycle_count request upload_stall";
    unsigned index = 0;
    dmc.ticks_per_access = 0;
    for (const char *name = strtok(names, " "); name != NULL; name = strtok(NULL, " "), index++) {
        char event[64];
        bool clk = index >= 26;
        snprintf(event, sizeof event, "%s_%s", clk ? "clk" : "clkdiv2", name);
        assert_opens(event);
        dmc620_model_event(&dmc, DMC620_MODEL_CLKDIV2, index % 26, 100);
        dmc620_model_event(&dmc, DMC620_MODEL_CLK, index % 26, 200);
        assert_counted(0, clk ? 200 : 100);
        assert_closes();
    }
    assert_int_equal(index, 29);
}

TEST(both_class_prefixes_in_both_spellings)
{
    assert_control("DMC620_CD2_clkdiv2_rdwr", 0, 0x12 << 2 | 1);
    assert_control("dmc620_pmu_cd2-CLKDIV2.RDWR", 0, 0x12 << 2 | 1);
    assert_control("DMC620_C_clk_request", 8, 1 << 2 | 1);
    assert_control("DMC620_PMU_C-clk_request", 8, 1 << 2 | 1);
    assert_control("clkdiv2_highigh_qos_depth", 0, 0x0D << 2 | 1);
    assert_refused(dmc, "DMC620_C_clkdiv2_rdwr", PMK_E_EVENT);
    assert_refused(dmc, "DMC620_CD2_clk_request", PMK_E_EVENT);
    assert_refused(dmc, "DMC620_clk_request", PMK_E_EVENT);
}

TEST(qualifiers_in_all_three_spellings)
{
    assert_control("clk_request,inv,inc=3", 8, 0x187);
    assert_control("clk_request,count=1", 8, 0x085);
    assert_control("dmc/clk_request,invert=1,incr=2/", 8, 0x107);
    assert_refused(dmc, "clk_request,inc=4", PMK_WHY(RANGE));
    assert_refused(dmc, "clk_request:u", PMK_WHY(NO_FILTER));
    assert_opens("DMC620_CD2_clkdiv2_rdwr,mask=0xfedcba9876543210,match=010,inv");
    assert_int_equal(dmc.regs.counters[0].mask[0], 0x76543210);
    assert_int_equal(dmc.regs.counters[0].mask[1], 0xFEDCBA98);
    assert_int_equal(dmc.regs.counters[0].match[0], 8);
    assert_int_equal(dmc.regs.counters[0].match[1], 0);
}

TEST(a_raw_code_needs_its_domain)
{
    assert_control("r12", 0, 0x12 << 2 | 1);
    assert_control("dmc/event=1,clkdiv2=0/", 8, 1 << 2 | 1);
    assert_control("r1,counter=9", 9, 1 << 2 | 1);
    assert_refused(dmc, "r2", PMK_WHY(NEEDS_COUNTER));
    assert_refused(dmc, "r3,counter=8", PMK_WHY(RANGE));
    assert_refused(dmc, "r1a", PMK_WHY(RANGE));
    assert_refused(dmc, "clk_request,clkdiv2=1", PMK_WHY(RANGE));
    assert_opens("dmc/event=1,clkdiv2=1/");
    assert_int_equal(dmc.regs.counters[0].control, 1 << 2 | 1);
    assert_string_equal(id_of(0), "clkdiv2_allocate");
}

TEST(there_are_eight_counters_and_two)
{
    assert_refused(dmc, "clk_request,clk_cycle_count,clk_upload_stall", PMK_WHY(COLLISION));
    assert_refused(dmc, "r3,r4,r5,r6,r7,r8,r9,ra,rb", PMK_WHY(COLLISION));
    assert_opens("r3,r4,r5,r6,r7,r8,r9,ra,clk_request,clk_upload_stall");
}

TEST(the_flags_of_the_last_counters_are_cleared_too)
{
    assert_opens("r12,counter=7,clk_request,counter=9");
    for (int step = 0; step < 5; step++) {
        bench.now += 600000000; /* 2^30 cycles at 1.8 GHz */
        dmc620_model_event(&dmc, DMC620_MODEL_CLKDIV2, 0x12, 1 << 30);
        dmc620_model_event(&dmc, DMC620_MODEL_CLK, 1, 1 << 30);
        assert_code(pmk_poll(bench.context), 0);
        assert_false(dmc620_model_interrupting(&dmc));
    }
    assert_counted(1, UINT64_C(5) << 30);
}

TEST(another_owner_keeps_its_counter_and_its_flag_field_case_3)
{
    dmc.regs.counters[0].control = 0x11 << 2 | 1;
    dmc.regs.counters[0].value = 5000;
    dmc.regs.overflow[0] = 3; /* its own, and a stale one on the counter that we get */
    assert_refused(dmc, "r12,counter=0", PMK_E_BUSY);
    assert_opens("clkdiv2_rdwr");
    assert_int_equal(dmc.regs.overflow[0], 1);
    assert_closes();
    assert_int_equal(dmc.regs.counters[0].control, 0x11 << 2 | 1);
    assert_int_equal(dmc.regs.counters[0].value, 5000);
}

TEST(a_flag_that_another_owner_may_have_wiped_rules_out_no_wrap)
{
    for (uint32_t other_runs = 0; other_runs < 2; other_runs++) {
        start(NULL);
        dmc.regs.counters[9].control = other_runs;
        assert_opens("clkdiv2_rdwr");
        bench.now += 10000000000;
        assert_int_equal(bench_read(&bench, 0).status, other_runs ? PMK_SUSPECT : PMK_OK);
    }
}

TEST(whoever_takes_a_counter_over_keeps_it)
{
    assert_opens("clkdiv2_rdwr");
    dmc.regs.counters[0].control = 0x11 << 2 | 1;
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, STATE_LOST);
    assert_closes();
    assert_int_equal(dmc.regs.counters[0].control, 0x11 << 2 | 1);
}

/* At 1.6 GHz the clock wraps in 2.68 s, and a queue of 128 at half that rate in 42 ms. */
TEST(polls_are_spaced_by_the_controllers_clock_not_the_cores)
{
    static const uint64_t core_rates[] = {0, 50000000, 3000000000};
    for (size_t index = 0; index < PMK_LENGTH(core_rates); index++) {
        start(NULL);
        bench.context->config.cycles_hz = core_rates[index];
        assert_opens("clk_cycle_count");
        assert_in_range(pmk_safe_ticks(bench.set), 500000000, 2680000000);
        assert_closes();
        assert_opens("clkdiv2_queue_depth");
        assert_in_range(pmk_safe_ticks(bench.set), 8000000, 41000000);
    }
}

TEST(without_a_clock_a_zero_proves_nothing)
{
    dmc.ticks_per_access = 0;
    assert_opens("clk_cycle_count,clkdiv2_rdwr");
    assert_not_ok(bench_read(&bench, 0), PMK_UNAVAILABLE, STUCK);
    assert_not_ok(bench_read(&bench, 1), PMK_SUSPECT, UNPROVEN);
}

TEST(a_zero_is_true_once_the_clock_has_moved_field_case_63)
{
    dmc.ticks_per_access = 0;
    assert_opens("clk_cycle_count,clkdiv2_rdwr");
    dmc620_model_event(&dmc, DMC620_MODEL_CLK, 0, 1000);
    assert_int_equal(bench_read(&bench, 1).status, PMK_OK);
    assert_int_equal(bench_read(&bench, 1).value, 0);
}

TEST(a_reserved_bit_means_a_wrong_address)
{
    uint32_t *const words[] = {&dmc.regs.overflow[0], &dmc.regs.overflow[1],
                               &dmc.regs.counters[9].control};
    static const uint32_t stray[] = {0x100, 4, 0x200};
    for (size_t index = 0; index < PMK_LENGTH(words); index++) {
        *words[index] = stray[index];
        assert_refused(dmc, "clkdiv2_rdwr", PMK_WHY(IDENTITY));
        *words[index] = 0;
    }
}

#define FRESH(test) cmocka_unit_test_setup(test, start)

int main(void)
{
    const struct CMUnitTest tests[] = {
        FRESH(all_29_events_count_in_their_domain),
        FRESH(both_class_prefixes_in_both_spellings),
        FRESH(qualifiers_in_all_three_spellings),
        FRESH(a_raw_code_needs_its_domain),
        FRESH(there_are_eight_counters_and_two),
        FRESH(the_flags_of_the_last_counters_are_cleared_too),
        FRESH(another_owner_keeps_its_counter_and_its_flag_field_case_3),
        FRESH(a_flag_that_another_owner_may_have_wiped_rules_out_no_wrap),
        FRESH(whoever_takes_a_counter_over_keeps_it),
        FRESH(polls_are_spaced_by_the_controllers_clock_not_the_cores),
        FRESH(without_a_clock_a_zero_proves_nothing),
        FRESH(a_zero_is_true_once_the_clock_has_moved_field_case_63),
        FRESH(a_reserved_bit_means_a_wrong_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
