#include <stdio.h>

#include "driver_check.h"
#include "models/e500_model.h"

static e500_model core;

static void start(const pmk_chip_names *chip, uint32_t pvr, bool interrupts)
{
    e500_model_start(&core, pvr);
    start_bench(interrupts);
    add_unit_of(chip, 0, &e500_model_route, &core);
}

static int start_v2(void **state)
{
    (void)state;
    start(&pmk_names_e500v2, E500_MODEL_V2, false);
    return 0;
}

TEST(instructions_and_l1_reloads_give_the_documented_registers)
{
    static const uint32_t expected[] = {0x00020000, 0x003C0000, 0x00290000, 0x00010000};
    assert_opens("instructions,l1i-misses,l1d-misses,cycles");
    assert_memory_equal(core.regs.pmlca, expected, sizeof expected);
    assert_int_equal(core.regs.pmgc0, 0);
    e500_model_run(&core, 3000, 2000);
    e500_model_event(&core, 60, 12);
    e500_model_event(&core, 41, 34);
    assert_counted(0, 2000);
    assert_counted(1, 12);
    assert_counted(2, 34);
    assert_counted(3, 3000);
}

TEST(events_1_to_90_have_a_name_and_count_by_number)
{
    const pmk_kind *kind = pmk_names_e500v2.units[0].kind;
    for (unsigned code = 1; code <= 90; code++) {
        char event[16];
        const pmk_event_name *row = pmk_event_of(kind, &(pmk_request){.code = code, .counters = 1});
        assert_non_null(row);
        snprintf(event, sizeof event, code % 2 ? "Com:%u" : "ref:%u", code);
        for (int by_name = 0; by_name < 2; by_name++) {
            assert_opens(by_name ? row->name : event);
            e500_model_event(&core, code, code);
            assert_counted(0, code);
            assert_closes();
        }
    }
    assert_refused(core, "Com:91", PMK_WHY(RANGE));
    assert_refused(core, "Com:4294967298", PMK_WHY(RANGE));
    assert_refused(core, "r5b", PMK_WHY(RANGE));
    assert_refused(core, "Ref:0", PMK_WHY(RANGE));
    assert_refused(core, "Com:", PMK_E_EVENT);
}

TEST(threshold_events_take_the_first_two_counters)
{
    assert_refused(core, "r4c,r4d,r4e", PMK_WHY(COLLISION));
    assert_refused(core, "r51,counter=2", PMK_WHY(RANGE));
    assert_refused(core, "r4b,threshold=1", PMK_WHY(QUALIFIER));
    assert_refused(core, "r52,threshmul=1", PMK_WHY(QUALIFIER));
    assert_opens("cycles,instructions,dlfb_miss_over,threshold=5,threshmul=3,r51,threshold=63");
    for (unsigned duration = 1; duration <= 100; duration++) {
        e500_model_lasting(&core, 76, duration);
        e500_model_lasting(&core, 81, duration);
    }
    assert_counted(2, 60);
    assert_counted(3, 37);
}

TEST(each_counter_has_its_own_filter)
{
    assert_refused(core, "cycles:h", PMK_WHY(NO_FILTER));
    assert_opens("instructions:u,instructions:k,instructions,mark=1,instructions,mark=0");
    assert_int_equal(core.regs.pmlca[0], 0x40020000);
    assert_counted(0, 0);
    assert_code(pmk_reset(bench.set), 0);
    for (uint64_t where = 0, times = 1; where < 4; where++, times *= 10) {
        core.user_mode = where & 1;
        core.marked = where >> 1;
        e500_model_run(&core, times, times);
    }
    assert_counted(0, 1010);
    assert_counted(1, 101);
    assert_counted(2, 1100);
    assert_counted(3, 11);
}

TEST(the_time_base_event_is_the_v2s_alone)
{
    core.regs.pmgc0 = 0x100;
    assert_refused(core, "tb_edges,tbsel=1,tb_edges", PMK_WHY(SETTING_CLASH));
    assert_refused(core, "cycles,tbsel=1", PMK_WHY(QUALIFIER));
    assert_opens("tb_edges,tbsel=2");
    e500_model_time_base(&core, 81920);
    assert_counted(0, 10);
    assert_closes();
    assert_int_equal(core.regs.pmgc0, 0x100);
    start(&pmk_names_e500, E500_MODEL_V1, false);
    assert_opens("tb_edges,l1d-misses");
    assert_not_ok(bench_read(&bench, 0), PMK_UNAVAILABLE, NO_EVENT);
    assert_counted(1, 0);
}

TEST(a_chain_needs_no_attention_field_case_8)
{
    for (int interrupts = 0; interrupts < 2; interrupts++) {
        start(&pmk_names_e500v2, E500_MODEL_V2, interrupts);
        assert_refused(core, "cycles,chain=1,r2,chain=1,r3", PMK_WHY(COLLISION));
        assert_opens("cycles:k,chain=1,dlfb_miss_over,chain=1,counter=1");
        e500_model_event(&core, 1, 200000000000);
        e500_model_event(&core, 76, 5000000000);
        bench.now += 200000000000;
        assert_false(e500_model_take_interrupt(&core));
        assert_counted(0, 200000000000);
        assert_counted(1, 5000000000);
        assert_closes();
        assert_memory_equal(&core.regs, &(e500_model){0}.regs, sizeof core.regs);
    }
}

static unsigned long carry_at;

