#include "driver_check.h"
#include "models/ppc750_model.h"

static ppc750_model core;

static void start(const pmk_chip_names *chip, uint32_t pvr, bool interrupts)
{
    ppc750_model_start(&core, pvr);
    start_bench(interrupts);
    add_unit_of(chip, 0, &ppc750_model_route, &core);
}

static int start_750(void **state)
{
    (void)state;
    start(&pmk_names_ppc750, PPC750_MODEL_ORIGINAL, false);
    return 0;
}

TEST(four_events_give_the_documented_registers)
{
    assert_opens("cycles,instructions,l1d-misses,branch-misses");
    assert_int_equal(core.regs.mmcr0, 0x00000042);
    assert_int_equal(core.regs.mmcr1, 0x2A000000);
    ppc750_model_run(&core, 3000, 2000);
    ppc750_model_event(&core, 3, 5, 30);
    ppc750_model_event(&core, 4, 8, 4);
    ppc750_model_event(&core, 2, 5, 999);
    assert_counted(0, 3000);
    assert_counted(1, 2000);
    assert_counted(2, 30);
    assert_counted(3, 4);
}

TEST(common_events_make_way_for_those_tied_to_a_counter)
{
    assert_opens("cycles,instructions,EIEIO_CMPLT,itlb-misses");
    assert_int_equal(core.regs.mmcr0, 5 << 6 | 6);
    assert_closes();
    assert_refused(core, "l1i-misses,itlb-misses", PMK_WHY(COLLISION));
}

/* Each counter's own codes run from 5, less the two gaps. */
TEST(the_names_cover_each_defined_code_once)
{
    static const uint32_t expected[] = {0x1F, 0x1FE0, 0x1FFE0, 0x3BFE0, 0x7F60};
    uint32_t seen[5] = {0};
    size_t position = 0;
    const pmk_kind *kind = pmk_names_ppc750.units[0].kind;
    for (const pmk_event_name *row; (row = pmk_next_event(kind, &position)) != NULL;) {
        unsigned counter = row->counters != 0 ? (unsigned)__builtin_ctz(row->counters) : 0;
        assert_false(seen[counter] >> row->code & 1);
        seen[counter] |= 1U << row->code;
        assert_opens(row->name);
        ppc750_model_event(&core, counter, row->code, row->code != 0 ? 7 : 0);
        assert_counted(0, row->code != 0 ? 7 : 0);
        assert_closes();
    }
    assert_memory_equal(seen, expected, sizeof seen);
}

TEST(a_raw_code_needs_its_counter_and_must_be_defined_there)
{
    assert_refused(core, "r5", PMK_WHY(NEEDS_COUNTER));
    assert_refused(core, "r7,counter=4", PMK_WHY(RANGE));
    assert_refused(core, "re,counter=3", PMK_WHY(RANGE));
    assert_refused(core, "r12", PMK_WHY(RANGE));
    assert_refused(core, "r21", PMK_WHY(RANGE));
    assert_refused(core, "cycles,counter=0", PMK_WHY(RANGE));
    assert_opens("r5,counter=3");
    assert_string_equal(id_of(0), "l1d-misses");
}

TEST(the_threshold_belongs_to_one_event)
{
    assert_refused(core, "cycles,threshold=3", PMK_WHY(QUALIFIER));
    assert_refused(core, "RSV_LOAD_CMPLT,threshold=3", PMK_WHY(QUALIFIER));
    assert_refused(core, "L1_MISS_LATENT,threshold=64", PMK_WHY(RANGE));
    assert_opens("L1_MISS_LATENT,threshold=40,l1d-misses");
    for (unsigned latency = 31; latency <= 50; latency++)
        ppc750_model_load_miss(&core, latency);
    assert_counted(0, 10);
    assert_counted(1, 20);
}

TEST(each_time_base_bit_has_its_period)
{
    static const char *const events[] = {"BIT_TRANS", "BIT_TRANS,tbsel=1", "BIT_TRANS,rtcselect=2",
                                         "BIT_TRANS,tbsel=3"};
    static const uint64_t periods[] = {2, 512, 8192, 131072};
    for (size_t index = 0; index < 4; index++) {
        assert_opens(events[index]);
        ppc750_model_time_base(&core, 1 << 20);
        assert_counted(0, (1 << 20) / periods[index]);
        assert_closes();
    }
    assert_refused(core, "BIT_TRANS,tbsel=1,BIT_TRANS", PMK_WHY(SETTING_CLASH));
    assert_refused(core, "cycles,tbsel=1", PMK_WHY(QUALIFIER));
}

TEST(filters_select_modes_and_marks)
{
    static const struct {
        const char *event;
        uint64_t expected;
    } cases[] = {{"instructions:k", 101},     {"instructions:u", 1010},
                 {"instructions:uk", 1111},   {"instructions,mark=1", 1100},
                 {"instructions,mark=0", 11}, {"instructions:u,mark=1", 1000}};
    for (size_t index = 0; index < PMK_LENGTH(cases); index++) {
        assert_opens(cases[index].event);
        for (uint64_t where = 0, times = 1; where < 4; where++, times *= 10) {
            core.user_mode = where & 1;
            core.marked = where >> 1;
            ppc750_model_run(&core, times, times);
        }
        assert_counted(0, cases[index].expected);
        assert_closes();
    }
}