static void carry_when_due(void *user)
{
    (void)user;
    if (core.bus.accesses == carry_at)
        e500_model_event(&core, 60, 0x20);
}

TEST(a_carry_at_each_point_of_the_read_field_case_9)
{
    for (unsigned long point = 0; point < 4; point++) {
        start_v2(NULL);
        assert_opens("l1i-misses,chain=1");
        e500_model_event(&core, 60, 0x2FFFFFFF0);
        carry_at = core.bus.accesses + point;
        core.bus.before_access = carry_when_due;
        pmk_count count = bench_read(&bench, 0);
        assert_int_equal(count.status, PMK_OK);
        assert_in_range(count.value, 0x2FFFFFFF0, 0x300000010);
        assert_counted(0, 0x300000010);
    }
}

TEST(another_owners_counter_runs_on_field_case_3)
{
    core.regs.pmgc0 = 0x40000800;
    core.regs.pmlca[0] = 0x04090000;
    core.regs.pmc[0] = 5000;
    assert_refused(core, "r1,r2,r3,r4", PMK_E_BUSY);
    assert_refused(core, "tb_edges", PMK_E_BUSY);
    assert_opens("cycles,tb_edges,tbsel=1");
    e500_model_event(&core, 9, 100);
    assert_closes();
    assert_int_equal(core.regs.pmc[0], 5100);
    assert_int_equal(core.regs.pmlca[0], 0x04090000);
    assert_int_equal(core.regs.pmgc0, 0x40000800);
}

TEST(the_interrupt_has_one_owner)
{
    start(&pmk_names_e500v2, E500_MODEL_V2, true);
    core.regs.pmlca[3] = 0x04090000;
    assert_refused(core, "cycles", PMK_E_BUSY);
    core.regs.pmlca[3] = 0x00090000;
    assert_opens("cycles");
    assert_int_equal(core.regs.pmgc0, 0x40000000);
    assert_closes();
    assert_int_equal(core.regs.pmgc0, 0);
}

TEST(whoever_takes_a_counter_over_keeps_it)
{
    core.regs.pmgc0 = 0x80000000U;
    assert_opens("l1i-misses");
    core.regs.pmlca[0] = 0x00090000;
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, STATE_LOST);
    assert_closes();
    assert_int_equal(core.regs.pmlca[0], 0x00090000);
    assert_int_equal(core.regs.pmgc0, 0);
}

TEST(a_freeze_by_somebody_else_is_noticed)
{
    assert_opens("l1i-misses");
    core.regs.pmgc0 = 0x80000000U;
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, STATE_LOST);
}

TEST(a_monitor_that_never_counts_is_unavailable_field_case_28)
{
    core.dead = true;
    assert_opens("l1d-misses:u");
    assert_not_ok(bench_read(&bench, 0), PMK_UNAVAILABLE, STUCK);
}

TEST(the_pvr_must_be_the_chips)
{
    start(&pmk_names_p1013, E500_MODEL_V1, false);
    assert_refused(core, "cycles", PMK_WHY(IDENTITY));
    start(&pmk_names_mpc8540, E500_MODEL_V2, false);
    assert_refused(core, "cycles", PMK_WHY(IDENTITY));
    start(&pmk_names_e500, 0x80230020, false); /* an e500mc */
    assert_refused(core, "cycles", PMK_WHY(IDENTITY));
}

/* Two can complete in a cycle, so at 1 GHz they may wrap in 2.1 s, and cycles in 4.3 s. */
TEST(instructions_may_wrap_sooner_than_cycles)
{
    assert_opens("cycles,instructions");
    e500_model_run(&core, 10, 10);
    bench.now += 2200000000;
    assert_int_equal(bench_read(&bench, 0).status, PMK_OK);
    assert_not_ok(bench_read(&bench, 1), PMK_SUSPECT, MAY_HAVE_WRAPPED);
}

TEST(a_newcomer_does_not_set_off_counters_that_were_frozen)
{
    core.regs.pmgc0 = 0x80000000U;
    core.regs.pmlca[2] = 0x00090000;
    assert_opens("l1i-misses");
    core.regs.pmlca[3] = 0x00010000;
    assert_closes();
    e500_model_event(&core, 9, 100);
    e500_model_run(&core, 100, 100);
    assert_int_equal(core.regs.pmc[2], 0);
    assert_int_equal(core.regs.pmc[3], 100);
}

#define ON_V2(test) cmocka_unit_test_setup(test, start_v2)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_V2(instructions_and_l1_reloads_give_the_documented_registers),
        ON_V2(events_1_to_90_have_a_name_and_count_by_number),
        ON_V2(threshold_events_take_the_first_two_counters),
        ON_V2(each_counter_has_its_own_filter),
        ON_V2(the_time_base_event_is_the_v2s_alone),
        ON_V2(a_chain_needs_no_attention_field_case_8),
        ON_V2(a_carry_at_each_point_of_the_read_field_case_9),
        ON_V2(another_owners_counter_runs_on_field_case_3),
        ON_V2(the_interrupt_has_one_owner),
        ON_V2(whoever_takes_a_counter_over_keeps_it),
        ON_V2(a_freeze_by_somebody_else_is_noticed),
        ON_V2(a_monitor_that_never_counts_is_unavailable_field_case_28),
        ON_V2(the_pvr_must_be_the_chips),
        ON_V2(instructions_may_wrap_sooner_than_cycles),
        ON_V2(a_newcomer_does_not_set_off_counters_that_were_frozen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