TEST(a_filter_holds_for_the_whole_unit)
{
    pmk_set *second;
    assert_refused(core, "cycles,instructions:u", PMK_WHY(SETTING_CLASH));
    assert_refused(core, "cycles:h", PMK_WHY(NO_FILTER));
    assert_opens("cycles:u,instructions:u");
    assert_counted(1, 0);
    assert_code(open_second(&second, "l1d-misses"), PMK_E_BUSY);
    assert_code(open_second(&second, "l1d-misses:u"), 0);
}

TEST(a_monitor_that_never_counts_is_unavailable_field_case_28)
{
    core.dead = true;
    assert_opens("cycles:u,l1d-misses:u");
    assert_not_ok(bench_read(&bench, 0), PMK_UNAVAILABLE, STUCK);
    assert_not_ok(bench_read(&bench, 1), PMK_UNAVAILABLE, STUCK);
}

TEST(another_owners_counter_runs_on_field_case_3)
{
    core.regs.mmcr0 = 1 << 6;
    core.regs.pmc[1] = 5000;
    assert_refused(core, "ITLB_SEARCH", PMK_E_BUSY);
    assert_refused(core, "cycles:u", PMK_E_BUSY);
    assert_opens("cycles");
    uint32_t before = core.regs.pmc[1];
    ppc750_model_run(&core, 100, 50);
    assert_counted(0, 100);
    assert_closes();
    assert_in_range(before, 5000, 5010);
    assert_int_equal(core.regs.pmc[1], before + 100);
    assert_int_equal(core.regs.mmcr0, 1 << 6);
    core.regs.mmcr0 |= 0x2000; /* the trigger would hold our counters back */
    assert_refused(core, "cycles", PMK_E_BUSY);
}

TEST(whoever_takes_the_unit_over_keeps_it)
{
    assert_opens("l1i-misses");
    core.regs.mmcr0 = 11;
    core.regs.pmc[2] = 99;
    assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, STATE_LOST);
    assert_closes();
    assert_int_equal(core.regs.mmcr0, 11);
    assert_int_equal(core.regs.pmc[2], 99);
}

TEST(a_freeze_or_filter_set_by_somebody_else_is_noticed)
{
    for (uint32_t bit = 0x80000000U; bit >= 0x08000000U; bit >>= 1) {
        start_750(NULL);
        assert_opens("l1i-misses");
        core.regs.mmcr0 |= bit;
        assert_not_ok(bench_read(&bench, 0), PMK_SUSPECT, STATE_LOST);
    }
}

TEST(the_interrupt_is_refused_on_parts_with_the_erratum)
{
    static const uint32_t faulty[] = {0x00080202, 0x00083311, 0x70000202, 0x70010102};
    static const uint32_t sound[] = {0x70000203, 0x70020101};
    for (size_t index = 0; index < PMK_LENGTH(faulty); index++) {
        start(&pmk_names_ppc750, faulty[index], true);
        assert_refused(core, "cycles", PMK_WHY(ERRATUM));
    }
    for (size_t index = 0; index < PMK_LENGTH(sound); index++) {
        start(&pmk_names_ppc750, sound[index], true);
        assert_opens("cycles");
        assert_int_equal(core.regs.mmcr0, 0x04008040);
    }
}

TEST(the_pvr_is_checked_except_on_the_rad750)
{
    start(&pmk_names_ppc750, 0x80210010, false);
    assert_refused(core, "cycles", PMK_WHY(IDENTITY));
    start(&pmk_names_rad750, 0x12340000, false);
    core.regs.mmcr1 = 1;
    assert_refused(core, "cycles", PMK_WHY(IDENTITY));
    core.regs.mmcr1 = 0;
    assert_opens("cycles");
}

/* Two can complete in a cycle, so at 1 GHz they may wrap in 2.1 s, and cycles in 4.3 s. */
TEST(instructions_may_wrap_sooner_than_cycles)
{
    assert_opens("cycles,instructions");
    ppc750_model_run(&core, 10, 10);
    bench.now += 2200000000;
    assert_int_equal(bench_read(&bench, 0).status, PMK_OK);
    assert_not_ok(bench_read(&bench, 1), PMK_SUSPECT, MAY_HAVE_WRAPPED);
}

#define ON_750(test) cmocka_unit_test_setup(test, start_750)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_750(four_events_give_the_documented_registers),
        ON_750(common_events_make_way_for_those_tied_to_a_counter),
        ON_750(the_names_cover_each_defined_code_once),
        ON_750(a_raw_code_needs_its_counter_and_must_be_defined_there),
        ON_750(the_threshold_belongs_to_one_event),
        ON_750(each_time_base_bit_has_its_period),
        ON_750(filters_select_modes_and_marks),
        ON_750(a_filter_holds_for_the_whole_unit),
        ON_750(a_monitor_that_never_counts_is_unavailable_field_case_28),
        ON_750(another_owners_counter_runs_on_field_case_3),
        ON_750(whoever_takes_the_unit_over_keeps_it),
        ON_750(a_freeze_or_filter_set_by_somebody_else_is_noticed),
        ON_750(the_interrupt_is_refused_on_parts_with_the_erratum),
        ON_750(the_pvr_is_checked_except_on_the_rad750),
        ON_750(instructions_may_wrap_sooner_than_cycles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
